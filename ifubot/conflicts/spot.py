"""One hunk in its surroundings: what each side did there, and what stood there in each earlier version."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from functools import cached_property

from msgspec import Struct
from msgspec.structs import replace

from ifubot.conflicts.case import Case, Revision
from ifubot.conflicts.surroundings import Surroundings
from ifubot.model import SIDES, Commit, Hunk, Side
from ifubot.text.diff import lines, squeeze, words
from ifubot.text.tallies import line_counts, telling

_BESIDE = 5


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

        def steps(side: Side) -> Iterator[Revision | None]:
            for revision in self.case.history.get(side, ()):
                if not (wanted.isdisjoint(revision.added) and wanted.isdisjoint(revision.removed)):
                    yield self._by_lines(revision) if self._is_keyed else self.file.step(self.index, side, revision)

        return {side: list(filter(None, steps(side))) for side in SIDES}

    @property
    def _is_keyed(self) -> bool:
        """A hunk that git cut has no word on it yet."""
        return bool(self.hunk.decision or self.hunk.suggestions or self.hunk.note)

    def _by_lines(self, revision: Revision) -> Revision:
        """An entry is known by its lines. Its place says less: it may move, or be one of thousands in a single edit."""
        own = dict.fromkeys([*lines(self.hunk.base), *lines(self.hunk.fork), *lines(self.hunk.upstream)])
        before = b"".join(line for line in own if squeeze(line) in revision.removed)
        return replace(revision, before=before, after=b"".join(line for line in own if squeeze(line) in revision.added))

    @cached_property
    def behind(self) -> dict[Side, list[Revision]]:
        """Of those, the commits whose work is still to be seen in the hunk."""

        def shows(step: Revision, delta: Delta) -> bool:
            return not (step.added.isdisjoint(delta.added) and step.removed.isdisjoint(delta.removed))

        return {
            side: [step for step in steps if shows(step, self.delta[side])] or steps[:1]
            for side, steps in self.past.items()
        }

    def twin(self, side: Side, step: Revision) -> Commit | None:
        """The other side's commit with the same work: by their messages, or by most of what it added to the file."""
        return step.ties[0].commit if step.ties else self.file.twin(side, step.commit)


def spots(case: Case) -> list[Spot]:
    file = Surroundings(case)
    return [Spot(file, index, hunk) for index, hunk in enumerate(case.conflict.hunks)]
