"""A run of lines that both sides added, in different places, so that the merge has it twice."""

from collections import Counter
from collections.abc import Iterator

from ifubot.checks.candidate import Candidate
from ifubot.checks.source import shown
from ifubot.model import Finding

_LINES = 3
_MIN_BYTES = 30


def _runs(lines: list[bytes]) -> list[tuple[bytes, ...]]:
    filled = list(filter(None, lines))
    return list(zip(*(filled[start:] for start in range(_LINES)), strict=False))


def find(candidate: Candidate) -> Iterator[tuple[Finding, range]]:
    """Each block's second copy, with the lines that it spans."""
    if not (shared := candidate.added["fork"] & candidate.added["upstream"]):
        return
    runs = _runs(candidate.lines["merged"])
    numbers = [number for number, line in enumerate(candidate.lines["merged"], 1) if line]
    fork, upstream = (Counter(_runs(candidate.lines[side])) for side in ("fork", "upstream"))
    seen: Counter[tuple[bytes, ...]] = Counter()
    blocks: list[list[int]] = []
    for index, run in enumerate(runs):
        if shared.isdisjoint(run) or not (fork[run] and upstream[run]):
            continue
        seen[run] += 1
        if seen[run] > max(fork[run], upstream[run]) and sum(map(len, run)) >= _MIN_BYTES:
            if blocks and index <= blocks[-1][1]:
                blocks[-1][1] = index + _LINES
            else:
                blocks.append([index, index + _LINES])
    for start, end in blocks:
        message = f"Both sides added the block that starts `{shown(runs[start][0])}`, so it is there twice."
        finding = Finding(candidate.path, numbers[start], "doubled-block", False, message)
        yield finding, range(numbers[start], numbers[end - 1] + 1)
