"""One side changed only the layout, or both made the same change in different layouts."""

from collections.abc import Iterator

from ifubot.conflicts.spot import Spot
from ifubot.model import NAMED, OTHER, SIDES, Proposal
from ifubot.text.diff import squeeze


def propose(spot: Spot) -> Iterator[Proposal]:
    hunk = spot.hunk
    if squeeze(hunk.fork) == squeeze(hunk.upstream):
        same = spot.essence(hunk.fork) == spot.essence(hunk.upstream)
        yield Proposal("same-change", "Both sides made the same change, but for layout.", hunk.upstream, certain=same)
        return
    for side in SIDES:
        if squeeze(hunk.side(side)) == squeeze(hunk.base):
            reason = f"{NAMED[side].capitalize()} changed only white space here."
            meaningless = spot.essence(hunk.side(side)) == spot.essence(hunk.base)
            yield Proposal("format-only", reason, hunk.side(OTHER[side]), certain=meaningless)
