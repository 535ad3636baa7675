"""A merged file beside its parents, and cheap tests of whether the two sides' work meets in it."""

from collections import Counter
from functools import cached_property

from msgspec import Struct
from rapidfuzz.distance import Postfix, Prefix

_SEAM_LINES = 4
_FEW = 100  # searches of a whole file; for more, a set is quicker


def bare_lines(text: bytes) -> list[bytes]:
    """Without their margins."""
    return list(map(bytes.strip, text.split(b"\n")))


def runs(lines: list[bytes], size: int) -> list[tuple[bytes, ...]]:
    """Each stretch of so many lines, blank ones aside."""
    filled = list(filter(None, lines))
    return list(zip(*(filled[start:] for start in range(size)), strict=False))


def differing_stretch(one: bytes, other: bytes, margin: int = 0) -> tuple[bytes, bytes]:
    """Both texts without the lines that they start and end with alike. A fork's edits mostly span little of a file."""
    start = Prefix.similarity(one, other)
    end = len(one) - Postfix.similarity(one[start:], other[start:])
    for _ in range(margin + 1):
        start = max(one.rfind(b"\n", 0, start), 0)
        end = one.find(b"\n", end) + 1 or len(one)
    return one[start:end], other[start : len(other) - (len(one) - end)]


def extra_lines(text: bytes, other: bytes) -> Counter[bytes]:
    """The lines that a text has more of than another."""
    own, others = (Counter(stretch.split(b"\n")) for stretch in differing_stretch(text, other))
    return Counter({line: count - others[line] for line, count in own.items() - others.items() if count > others[line]})


class Candidate(Struct, frozen=True, dict=True):
    """A merged file, and the versions that it came from; empty where a side has none."""

    path: str
    merged: bytes
    base: bytes
    fork: bytes
    upstream: bytes

    @cached_property
    def beyond_upstream(self) -> Counter[bytes]:
        """The lines that the fork, a resolver or a person brought."""
        return extra_lines(self.merged, self.upstream)

    @cached_property
    def beyond_fork(self) -> Counter[bytes]:
        return extra_lines(self.merged, self.fork)

    @cached_property
    def is_sum(self) -> bool:
        """Whether the file differs from upstream's by just the lines that the fork added and removed."""
        if self.beyond_upstream != extra_lines(self.fork, self.base):
            return False
        return extra_lines(self.upstream, self.merged) == extra_lines(self.base, self.fork)

    @cached_property
    def has_seam(self) -> bool:
        """Whether some few lines follow each other as they do in neither parent."""
        unknown = _unknown_runs(self.merged, self.upstream)
        if len(unknown) <= _FEW and all(b"\n".join(run) in self.fork for run in unknown):
            return False
        return not unknown.isdisjoint(_unknown_runs(self.merged, self.fork))


def _unknown_runs(text: bytes, other: bytes) -> set[tuple[bytes, ...]]:
    edge = b"\0\n" * _SEAM_LINES
    own, others = differing_stretch(edge + text + edge, edge + other + edge, margin=2 * _SEAM_LINES)
    return set(runs(own.split(b"\n"), _SEAM_LINES)).difference(runs(others.split(b"\n"), _SEAM_LINES))
