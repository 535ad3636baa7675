"""The trees of a merge as the checks see them. All that they need from git is read here, when first asked for."""

from collections.abc import Collection, Iterator, Mapping
from functools import cached_property
from typing import NamedTuple

from msgspec import Struct

from ifubot.checks.candidate import Candidate
from ifubot.git import BOT, Repository
from ifubot.model import SIDES, Change, Conflict, Entry, Hunk, Side
from ifubot.review import Merged
from ifubot.text import markers


class Snapshot(Struct, dict=True):
    """The files of one commit or tree."""

    repo: Repository
    commit: str
    _contents: dict[str, bytes | None] = {}

    @cached_property
    def paths(self) -> frozenset[str]:
        return frozenset(self.repo.entries(self.commit))

    def read(self, paths: Collection[str]) -> dict[str, bytes]:
        """Those of the paths that are readable files."""
        if unread := [path for path in paths if path not in self._contents]:
            self._contents |= dict.fromkeys(unread) | self.repo.files(self.commit, unread)
        return {path: content for path in paths if (content := self._contents[path]) is not None}

    def text(self, path: str) -> bytes:
        return self.read([path]).get(path, b"")


class Versions(NamedTuple):
    head: Entry | None
    base: Entry | None
    fork: Entry | None
    upstream: Entry | None


class Tracked(Struct, frozen=True, dict=True):
    """A file that the fork changed or that is no longer upstream's, followed across renames."""

    path: str
    origin: str  # its path in the base
    entries: Versions
    texts: Candidate | None  # None where a version is no file, or is too large
    conflict: Conflict | None
    is_waiting: bool  # an unsettled conflict, still as the merge left it

    @cached_property
    def renderings(self) -> list[bytes]:
        """The file as it is; for one with hunks left in markers, as it would be with each side's lines."""
        parts = self.conflict.parts if self.conflict else ()
        if not self.is_waiting:
            if not (self.texts and self.entries.head):
                return []
            parts = markers.parse(self.texts.merged) if parts else ()
            if not any(isinstance(part, Hunk) for part in parts):
                return [self.texts.merged]
        return [markers.render(parts, markers.as_side(side)) for side in SIDES if parts]


def _spanning(conflicts: Mapping[str, Conflict], path: str) -> Conflict | None:
    while path and path not in conflicts:
        path = path.rpartition("/")[0]
    return conflicts.get(path)


class Trees:
    def __init__(self, merged: Merged) -> None:
        self.merged, self.sides = merged, merged.plan.sides
        self.repo = self.sides.repo
        self.head = Snapshot(self.repo, merged.head)
        own = [merged.merge.commit, *(patch.commit for patch in merged.patches if patch.commit)]
        self.as_merged, self.as_patched = Snapshot(self.repo, own[0]), Snapshot(self.repo, own[-1])
        self.as_suggested = Snapshot(self.repo, merged.merge.suggested_tree)
        self.parents = {side: Snapshot(self.repo, getattr(self.sides, side)) for side in SIDES}
        self.differing: dict[Side, dict[str, Change]] = {
            side: {change.path: change for change in self.repo.changes(parent.commit, merged.head)}
            for side, parent in self.parents.items()
        }
        self.files = self._track()

    @cached_property
    def is_merged_by_bot(self) -> bool:
        return self.repo.commit(self.merged.merge.commit).committer.email == BOT.email

    def _track(self) -> list[Tracked]:
        conflicts = {conflict.path: conflict for conflict in self.merged.merge.conflicts}
        waiting = {path for path, conflict in conflicts.items() if conflict.status != "resolved"}
        if waiting and self.merged.head != self.merged.merge.commit:
            waiting -= {change.path for change in self.repo.changes(self.merged.merge.commit, self.merged.head)}
        # A conflict without hunks also decides a moved file's old path, and a directory that is in a file's way.
        spanned = {p: c for c in conflicts.values() if not c.parts for edits in c.outcomes.values() for p in edits}
        followed = sorted(self._follow(conflicts), key=lambda file: file[:2])
        wanted = [v for path, _, v in followed if v.head != v.fork or path.endswith(".py") or v.upstream != v.base]
        blobs = self.repo.contents({entry for versions in wanted for entry in versions})
        return [
            Tracked(
                path,
                origin,
                versions,
                Candidate(path, *(blobs[entry] for entry in versions)) if blobs.keys() >= set(versions) else None,
                conflicts.get(path) or conflicts.get(origin) or _spanning(spanned, path),
                path in waiting,
            )
            for path, origin, versions in followed
        ]

    def _follow(self, conflicts: Mapping[str, Conflict]) -> Iterator[tuple[str, str, Versions]]:
        by_side = (self.sides.fork_changes, self.sides.upstream_changes)
        origins = {change.path: origin for changes in by_side for origin, change in changes.items()}
        places: dict[str, list[str]] = {}
        for origin in {*by_side[0], *(origins.get(path, path) for path in self.differing["upstream"])}:
            moved = [changes[origin].path for changes in by_side if origin in changes]
            places[origin] = list(dict.fromkeys([*(path for path in moved if path != origin), origin]))
        head = self.repo.entries(self.merged.head, {path for paths in places.values() for path in paths})
        for origin, paths in places.items():
            by_fork, by_upstream = (changes.get(origin) for changes in by_side)
            base = (by_fork or by_upstream or self.differing["upstream"][origin]).old
            fork, upstream = (change.new if change else base for change in (by_fork, by_upstream))
            for path in [path for path in paths if path in head] or paths[:1]:
                if (conflict := conflicts.get(path)) and (conflict.parts or not (base or fork or upstream)):
                    yield path, origin, Versions(head.get(path), conflict.base, conflict.fork, conflict.upstream)
                else:
                    yield path, origin, Versions(head.get(path), base, fork, upstream)
