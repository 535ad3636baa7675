"""Repositories that are built with the fork's hipify tables, and which of their files a change of mapping endangers."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from ifubot.errors import ExternalError
from ifubot.formats.hipify_shifts import Shift, library
from ifubot.formats.pins import Related, related_commits
from ifubot.git import Repository
from ifubot.git.locations import identity, remote_url
from ifubot.git.remotes import fetch, open_repository, remote_refs
from ifubot.git.settings import configured_remotes, is_cache
from ifubot.git.streaming import read_each
from ifubot.policy.schema import Companion
from ifubot.review import Merged
from ifubot.text.diff import word_runs
from ifubot.text.languages import language_of
from ifubot.text.prose import blanked, prose

_PINS = "related_commits"


class Risk(NamedTuple):
    path: str
    keys: list[str]  # the changed keys that the file uses
    by_hand: list[str]  # names of their old targets that it spells itself

    @property
    def severity(self) -> str:
        return "high" if self.by_hand else "low"


def named_by_fork(merged: Merged) -> dict[Companion, bool]:
    """Each companion, and whether it may be fetched. Nothing that upstream wrote can name one."""
    sides = merged.plan.sides
    repo = sides.repo

    def rows(commit: str) -> list[Related]:
        return [row for _, row in related_commits(repo.files(commit, [_PINS]).get(_PINS, b"")) if row]

    named = dict.fromkeys(merged.plan.policy.settings.companions, True)
    foreign = {row.url for row in (*rows(sides.base), *rows(sides.upstream))}
    own = {row.url for row in rows(sides.fork)} - foreign
    online = bool(own) and (is_cache(repo) or bool(configured_remotes(repo)))
    listed = {identity(companion.repo) for companion in named}
    for row in rows(merged.head):  # a person may have moved a pin on the IFU branch
        if row.url in own and identity(row.url) not in listed:
            named[Companion(repo=row.url, rev=row.commit or row.branch)] = online or row.url.startswith(("/", "file:"))
    return named


@contextmanager
def opened(companion: Companion) -> Iterator[tuple[Repository, str]]:
    """The repository and the commit to search."""
    location = remote_url(companion.repo)
    with open_repository(location, history=False) as repo:
        if Path(location).is_dir():
            yield repo, repo.resolve(companion.rev)
        elif re.fullmatch(r"[0-9a-fA-F]{7,39}", companion.rev):  # a server takes no short id
            fetch(repo, location, list(remote_refs(repo, location, "refs/heads/*")))
            yield repo, repo.resolve(companion.rev)
        else:
            yield repo, fetch(repo, location, [companion.rev])[0]


def risks(repo: Repository, commit: str, shifts: Sequence[Shift]) -> list[Risk]:
    """The C, C++ and CUDA files that use a key which changed or went, the high risks first."""
    if not shifts:
        return []
    by_word: dict[bytes, list[Shift]] = {}
    for shift in shifts:
        by_word.setdefault(max(word_runs(shift.key.encode()), key=len, default=b""), []).append(shift)
    sources = ((path, entry) for path, entry in repo.entries(commit).items() if language_of(path).startswith("c++"))
    found = []
    for path, content in read_each(repo, sources):
        if content is None:
            raise ExternalError(f"{path} is too large, or missing from the clone. Use a full clone.")
        if risk := _risk(path, content, by_word):
            found.append(risk)
    return sorted(found, key=lambda risk: (risk.severity, risk.path))


def _risk(path: str, content: bytes, by_word: Mapping[bytes, list[Shift]]) -> Risk | None:
    if by_word.keys().isdisjoint(word_runs(content)):
        return None
    code = blanked(content, prose("c++"), b"/")
    words = set(word_runs(code))
    candidates = [shift for word in words & by_word.keys() for shift in by_word[word]]
    if not (used := [shift for shift in candidates if _spelled(shift.key, code, words)]):
        return None
    return Risk(path, sorted(shift.key for shift in used), sorted(_by_hand(used, code, words)))


def _spelled(name: str, code: bytes, words: set[bytes]) -> bool:
    if name.isidentifier():
        return name.encode() in words
    return name.encode() in code and bool(re.search(rb"(?<!\w)%s(?!\w)" % re.escape(name.encode()), code))


def _by_hand(used: Iterable[Shift], code: bytes, words: set[bytes]) -> set[str]:
    """Of retargeted keys. Where one left a library, any name of that library counts; else only the old target."""
    names, libraries = set(), set()
    for shift in used:
        for old in shift.lost - {shift.key} if shift.gained else ():
            if _spelled(old, code, words):
                names.add(old)
            if library(old) not in map(library, (*shift.gained, shift.key, "hip")):
                libraries.add(library(old))
    own = {name for name in libraries if name.startswith(("roc", "hip", "miopen", "rccl"))}
    return names | {word for word in map(bytes.decode, words) if own and library(word) in own}
