"""The lines that commits add and remove, and which of them still set the fork apart from upstream."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, groupby, islice
from posixpath import basename

from msgspec import Struct, field

from ifubot.git import Repository
from ifubot.git.apply import LineDiff
from ifubot.git.streaming import read_each
from ifubot.model import Change, Commit, Entry
from ifubot.text.tallies import differing_stretch, stripped_lines

Line = tuple[str, bool, bytes]  # its path, whether it is added, and its text without indentation
_TELLING = re.compile(rb"[\w\x80-\xff]|^(?:<{7}|>{7})")
# Known by name, so that a partial clone need not download them to find out.
_BINARY = re.compile(r"\.(?:so(?:\.\d+)*|[ao]|co|hsaco|dll|whl|zip|gz|xz|tar|png|jpe?g|gif|pdf|pth?|pb|onnx|npy)$")
_NAME = re.compile(rb"[A-Za-z_]\w{7,}")
_LAYOUT = b""  # stands for a change of mode, spacing, order or brackets alone
_DISTINCTIVE = 20  # a line this long is recognised in another file
_FEW = 50  # lines, for which searching a file beats splitting it
_BATCH = 200  # pairs of files in memory at once


class Footprint(Struct):
    lines: Counter[Line] = field(default_factory=Counter)
    novel: set[Line] = set()  # added lines that the file had nowhere before


class Footprints:
    """Compares files as bags of lines, which is linear in their size and blind to moves. Reads each pair once."""

    def __init__(self, repo: Repository) -> None:
        self.repo = repo
        self._commits: dict[str, Footprint] = {}
        self._pairs: dict[tuple[Entry | None, Entry | None], list[tuple[bytes, int, bool]]] = {}

    def load(self, changes: Iterable[Change]) -> None:
        ordered = sorted(changes, key=lambda change: change.path)
        for change in ordered:
            if _BINARY.search(change.path):
                self._pairs[change.old, change.new] = _whole(change.new)
        pairs = list(dict.fromkeys((c.old, c.new) for c in ordered if (c.old, c.new) not in self._pairs))
        batches = [pairs[at : at + _BATCH] for at in range(0, len(pairs), _BATCH)]
        wanted = (
            ((number, entry), entry)
            for number, batch in enumerate(batches)
            for entry in dict.fromkeys(chain.from_iterable(batch))
        )
        self._pairs |= {(old, new): _whole(new) for old, new in pairs}
        for number, read in groupby(read_each(self.repo, wanted), key=lambda file: file[0][0]):
            texts = {None: b""} | {
                entry: text for (_, entry), text in read if text is not None and 0 not in text[:8000]
            }
            for old, new in batches[number]:
                if old in texts and new in texts:
                    self._pairs[old, new] = _difference(texts[old], texts[new])

    def of_commit(self, commit: Commit) -> Footprint:
        if commit.id not in self._commits:
            self._commits[commit.id] = self.of(commit.changes)
        return self._commits[commit.id]

    def of(self, changes: Sequence[Change]) -> Footprint:
        if any((change.old, change.new) not in self._pairs for change in changes):
            self.load(changes)
        footprint = Footprint()
        for change in changes:
            for text, gain, novel in self._pairs[change.old, change.new]:
                footprint.lines[change.path, gain > 0, text] = abs(gain)
                if novel:
                    footprint.novel.add((change.path, True, text))
        _cancel_renames(footprint, changes)
        return footprint


def _whole(new: Entry | None) -> list[tuple[bytes, int, bool]]:
    """What is not text counts as one line, which survives while the fork has this very version."""
    return [(new.oid.encode() if new else b"\0", 1, False)]


def _difference(before: bytes, after: bytes) -> list[tuple[bytes, int, bool]]:
    # Paragraphs that both have cancel out, and are far fewer than their lines.
    had, has = (Counter(stretch.split(b"\n\n")).items() for stretch in differing_stretch(before, after))
    rest = (b"\n".join(text for text, count in own for _ in range(count)) for own in (had - has, has - had))
    gains = _gains(*(text.split(b"\n") for text in rest))
    added = [text for text, gain in gains if gain > 0]
    old = before if len(added) < _FEW else set(stripped_lines(before))
    return [(text, gain, gain > 0 and text not in old) for text, gain in gains]


def _gains(removed: Iterable[bytes], added: Iterable[bytes]) -> list[tuple[bytes, int]]:
    had, has = Counter(map(bytes.strip, removed)), Counter(map(bytes.strip, added))
    texts = sorted(filter(_TELLING.search, {text for text, _ in had.items() ^ has.items()}))
    return [(text, has.get(text, 0) - had.get(text, 0)) for text in texts] or [(_LAYOUT, 1)]


def of_diff(prints: Footprints, changes: Sequence[Change], diffs: Mapping[Change, LineDiff]) -> Footprint:
    """As `prints.of`, where git has compared the files already."""
    footprint = prints.of([change for change in changes if change not in diffs or _is_link(change)])
    for change in changes:
        for text, gain in _gains(*diffs[change]) if change in diffs and not _is_link(change) else ():
            footprint.lines[change.path, gain > 0, text] = abs(gain)
    return footprint


def _is_link(change: Change) -> bool:
    return any(entry and entry.is_submodule for entry in (change.old, change.new))


def _cancel_renames(footprint: Footprint, changes: Sequence[Change]) -> None:
    deleted, added = {c.path for c in changes if not c.new}, {c.path for c in changes if not c.old}
    if deleted and added:
        left = {line[2]: line for line in footprint.lines if line[0] in deleted}
        for line in [line for line in footprint.lines if line[0] in added and line[2] in left]:
            moved = min(footprint.lines[line], footprint.lines[left[line[2]]])
            footprint.lines.subtract({line: moved, left[line[2]]: moved})
            footprint.novel.discard(line)
        footprint.lines = +footprint.lines or Counter((path, True, _LAYOUT) for path in sorted(added))


def surviving(commits: Sequence[Commit], prints: Footprints, standing: Footprint) -> dict[str, Counter[str]]:
    """Share out the fork's present diff among its commits, newest first. Gives each one's lines by path."""
    unclaimed, differing = standing.lines.copy(), {line[0] for line in standing.lines}
    counts: dict[str, Counter[str]] = {commit.id: Counter() for commit in commits}
    strays: list[tuple[str, Line, int]] = []

    def claim(commit: str, line: Line, wanted: int) -> int:
        if taken := min(wanted, unclaimed[line]):
            unclaimed[line] -= taken
            counts[commit][line[0]] += taken
        return taken

    for commit in commits:
        for line, count in prints.of_commit(commit).lines.items():
            if line[2] == _LAYOUT:
                counts[commit.id].update({line[0]} & differing)
            elif line not in unclaimed or not claim(commit.id, line, count):
                strays.append((commit.id, line, count))
    elsewhere: dict[tuple[bool, bytes], list[Line]] = defaultdict(list)
    for line in +unclaimed:
        elsewhere[line[1:]].append(line)
    for owner, (path, added, text), count in strays:  # the file was renamed, or the code moved
        for line in islice(elsewhere.get((added, text), ()), _BATCH):
            if len(text) >= _DISTINCTIVE or basename(line[0]) == basename(path):
                count -= claim(owner, line, count)
    by_name: dict[tuple[str, bool, bytes], list[Line]] = defaultdict(list)
    for line in +unclaimed:
        for name in _NAME.findall(line[2]):
            by_name[line[0], line[1], name].append(line)
    reshaped = {key[:2] for key in by_name}
    for owner, (path, added, text), _ in strays:  # a merge reshaped the line, but it has the same rare names
        if (path, added) not in reshaped:
            continue
        names = _NAME.findall(text)
        alike = [line for name in names if len(rare := by_name.get((path, added, name), ())) <= 2 for line in rare]
        for line in alike:
            theirs = set(_NAME.findall(line[2]))
            if 2 * len(theirs.intersection(names)) >= min(len(theirs), len(names)) and claim(owner, line, 1):
                break
    return counts
