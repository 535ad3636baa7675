"""The last resort: let one side win, for the whole hunk or only where the edits overlap. Never more than a guess."""

from collections.abc import Iterator

from ifubot.conflicts.spot import Spot
from ifubot.model import NAMED, OTHER, SIDES, Proposal
from ifubot.text.three_way import merge_finely, prefer


def take(spot: Spot) -> Iterator[Proposal]:
    for side in reversed(SIDES):
        reason = f"{NAMED[side].capitalize()}'s text. It drops {NAMED[OTHER[side]]}'s change here."
        yield Proposal(f"take-{side}", reason, spot.hunk.side(side))


def where_edits_overlap(spot: Spot) -> Iterator[Proposal]:
    hunk = spot.hunk
    for side in reversed(SIDES):
        winner, loser = NAMED[side], NAMED[OTHER[side]]
        if (merged := merge_finely(hunk.base, hunk.fork, hunk.upstream, prefer(side))) is not None:
            reason = f"Both changes where they are apart. Where they overlap, {loser}'s is dropped for {winner}'s."
            yield Proposal(f"prefer-{side}", reason, merged)
