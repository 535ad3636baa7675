"""What a repository's config says about its remotes."""

from typing import NamedTuple

from ifubot.git import cache
from ifubot.git.repository import Repository


class Remote(NamedTuple):
    url: str
    filter: str | None  # set if it has promised the objects that a partial clone lacks


def _config(repo: Repository) -> dict[str, str]:
    question = ("config", "-z", "--get-regexp", rf"^(remote\.|extensions\.partialclone|{cache.MARK})")
    listed = repo.once(question, lambda: repo.home.attempt(*question))
    records = listed.out.decode(errors="surrogateescape").split("\0")[:-1]
    return {key: value for key, _, value in (record.partition("\n") for record in reversed(records))}


def is_cache(repo: Repository) -> bool:
    return cache.MARK in _config(repo)


def configured_remotes(repo: Repository) -> dict[str, Remote]:
    config, remotes = _config(repo), {}
    for key in reversed(config):
        if key.endswith(".url"):
            name = key.removeprefix("remote.").removesuffix(".url")
            promisor = config.get(f"remote.{name}.promisor") == "true" or config.get("extensions.partialclone") == name
            object_filter = config.get(f"remote.{name}.partialclonefilter", "blob:none")
            remotes[name] = Remote(config[key], object_filter if promisor else None)
    return remotes
