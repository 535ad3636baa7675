"""A merged file beside its parents, and cheap tests of whether the two sides' work meets in it."""

from collections import Counter
from functools import cached_property

from msgspec import Struct

from ifubot.text.tallies import differing_stretch, extra_lines, runs

_SEAM_LINES = 4
_FEW = 100  # searches of a whole file; for more, a set is quicker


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
