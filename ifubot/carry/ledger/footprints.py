"""The lines that changes add and remove. Files are compared as bags of lines: in linear time, and blind to moves."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, groupby

from msgspec import Struct

from ifubot.git import Repository
from ifubot.git.patching import LineDiff
from ifubot.git.streaming import read_each
from ifubot.model import Change, Commit, Entry
from ifubot.text.tallies import differing_stretch, stripped_lines

Lines = Mapping[bytes, int]  # how many there are of each text, without its indentation
Place = tuple[str, bool]  # a path, and whether the lines are added there or removed
Footprint = Mapping[Place, Lines]  # no place is empty
LAYOUT = b""  # stands for a change of mode, spacing, order or brackets alone
_TELLING = re.compile(rb"[\w\x80-\xff]|^(?:<{7}|>{7})")
# Known by name, so that a partial clone need not download them to find out.
_BINARY = re.compile(r"\.(?:so(?:\.\d+)*|[ao]|co|hsaco|dll|whl|zip|gz|xz|tar|png|jpe?g|gif|pdf|pth?|pb|onnx|npy)$")
_FEW = 50  # lines, for which searching a file beats splitting it
_BATCH = 200  # pairs of files in memory at once


class _Difference(Struct, frozen=True):
    removed: Lines
    added: Lines
    novel: frozenset[bytes] = frozenset()  # added lines that the file had nowhere before


class Footprints:
    """Reads and compares each pair of files once."""

    def __init__(self, repo: Repository) -> None:
        self.repo = repo
        self._commits: dict[str, Footprint] = {}
        self._pairs: dict[tuple[Entry | None, Entry | None], _Difference] = {}

    def load(self, changes: Iterable[Change]) -> None:
        """Read many at once, ahead of the questions about them."""
        unknown = sorted((c for c in changes if (c.old, c.new) not in self._pairs), key=lambda change: change.path)
        self._pairs |= {(change.old, change.new): _whole(change.new) for change in unknown}
        pairs = list(dict.fromkeys((change.old, change.new) for change in unknown if not _BINARY.search(change.path)))
        batches = [pairs[at : at + _BATCH] for at in range(0, len(pairs), _BATCH)]
        wanted = (
            ((number, entry), entry)
            for number, batch in enumerate(batches)
            for entry in dict.fromkeys(chain.from_iterable(batch))
        )
        for number, read in groupby(read_each(self.repo, wanted), key=lambda file: file[0][0]):
            texts = {entry: text for (_, entry), text in read if text is not None and 0 not in text[:8000]}
            texts[None] = b""
            for old, new in batches[number]:
                if old in texts and new in texts:
                    self._pairs[old, new] = _of_texts(texts[old], texts[new])

    def of(self, changes: Sequence[Change]) -> Footprint:
        self.load(changes)
        footprint = _placed({change.path: self._pairs[change.old, change.new] for change in changes})
        deleted, created = [c.path for c in changes if not c.new], [c.path for c in changes if not c.old]
        return _without_moves(footprint, deleted, created) if deleted and created else footprint

    def of_commit(self, commit: Commit) -> Footprint:
        if commit.id not in self._commits:
            self._commits[commit.id] = self.of(commit.changes)
        return self._commits[commit.id]

    def of_diff(self, changes: Sequence[Change], diffs: Mapping[Change, LineDiff]) -> Footprint:
        """As `of`, where git has compared the files already."""
        texts = {c.path: _of_lines(*diffs[c]) for c in changes if c in diffs and not _is_submodule(c)}
        return {**self.of([change for change in changes if change.path not in texts]), **_placed(texts)}

    def novel(self, commit: Commit) -> dict[str, frozenset[bytes]]:
        """By path, the lines that a commit adds and that the file had nowhere before."""
        self.load(commit.changes)
        moved = {text for c in commit.changes if not c.new for text in self._pairs[c.old, None].removed}
        found = {c.path: self._pairs[c.old, c.new].novel.difference(() if c.old else moved) for c in commit.changes}
        return {path: texts for path, texts in found.items() if texts}


def total(footprint: Footprint) -> int:
    return sum(sum(lines.values()) for lines in footprint.values())


def shared(one: Footprint, other: Footprint) -> int:
    """How many lines both add, or both remove, in the same file."""
    pairs = ((one[place], other[place]) for place in one.keys() & other.keys())
    return sum(min(own[text], others[text]) for own, others in pairs for text in own.keys() & others.keys())


def shrunken(old: Footprint, new: Footprint) -> set[str]:
    """The paths at which the new footprint lacks a line of the old."""
    pairs = ((path, lines, new.get((path, added), {})) for (path, added), lines in old.items())
    return {path for path, had, has in pairs if had != has and any(has.get(text, 0) < had[text] for text in had)}


def take(lines: dict[bytes, int], text: bytes, wanted: int) -> int:
    """Remove up to so many of a text. Returns how many there were to remove."""
    there = lines.pop(text, 0)
    if there > wanted:
        lines[text] = there - wanted
    return min(there, wanted)


def _is_submodule(change: Change) -> bool:
    return any(entry and entry.is_submodule for entry in (change.old, change.new))


def _placed(differences: Mapping[str, _Difference]) -> Footprint:
    return {
        (path, added): lines
        for path, difference in differences.items()
        for added, lines in ((False, difference.removed), (True, difference.added))
        if lines
    }


def _whole(new: Entry | None) -> _Difference:
    """What is not text counts as one line, which survives while the fork has this very version."""
    return _Difference({}, {new.oid.encode() if new else b"\0": 1})


def _of_texts(before: bytes, after: bytes) -> _Difference:
    rest: Iterable[bytes] = (before, after)
    if before and after:  # paragraphs that both have cancel out, and are far fewer than their lines
        had, has = (Counter(stretch.split(b"\n\n")).items() for stretch in differing_stretch(before, after))
        rest = (b"\n".join(text for text, count in own for _ in range(count)) for own in (had - has, has - had))
    found = _of_lines(*(text.split(b"\n") for text in rest))
    if len(found.added) < _FEW:
        novel = frozenset(text for text in found.added if text not in before)
    else:
        novel = frozenset(found.added).difference(stripped_lines(before))
    return _Difference(found.removed, found.added, novel)


def _of_lines(removed: Iterable[bytes], added: Iterable[bytes]) -> _Difference:
    had, has = Counter(map(bytes.strip, removed)), Counter(map(bytes.strip, added))
    lost, gained = _beyond(had, has), _beyond(has, had)
    return _Difference(lost, gained if lost or gained else {LAYOUT: 1})


def _beyond(own: Lines, other: Lines) -> Lines:
    differing = {text for text, _ in own.items() - other.items()} if other else own
    texts = sorted(filter(_TELLING.search, differing))
    return {text: count for text in texts if (count := own[text] - other.get(text, 0)) > 0}


def _without_moves(footprint: Footprint, deleted: Sequence[str], created: Sequence[str]) -> Footprint:
    """Lines that leave a deleted file and come into a new one are no change."""
    own = {place: dict(lines) for place, lines in footprint.items()}
    gone = (own.get((path, added), {}) for path in deleted for added in (False, True))
    sources = {text: lines for lines in gone for text in lines}
    for path in created:
        arrived = own[path, True]
        for text in arrived.keys() & sources.keys():
            take(arrived, text, take(sources[text], text, arrived[text]))
    left = {place: lines for place, lines in own.items() if lines}
    return left or {(path, True): {LAYOUT: 1} for path in sorted(created)}
