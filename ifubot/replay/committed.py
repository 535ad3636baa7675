"""What people committed for each conflict of a past merge. What ifubot wrote there is left out."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from ifubot.branch.hunks import CurrentFile
from ifubot.branch.records import read_records
from ifubot.conflicts.resolutions import resolutions
from ifubot.git import Repository
from ifubot.model import Conflict, Entry, Parts
from ifubot.replay.merges import Past
from ifubot.text.markers import MARKER

Identity = tuple[str, Entry | None, Entry | None, Entry | None]


@dataclass(frozen=True)
class Version:
    """A conflict's paths in one commit."""

    commit: str
    entries: Mapping[str, Entry | None]
    text: bytes | None  # of the conflicted path, if that is a readable file


@dataclass(frozen=True)
class Committed:
    versions: Sequence[Version]  # as first settled and, if that differs, as it landed
    bots_text: bytes | None = None  # the file in the merge commit, if ifubot made that

    def by_hunk(self, parts: Parts) -> list[list[bytes | None]]:
        """For each version that is a file, the text in each hunk's place; None where the lines around changed too."""
        return [resolutions(parts, version.text) for version in self.versions if version.text is not None]

    def bots_hunks(self, parts: Parts) -> set[int]:
        """The hunks that ifubot settled and that nobody changed afterwards."""
        last = self.versions[-1].text
        if self.bots_text is None or last is None:
            return set()
        pairs = zip(CurrentFile(parts, self.bots_text).places, CurrentFile(parts, last).places, strict=True)
        return {index for index, (bots, final) in enumerate(pairs) if not bots.marked and bots.text == final.text}

    def hunk_texts(self, parts: Parts) -> dict[int, set[bytes]]:
        """What people wrote for each hunk, from 0, where that can be told."""
        bots, texts = self.bots_hunks(parts), defaultdict(set)
        for answers in self.by_hunk(parts):
            for index, text in enumerate(answers):
                if text is not None and index not in bots:
                    texts[index].add(text)
        return dict(texts)


def identity(conflict: Conflict) -> Identity:
    """Equal for a conflict that recurs because its merge was made again."""
    return conflict.path, conflict.base, conflict.fork, conflict.upstream


def read_committed(repo: Repository, past: Past, conflicts: Sequence[Conflict]) -> dict[str, Committed]:
    """By path. A conflict that no person is known to have settled has no entry."""
    branch = past.branch
    at_merge = _versions(repo, branch.merge.id, conflicts)
    sides = repo.blobs(entry.oid for c in conflicts for entry in (c.fork, c.upstream) if entry and entry.is_file)

    def is_marked(conflict: Conflict, text: bytes | None) -> bool:
        own = (sides.get(entry.oid, b"") for entry in (conflict.fork, conflict.upstream) if entry)
        found = set(MARKER.findall(text or b""))
        return bool(found and found.difference(*map(MARKER.findall, own)))

    marked = {c.path: c for c in conflicts if is_marked(c, at_merge[c.path].text)}
    by_bot = bool(branch.recorded("Merge"))
    settled_in = {c.path: branch.merge.id for c in conflicts}
    if by_bot:
        unsettled, decided = set(branch.recorded("Unsettled")), read_records(repo, branch).decided
        settled_in = {path: commit.id for path, commit in decided.items() if past.reviewed or path in unsettled}
    elif marked and past.reviewed:  # committed as git left it, so a conflict without markers was not decided yet either
        settled_in = dict.fromkeys(settled_in, branch.head)

    held = repo.objects_at([commit.id for commit in branch.later], marked)
    texts = repo.blobs(held.values())
    for path in marked.keys() & settled_in.keys():
        steps = ((commit.id, texts.get(held.get((commit.id, path), ""))) for commit in branch.later)
        settled_in[path] = next((id for id, text in steps if not is_marked(marked[path], text)), branch.merge.id)

    settled = [conflict for conflict in conflicts if conflict.path in settled_in]
    read = {branch.merge.id: at_merge}
    if past.reviewed and branch.later:
        read[branch.head] = _versions(repo, branch.head, settled)
    for commit in {settled_in[conflict.path] for conflict in settled} - read.keys():
        read[commit] = _versions(repo, commit, [c for c in settled if settled_in[c.path] == commit])

    found = {}
    for conflict in settled:
        path = conflict.path
        first = read[settled_in[path]][path]
        last = read[branch.head][path] if past.reviewed else first
        versions = [first] if last.entries == first.entries else [first, last]
        committed = Committed([version for version in versions if not is_marked(conflict, version.text)])
        if committed.versions and by_bot:
            committed = replace(committed, bots_text=at_merge[path].text)
            if conflict.hunks and len(committed.bots_hunks(conflict.parts)) == len(conflict.hunks):
                continue
        if committed.versions:
            found[path] = committed
    return found


def _versions(repo: Repository, commit: str, conflicts: Iterable[Conflict]) -> dict[str, Version]:
    groups = {c.path: {c.path, *(path for edits in c.outcomes.values() for path in edits)} for c in conflicts}
    entries = repo.entries(commit, {path for group in groups.values() for path in group})
    oids = {path: entry.oid for path, entry in entries.items() if entry.is_file and path in groups}
    texts = repo.blobs(oids.values())
    return {
        path: Version(commit, {member: entries.get(member) for member in group}, texts.get(oids.get(path, "")))
        for path, group in groups.items()
    }
