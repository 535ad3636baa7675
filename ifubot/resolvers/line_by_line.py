"""Compare the two sides directly, and keep each line unless the other side had it and let it go."""

from collections.abc import Iterator

from ifubot.conflicts.spot import Spot
from ifubot.model import OTHER, Proposal, Side
from ifubot.text.diff import edits, lines, squeeze
from ifubot.text.tallies import line_counts, telling


def propose(spot: Spot) -> Iterator[Proposal]:
    fork, upstream = lines(spot.hunk.fork), lines(spot.hunk.upstream)
    base = line_counts(spot.hunk.base)
    let_go = {side: set(base).union(*(s.added for s in steps if not s.undone)) for side, steps in spot.past.items()}

    def surviving(side: Side, block: list[bytes]) -> list[bytes]:
        gone = let_go[OTHER[side]]
        if (own := telling(map(squeeze, block))) and gone.isdisjoint(own):
            return block
        return [line for line in block if line.strip() and squeeze(line) not in gone]

    merged, at = [], 0
    for edit in edits([*map(squeeze, fork)], [*map(squeeze, upstream)]):
        merged += fork[at : edit.start] + surviving("fork", fork[edit.start : edit.end])
        merged += surviving("upstream", upstream[edit.new_start : edit.new_end])
        at = edit.end
    merged += fork[at:]
    if all(line.endswith(b"\n") for line in merged[:-1]):
        yield Proposal("line-by-line", "Every line of either side that the other has not removed.", b"".join(merged))
