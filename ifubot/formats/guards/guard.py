"""A condition that tests the version, the lines that it governs, and what a floor makes of it."""

from __future__ import annotations

import io
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import accumulate
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from ifubot.formats.guards import condition as logic
from ifubot.formats.guards.condition import Condition, Leaf, Number, Platform, Spelling, Test


class Floors(NamedTuple):
    rocm: Number | None
    hip: Number | None

    @classmethod
    def read(cls, rocm: str | None, hip: str | None) -> Floors:
        return cls(*(logic.dotted(text) if text else None for text in (rocm, hip)))

    def of(self, test: Test) -> Number | None:
        return self.rocm if test.scale == "rocm" else self.hip


class Block(NamedTuple):
    """An `if` with at most an `else`, as line numbers from 0."""

    whole: range
    then: range
    otherwise: range


class Guard(Struct, frozen=True):
    line: int
    text: str  # the condition, on one line
    condition: Condition
    spelling: Spelling
    preprocessed: bool = False  # other builds see the version as 0
    block: Block | None = None

    @property
    def tests(self) -> list[Test]:
        return logic.tests(self.condition)

    def on_rocm(self, floors: Floors) -> Condition:
        """What is left of the condition in ROCm builds from the floor up."""

        def value(leaf: Leaf) -> bool | None:
            return leaf.from_floor(floors.of(leaf)) if isinstance(leaf, Test) else isinstance(leaf, Platform) or None

        return logic.substitute(self.condition, value)

    def at_floor(self, floors: Floors) -> Condition:
        """What is left of the condition in a ROCm build of the floor's own version."""

        def value(leaf: Leaf) -> bool | None:
            return leaf.at(floor) if isinstance(leaf, Test) and (floor := floors.of(leaf)) else None

        return logic.substitute(self.on_rocm(floors), value)

    def is_dead(self, floors: Floors) -> bool:
        return self._decided(floors) and not logic.tests(self.on_rocm(floors))

    def reduced(self, floors: Floors) -> str | None:
        """The condition without the tests that the floor decides; None if it decides none."""
        if not self._decided(floors):
            return None
        inside = self.on_rocm(floors)
        return logic.spell(self._in_every_build(inside) if self.preprocessed else inside, self.spelling)

    def _decided(self, floors: Floors) -> bool:
        return any(test.from_floor(floors.of(test)) is not None for test in self.tests)

    def _in_every_build(self, inside: Condition) -> Condition:
        def value(leaf: Leaf) -> bool | None:
            return leaf.at((0,)) if isinstance(leaf, Test) else False if isinstance(leaf, Platform) else None

        outside = logic.substitute(self.condition, value)
        if inside == outside:
            return inside
        leaves = list(logic.leaves(self.condition))
        own = (leaf for leaf in leaves if isinstance(leaf, Platform) and "_VERSION" not in leaf.text)
        rocm = next(own, Platform("defined(USE_ROCM)"))
        order = -1 if isinstance(leaves[0], str) else 1
        if inside is True or outside is True:
            return logic.join("or", *((rocm, outside) if inside is True else (logic.negate(rocm), inside))[::order])
        both = (logic.join("and", rocm, inside), logic.join("and", logic.negate(rocm), outside))
        return logic.join("or", *both[::order])


class Keyword(NamedTuple):
    """A statement that opens, divides or closes a conditional."""

    role: str  # if, elif, else or end
    lines: range


def line_finder(text: str) -> Callable[[int], int]:
    """From an offset to its line, counted from 0."""
    starts = list(accumulate(map(len, io.StringIO(f"{text}\n"))))
    return lambda offset: bisect_right(starts, offset)


def with_blocks(guards: Mapping[int, Guard], keywords: Iterable[Keyword]) -> Iterator[Guard]:
    """Give each guard, keyed by its first line from 0, the conditional that it opens."""
    blocks = {}
    nest: list[list[Keyword]] = []
    for keyword in keywords:
        if keyword.role == "if":
            nest.append([keyword])
        elif nest and keyword.role != "end":
            nest[-1].append(keyword)
        elif nest:
            first, *middle = nest.pop()
            if first.lines.start in guards and [part.role for part in middle] in ([], ["else"]):
                split, end = (middle[0] if middle else keyword).lines, keyword.lines
                whole, then = range(first.lines.start, end.stop), range(first.lines.stop, split.start)
                blocks[whole.start] = Block(whole, then, range(split.stop, end.start))
    return (replace(guard, block=blocks.get(line)) for line, guard in guards.items())
