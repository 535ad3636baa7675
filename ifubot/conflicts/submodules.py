"""Which of two commits of a submodule contains the other."""

import os
import posixpath
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from ifubot.conflicts.sides import Sides
from ifubot.errors import IfubotError
from ifubot.formats.pins import Submodule, submodules
from ifubot.git import Git, Repository
from ifubot.git.locations import remote_url
from ifubot.git.remotes import commits_only
from ifubot.git.settings import configured_remotes, is_cache
from ifubot.model import Side
from ifubot.policy import Policy

_HOST = re.compile(r"(?:(?:https?|ssh|git)://)?(?:[^/@]*@)?(?!file:)([\w.-]+)[:/]", re.IGNORECASE)
_SERVER = re.compile(r"^(?:\w+://[^/]*|[^/:]+:)")


def descendant(sides: Sides, policy: Policy, path: str, fork: str, upstream: str) -> Side | None:
    """None if the commits have diverged, or cannot be had."""
    question = ("newer", *sorted((fork, upstream)))  # the merge and the checks both ask
    newer = sides.repo.once(question, lambda: _newer(sides, policy, path, fork, upstream))
    return "upstream" if newer == upstream else "fork" if newer else None


def _newer(sides: Sides, policy: Policy, path: str, fork: str, upstream: str) -> str | None:
    repo = sides.repo
    own, other = (_module(repo, commit, path) for commit in (sides.fork, sides.upstream))
    for git in _local_clones(repo, path, own):
        with suppress(LookupError):
            return _compare(git, fork, upstream)
    own_url = _allowed_url(repo, own) if own else None
    other_url = _allowed_url(repo, other, policy.settings.trusted_hosts) if other else None
    # One commit that a server lacks fails the whole request, and the newer one alone is proof enough.
    requests = [(own_url, (fork, upstream)), (own_url, (fork,)), (other_url or own_url, (upstream,))]
    for url, commits in requests:
        if url:
            with suppress(IfubotError, LookupError), commits_only(repo, url, commits) as scratch:
                return _compare(scratch.git, fork, upstream)
    return None


def _module(repo: Repository, commit: str, path: str) -> Submodule | None:
    return submodules(repo.files(commit, [".gitmodules"]).get(".gitmodules", b"")).get(path)


def _compare(git: Git, one: str, other: str) -> str | None:
    """Raises LookupError if this repository lacks a commit, or is too shallow to tell."""
    found = git.attempt("merge-base", one, other)
    if found.status not in (0, 1) or found.err:
        raise LookupError
    return {one: other, other: one}.get(found.out.decode().strip())


def _local_clones(repo: Repository, path: str, module: Submodule | None) -> Iterator[Git]:
    """The sealed git, pointed at the objects of each place where a checkout keeps this module."""
    name = module.name if module and ".." not in module.name.split("/") else path
    kept = repo.home.text("rev-parse", "--path-format=absolute", "--git-path", f"modules/{name}")
    for directory in (Path(kept), repo.home.directory / path / ".git"):
        if (directory / "objects").is_dir():
            yield repo.git.with_env(GIT_OBJECT_DIRECTORY=str(directory / "objects"))


def _host(url: str) -> str | None:
    found = None if url.startswith((".", "/")) else _HOST.match(url)
    return found[1].lower() if found else None


def _allowed_url(repo: Repository, module: Submodule, hosts: tuple[str, ...] | None = None) -> str | None:
    """The fork's own address is trusted; upstream's only on one of `hosts`. A clone with no remote stays offline."""
    remotes = configured_remotes(repo)
    url = module.url
    if url.startswith(("./", "../")):
        origin = remotes["origin"].url if "origin" in remotes else os.fspath(repo.home.directory)
        folder = _SERVER.sub("", origin)
        url = origin.removesuffix(folder) + posixpath.normpath(posixpath.join(folder, url))
    if hosts is not None and _host(url) not in {host.lower() for host in hosts}:
        return None
    if _host(url) and not any(_host(remote.url) for remote in remotes.values()) and not is_cache(repo):
        return None
    try:
        return remote_url(url) if ":" in url or url.startswith("/") else None
    except IfubotError:
        return None
