"""Everything that a resolver may know about one conflict, as plain values."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cached_property

from msgspec import Struct

from ifubot.formats.landings import Tie
from ifubot.model import Commit, Conflict, Side
from ifubot.policy.schema import Rocm, Rule
from ifubot.text.diff import squeeze
from ifubot.text.tallies import changed_lines

HunkText = tuple[bytes, bytes, bytes]  # base, fork, upstream


class Revision(Struct, frozen=True, dict=True):
    """What one commit did to the conflicted file."""

    commit: Commit
    before: bytes
    after: bytes
    undone: bool = False  # upstream reverted it within the merged range, so it is no evidence
    ties: tuple[Tie, ...] = ()  # for a fork commit: the upstream commits in force that hold the same change

    @cached_property
    def _difference(self) -> tuple[set[bytes], set[bytes]]:
        added, removed = changed_lines(self.before, self.after)
        return set(map(squeeze, added)), set(map(squeeze, removed))

    @property
    def added(self) -> set[bytes]:
        """Lines, without their white space."""
        return self._difference[0]

    @property
    def removed(self) -> set[bytes]:
        return self._difference[1]


class Precedent(Struct, frozen=True):
    """What an earlier upstream merge of the fork did with this path, when the two sides differed on it."""

    commit: Commit
    took: Side | None  # None for a mix of the two
    absent: bool  # the merge left no file there


class Remembered(Struct, frozen=True):
    """A person's answer to this very hunk."""

    text: bytes
    commit: Commit
    binding: bool  # it landed on this target; else it is from another IFU branch


class Case(Struct, frozen=True):
    conflict: Conflict
    rule: Rule
    base: bytes  # the whole files; empty where a side has none
    fork: bytes
    upstream: bytes
    history: Mapping[Side, tuple[Revision, ...]] = {}  # newest first
    precedents: Sequence[Precedent] = ()  # newest first
    memory: Mapping[HunkText, Remembered] = {}
    descendant: Side | None = None  # for a submodule: the side whose commit contains the other's, if known
    rocm: Rocm = Rocm()
    moves_freely: bool = False  # a fork file in a moved directory, whose old place the fork names nowhere

    @property
    def path(self) -> str:
        return self.conflict.path
