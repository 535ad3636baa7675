"""What the hunks of one file share, worked out once."""

from __future__ import annotations

from collections import Counter
from functools import cache, cached_property, partial

from msgspec.structs import replace

from ifubot.conflicts.case import Case, Revision
from ifubot.conflicts.resolutions import Span, lay_out
from ifubot.model import OTHER, SIDES, Commit, Side
from ifubot.text.diff import Edit, edits, lines, squeeze, widen, words
from ifubot.text.layout import code_words, essence
from ifubot.text.tallies import line_counts, telling


class Surroundings:
    def __init__(self, case: Case) -> None:
        self.case = case
        self.essence = cache(partial(essence, case.path))
        self._alignments: dict[tuple[Side, bytes], tuple[list[bytes], list[Edit]]] = {}
        self._steps: dict[tuple[Side, str, Span, Span], Revision | None] = {}
        self._twins: dict[tuple[Side, str], Commit | None] = {}

    @cached_property
    def lines(self) -> dict[str, Counter[bytes]]:
        """The bare lines of the base's, the fork's and upstream's whole file."""
        return {name: line_counts(getattr(self.case, name)) for name in ("base", *SIDES)}

    @cached_property
    def words(self) -> dict[str, set[bytes]]:
        return {name: self._words_of(getattr(self.case, name)) for name in ("base", *SIDES)}

    @cached_property
    def added(self) -> dict[Side, Counter[bytes]]:
        return {side: self.lines[side] - self.lines["base"] for side in SIDES}

    @cached_property
    def squeezed(self) -> dict[str, bytes]:
        return {name: squeeze(getattr(self.case, name)) for name in ("base", *SIDES)}

    @cached_property
    def upstream_code(self) -> set[bytes]:
        """The words of upstream's file, but for those in comments."""
        return code_words(self.case.upstream)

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

    def step(self, index: int, side: Side, revision: Revision) -> Revision | None:
        """What a side's commit did in the place of a hunk, if anything. Hunks within one large edit share it."""
        (old, before), (new, after) = (self._region(index, side, text) for text in (revision.before, revision.after))
        if (key := (side, revision.commit.id, before, after)) not in self._steps:
            step = replace(revision, before=b"".join(old[slice(*before)]), after=b"".join(new[slice(*after)]))
            is_whole = (step.before, step.after) == (revision.before, revision.after)  # and so is compared already
            self._steps[key] = None if step.before == step.after else revision if is_whole else step
        return self._steps[key]

    def _region(self, index: int, side: Side, version: bytes) -> tuple[list[bytes], Span]:
        """The lines of one of a side's versions of the file, and which of them stood in the place of a hunk."""
        text, spans = self.layouts[side]
        if spans[index] == (0, len(text)):
            return [version], (0, 1)
        if (side, version) not in self._alignments:
            other = lines(version)
            self._alignments[side, version] = other, edits(text, other)
        other, changes = self._alignments[side, version]
        return other, widen(changes, *spans[index])
