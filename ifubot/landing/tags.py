"""The `_pre` and `_post` tags. One that exists is never moved, whoever made it."""

import os
import re
from collections.abc import Mapping
from typing import Literal, NamedTuple

from ifubot.git import BOT, Repository
from ifubot.git.remotes import PushRefusedError, Update, push, remote_refs
from ifubot.landing.facts import Landing


class Tag(NamedTuple):
    name: str
    commit: str  # where it is
    state: Literal["created", "exists", "elsewhere"]
    expected: str


def make_tags(repo: Repository, url: str, landing: Landing, existing: Mapping[str, str]) -> list[Tag]:
    wanted = {f"{landing.pull.branch}_pre": landing.before, f"{landing.pull.branch}_post": landing.commit.id}
    while missing := [name for name in wanted if name not in existing]:
        try:
            push(repo, url, [Update(f"refs/tags/{n}", _annotate(repo, n, wanted[n], landing), None) for n in missing])
            break
        except PushRefusedError:
            existing = ifu_tags(repo, url, landing)
            if existing.keys().isdisjoint(missing):  # else someone was quicker with one of them
                raise
    return [
        Tag(name, existing[name], "exists" if existing[name] == commit else "elsewhere", commit)
        if name in existing
        else Tag(name, commit, "created", commit)
        for name, commit in wanted.items()
    ]


def earlier_landings(repo: Repository, landing: Landing, tags: Mapping[str, str]) -> set[str]:
    """The `_post` tags in the history of this IFU's base. History decides, since names have two date formats."""
    own = f"{landing.pull.branch}_post"
    posts = {commit for name, commit in tags.items() if name.endswith("_post") and name != own}
    return posts & set(repo.git.text("rev-list", landing.before, f"^{landing.upstream}").split())


def ifu_tags(repo: Repository, url: str, landing: Landing) -> dict[str, str]:
    """The commit of each, annotated or not: `NAME^{}` sorts after NAME and replaces it."""
    listed = remote_refs(repo, url, f"refs/tags/{landing.pull.base}_IFU_*")
    return {re.sub(r"^refs/tags/|\^\{\}$", "", ref): oid for ref, oid in sorted(listed.items())}


def _annotate(repo: Repository, name: str, commit: str, landing: Landing) -> str:
    """Dated by the landing, so that every run makes the same object."""
    tagger = f"{BOT.name} <{BOT.email}> {landing.commit.committer.time} +0000"
    message = f"{landing.pull.base} {'after' if name.endswith('_post') else 'before'} {landing.pull.branch}"
    facts = f"pull request: {landing.pull.number}\nrocm_base: {landing.before}\nupstream_main: {landing.upstream}"
    tag = f"object {commit}\ntype commit\ntag {name}\ntagger {tagger}\n\n{message}\n\n{facts}\n"
    return repo.git.text("mktag", stdin=os.fsencode(tag))
