"""Everything that a resolver may know about one conflict, as plain values."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from ifubot.model import Commit, Conflict, Side
from ifubot.policy.schema import Rule
from ifubot.text.diff import lines, squeeze


@dataclass(frozen=True)
class Revision:
    """What one commit did to the conflicted file."""

    commit: Commit
    before: bytes
    after: bytes

    @cached_property
    def _difference(self) -> tuple[set[bytes], set[bytes]]:
        counts = Counter(lines(self.after))
        counts.subtract(Counter(lines(self.before)))
        changed = [(squeeze(line), count) for line, count in counts.items() if count]
        return {line for line, count in changed if count > 0}, {line for line, count in changed if count < 0}

    @property
    def added(self) -> set[bytes]:
        """Lines without their white space."""
        return self._difference[0]

    @property
    def removed(self) -> set[bytes]:
        return self._difference[1]


@dataclass(frozen=True)
class Case:
    conflict: Conflict
    rule: Rule
    base: bytes  # the whole files; empty where a side has none
    fork: bytes
    upstream: bytes
    history: Mapping[Side, tuple[Revision, ...]] = field(default_factory=dict)  # newest first
    descendant: Side | None = None  # for a submodule: the side whose commit contains the other's, if known

    @property
    def path(self) -> str:
        return self.conflict.path
