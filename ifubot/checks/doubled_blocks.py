"""A run of lines that both sides added, in different places, so that the merge has it twice."""

from collections import Counter
from collections.abc import Iterator

from ifubot.checks.candidate import Candidate
from ifubot.checks.source import shown
from ifubot.model import Finding
from ifubot.text.tallies import runs, stripped_lines

_LINES = 3
_MIN_BYTES = 30


def find(candidate: Candidate) -> Iterator[tuple[Finding, range]]:
    """Each block's second copy, with the lines that it spans."""
    if candidate.beyond_upstream.total() < _LINES:
        return
    shared = set(map(bytes.strip, candidate.beyond_upstream)) & set(map(bytes.strip, candidate.beyond_fork))
    if sum(map(len, shared)) < _MIN_BYTES:
        return
    lines = stripped_lines(candidate.merged)
    numbers = [number for number, line in enumerate(lines, 1) if line]
    merged = runs(lines, _LINES)
    base, fork, upstream = (
        Counter(runs(stripped_lines(text), _LINES)) for text in (candidate.base, candidate.fork, candidate.upstream)
    )
    seen: Counter[tuple[bytes, ...]] = Counter()
    blocks: list[list[int]] = []
    for index, run in enumerate(merged):
        if shared.isdisjoint(run) or min(fork[run], upstream[run]) <= base[run]:
            continue
        seen[run] += 1
        if seen[run] > max(fork[run], upstream[run]) and sum(map(len, run)) >= _MIN_BYTES:
            if blocks and index <= blocks[-1][1]:
                blocks[-1][1] = index + _LINES
            else:
                blocks.append([index, index + _LINES])
    for start, end in blocks:
        message = f"Both sides added the block that starts `{shown(merged[start][0])}`, so it is there twice."
        finding = Finding(candidate.path, numbers[start], "doubled-block", False, message)
        yield finding, range(numbers[start], numbers[end - 1] + 1)
