"""The shortcuts must give what the plain computation gives."""

from collections import Counter

from hypothesis import given
from hypothesis import strategies as st

from ifubot.checks.candidate import Candidate
from ifubot.text.tallies import extra_lines

TEXTS = st.lists(st.sampled_from([b"a\n", b"b\n", b"ab\n", b"\n", b"a"]), max_size=12).map(b"".join)


@given(TEXTS, TEXTS, TEXTS, TEXTS)
def test_extra_lines_are_the_difference_of_the_counts(start, one, other, end):
    one, other = start + one + end, start + other + end
    assert extra_lines(one, other) == Counter(one.split(b"\n")) - Counter(other.split(b"\n"))


@given(st.integers(0, 30), st.integers(0, 30))
def test_a_seam_is_where_the_sides_insert_within_three_lines_of_each_other(one, other):
    def version(**insertions):
        added = {at: f"{name}\n" for name, at in insertions.items()}
        return "".join(added.get(at, "") + f"line {at}\n" for at in range(31)).encode()

    merged = version(fork=one, upstream=other)
    candidate = Candidate("a", merged, version(), version(fork=one), version(upstream=other))
    assert candidate.has_seam == (0 < abs(one - other) < 3)
    assert candidate.is_sum == (one != other)
