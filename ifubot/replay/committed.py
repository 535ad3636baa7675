"""What people committed for each conflict of a past merge. What ifubot wrote there is left out."""

from collections.abc import Mapping, Sequence

from msgspec import Struct

from ifubot.branch.hunks import CurrentFile
from ifubot.branch.overlay import paths_of
from ifubot.branch.records import read_records
from ifubot.conflicts.resolutions import resolutions
from ifubot.git import Repository
from ifubot.model import Conflict, Entry, Parts
from ifubot.replay.merges import Past
from ifubot.text.markers import MARKER

Identity = tuple[str, Entry | None, Entry | None, Entry | None]


class Version(Struct, frozen=True):
    """A conflict's paths in one commit."""

    commit: str
    entries: Mapping[str, Entry | None]
    text: bytes | None  # of the conflicted path, if that is a readable file
    marked: bool  # it has conflict markers that neither side had


class HunkAnswers(Struct, frozen=True):
    """What was committed in each hunk's place. Hunks count from 0."""

    by_version: Sequence[Sequence[bytes | None]]  # None where the lines around the hunk changed too
    bots: set[int]  # the hunks that ifubot settled and that nobody changed afterwards

    def texts(self, index: int) -> set[bytes]:
        """What people wrote for a hunk, where that can be told."""
        found = () if index in self.bots else (answers[index] for answers in self.by_version)
        return {text for text in found if text is not None}


class Committed(Struct, frozen=True):
    versions: Sequence[Version]  # as first settled and, if that differs, as it landed
    bots_text: bytes | None = None  # the file in the merge commit, if ifubot made that

    @property
    def texts(self) -> list[bytes]:
        return [version.text for version in self.versions if version.text is not None]

    def by_hunk(self, parts: Parts) -> HunkAnswers:
        return HunkAnswers([resolutions(parts, text) for text in self.texts], self.bots_hunks(parts))

    def bots_hunks(self, parts: Parts) -> set[int]:
        last = self.versions[-1].text
        if self.bots_text is None or last is None:
            return set()
        pairs = zip(CurrentFile(parts, self.bots_text).places, CurrentFile(parts, last).places, strict=True)
        return {index for index, (bots, final) in enumerate(pairs) if not bots.marked and bots.text == final.text}


def identity(conflict: Conflict) -> Identity:
    """Equal for a conflict that recurs because its merge was made again."""
    return conflict.path, conflict.base, conflict.fork, conflict.upstream


def read_committed(repo: Repository, past: Past, conflicts: Sequence[Conflict]) -> dict[str, Committed]:
    """By path. A conflict that no person is known to have settled has no entry."""
    branch = past.branch
    at_merge = _versions(repo, branch.merge.id, conflicts)
    marked = [conflict for conflict in conflicts if at_merge[conflict.path].marked]
    first = _first_settled(repo, past, conflicts, marked)
    landed = _versions(repo, branch.head, conflicts) if past.reviewed and branch.later else {}
    found = {}
    for conflict in (conflict for conflict in conflicts if conflict.path in first):
        path = conflict.path
        own = at_merge[path] if first[path] == branch.merge.id else _versions(repo, first[path], [conflict])[path]
        versions = [own] if landed.get(path, own).entries == own.entries else [own, landed[path]]
        bots_text = at_merge[path].text if branch.recorded("Merge") else None
        committed = Committed([version for version in versions if not version.marked], bots_text)
        if committed.versions and not 0 < len(committed.bots_hunks(conflict.parts)) == len(conflict.hunks):
            found[path] = committed
    return found


def _first_settled(
    repo: Repository, past: Past, conflicts: Sequence[Conflict], marked: Sequence[Conflict]
) -> dict[str, str]:
    """By path, the commit that has people's answer, if any does."""
    branch = past.branch
    if branch.recorded("Merge"):
        unsettled, decided = set(branch.recorded("Unsettled")), read_records(repo, branch).decided
        first = {path: commit.id for path, commit in decided.items() if past.reviewed or path in unsettled}
    else:
        # Committed markers show that the conflicts without markers were not decided yet either.
        settling = branch.head if marked and past.reviewed else branch.merge.id
        first = {conflict.path: settling for conflict in conflicts}
    waiting = {conflict.path: conflict for conflict in marked if conflict.path in first}
    for commit in branch.later:
        paths = waiting.keys() if len(commit.parents) > 1 else waiting.keys() & {c.path for c in commit.changes}
        for path, version in _versions(repo, commit.id, [waiting[path] for path in paths]).items():
            if not version.marked:
                first[path] = commit.id
                del waiting[path]
    return first


def _versions(repo: Repository, commit: str, conflicts: Sequence[Conflict]) -> dict[str, Version]:
    groups = {c.path: paths_of(c) for c in conflicts}
    entries = repo.entries(commit, {path for group in groups.values() for path in group})
    contents = repo.contents(entry for c in conflicts for entry in (entries.get(c.path), c.fork, c.upstream))

    def version(conflict: Conflict) -> Version:
        held = (entries.get(conflict.path), conflict.fork, conflict.upstream)
        text, *sides = (contents.get(entry) if entry else None for entry in held)
        marks = set(MARKER.findall(text or b""))
        marked = bool(marks and marks.difference(*(MARKER.findall(side or b"") for side in sides)))
        return Version(commit, {path: entries.get(path) for path in groups[conflict.path]}, text, marked)

    return {conflict.path: version(conflict) for conflict in conflicts}
