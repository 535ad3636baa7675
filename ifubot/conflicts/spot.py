"""One hunk in its surroundings: what each side did there, and what stood there in each earlier version."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from functools import cache, cached_property, partial

from msgspec import Struct
from msgspec.structs import replace

from ifubot.conflicts.case import Case, Revision
from ifubot.conflicts.resolutions import Span, lay_out
from ifubot.model import OTHER, SIDES, Commit, Hunk, Side
from ifubot.text.diff import Edit, edits, lines, widen, words
from ifubot.text.layout import essence
from ifubot.text.tallies import line_counts

_BESIDE = 5
TELLING = 4  # a line with fewer characters, such as a closing brace, turns up anywhere


class Delta(Struct, frozen=True):
    """How a text differs from the one it came from. Lines are without their white space."""

    added: Counter[bytes]
    removed: Counter[bytes]
    new_words: set[bytes]

    @classmethod
    def between(cls, old: bytes, new: bytes) -> Delta:
        before, after = line_counts(old), line_counts(new)
        return cls(after - before, before - after, words(new) - words(old))

    @property
    def telling(self) -> list[bytes]:
        return telling(self.added)

    @property
    def size(self) -> int:
        return self.added.total() + self.removed.total()


def telling(lines: Iterable[bytes]) -> list[bytes]:
    """Those that say something."""
    return [line for line in lines if len(line) >= TELLING]


class Surroundings:
    """What the hunks of one file share, worked out once."""

    def __init__(self, case: Case) -> None:
        self.case = case
        self.essence = cache(partial(essence, case.path))
        self._alignments: dict[tuple[Side, bytes], tuple[list[bytes], list[Edit]]] = {}
        self._twins: dict[tuple[Side, str], Commit | None] = {}

    @cached_property
    def lines(self) -> dict[str, Counter[bytes]]:
        """The bare lines of the base's, the fork's and upstream's whole file."""
        return {name: line_counts(getattr(self.case, name)) for name in ("base", *SIDES)}

    @cached_property
    def words(self) -> dict[str, set[bytes]]:
        return {name: self._words_of(getattr(self.case, name)) for name in ("base", *SIDES)}

    @cached_property
    def _clean(self) -> bytes:
        return b"".join(part for part in self.case.conflict.parts if isinstance(part, bytes))

    @cached_property
    def clean_lines(self) -> Counter[bytes]:
        """The bare lines outside every hunk."""
        return line_counts(self._clean)

    @cached_property
    def clean_words(self) -> set[bytes]:
        return self._words_of(self._clean)

    @cached_property
    def _untouched(self) -> tuple[set[bytes], set[bytes]]:
        """The lines that every version has, and their words. They are most of a file, so they are read only once."""
        common = set(lines(self._clean)).intersection(*map(lines, (self.case.base, self.case.fork, self.case.upstream)))
        return common, words(b" ".join(common))

    def _words_of(self, version: bytes) -> set[bytes]:
        common, known = self._untouched
        return known | words(b" ".join(set(lines(version)) - common))

    @cached_property
    def layouts(self) -> dict[Side, tuple[list[bytes], list[Span]]]:
        parts = self.case.conflict.parts
        return {"fork": lay_out(parts, lambda hunk: hunk.fork), "upstream": lay_out(parts, lambda hunk: hunk.upstream)}

    def twin(self, side: Side, commit: Commit) -> Commit | None:
        """The other side's commit that has most of what this one added to the file."""
        if (side, commit.id) not in self._twins:
            own = next(revision for revision in self.case.history[side] if revision.commit is commit)
            added = set(telling(own.added))
            others = (other for other in self.case.history[OTHER[side]] if added and not other.undone)
            alike = (other.commit for other in others if 2 * len(added & other.added) >= len(added))
            self._twins[side, commit.id] = next(alike, None)
        return self._twins[side, commit.id]

    def region(self, index: int, side: Side, version: bytes) -> bytes:
        """What stood in the place of a hunk in one of a side's versions of the file."""
        text, spans = self.layouts[side]
        if spans[index] == (0, len(text)):
            return version
        if (side, version) not in self._alignments:
            other = lines(version)
            self._alignments[side, version] = other, edits(text, other)
        other, changes = self._alignments[side, version]
        start, end = widen(changes, *spans[index])
        return b"".join(other[start:end])


class Spot(Struct, frozen=True, dict=True):
    file: Surroundings
    index: int
    hunk: Hunk

    @property
    def case(self) -> Case:
        return self.file.case

    @cached_property
    def delta(self) -> dict[Side, Delta]:
        return {side: Delta.between(self.hunk.base, self.hunk.side(side)) for side in SIDES}

    @cached_property
    def coined(self) -> dict[Side, set[bytes]]:
        """The words that each side brought in here and that the base's file has nowhere."""
        return {side: self.delta[side].new_words - self.file.words["base"] for side in SIDES}

    @cached_property
    def beside(self) -> tuple[list[bytes], list[bytes]]:
        """The cleanly merged lines just before and just after."""
        text, spans = self.file.layouts["upstream"]
        start, end = spans[self.index]
        return text[max(0, start - _BESIDE) : start], text[end : end + _BESIDE]

    def essence(self, text: bytes) -> tuple[bytes, ...]:
        return self.file.essence(text)

    @cached_property
    def past(self) -> dict[Side, list[Revision]]:
        """Each side's commits that changed this place, newest first, with its text before and after."""
        texts = line_counts(self.hunk.base + b"\n" + self.hunk.fork + b"\n" + self.hunk.upstream).keys()
        wanted = set(telling(texts)) or {*texts, b""}
        found: dict[Side, list[Revision]] = {side: [] for side in SIDES}
        for side in SIDES:
            for revision in self.case.history.get(side, ()):
                if not (wanted.isdisjoint(revision.added) and wanted.isdisjoint(revision.removed)):
                    before, after = (self.file.region(self.index, side, v) for v in (revision.before, revision.after))
                    if revision.before == before != after == revision.after:
                        found[side].append(revision)  # with its difference, which is slow to work out again
                    elif before != after:
                        found[side].append(replace(revision, before=before, after=after))
        return found

    @cached_property
    def behind(self) -> dict[Side, list[Revision]]:
        """Of those, the commits whose work is still to be seen in the hunk."""
        return {
            side: [
                step
                for step in steps
                if not (
                    step.added.isdisjoint(self.delta[side].added) and step.removed.isdisjoint(self.delta[side].removed)
                )
            ]
            or steps[:1]
            for side, steps in self.past.items()
        }

    def twin(self, side: Side, step: Revision) -> Commit | None:
        """The other side's commit with the same work: by their messages, or by most of what it added to the file."""
        return step.ties[0].commit if step.ties else self.file.twin(side, step.commit)


def spots(case: Case) -> list[Spot]:
    file = Surroundings(case)
    return [Spot(file, index, hunk) for index, hunk in enumerate(case.conflict.hunks)]
