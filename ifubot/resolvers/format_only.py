"""One side changed only the layout, or both made the same change in different layouts."""

from collections.abc import Iterator

from ifubot.conflicts.spot import Spot
from ifubot.model import NAMED, OTHER, SIDES, Proposal
from ifubot.text.diff import squeeze
from ifubot.text.layout import differ_in_a_literal


def propose(spot: Spot) -> Iterator[Proposal]:
    hunk = spot.hunk
    if squeeze(hunk.fork) == squeeze(hunk.upstream):
        same = _mean_the_same(spot, "fork", "upstream")
        yield Proposal("same-change", "Both sides made the same change, but for layout.", hunk.upstream, certain=same)
        return
    for side in SIDES:
        if squeeze(hunk.side(side)) == squeeze(hunk.base):
            reason = f"{NAMED[side].capitalize()} changed only white space here."
            yield Proposal("format-only", reason, hunk.side(OTHER[side]), certain=_mean_the_same(spot, "base", side))


def _mean_the_same(spot: Spot, one: str, other: str) -> bool:
    texts, files = ((getattr(holder, one), getattr(holder, other)) for holder in (spot.hunk, spot.case))
    return spot.essence(texts[0]) == spot.essence(texts[1]) and not differ_in_a_literal(spot.case.path, files, texts)
