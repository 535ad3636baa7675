"""Upstream only took away a dead version guard, and the fork edited the lines in or beside it."""

from collections.abc import Iterator

from ifubot.conflicts.spot import Spot
from ifubot.model import Proposal


def propose(spot: Spot) -> Iterator[Proposal]:
    case, hunk = spot.case, spot.hunk
    if not ((case.rocm.floor or case.rocm.hip_floor) and hunk.base and hunk.fork):
        return
    from ifubot.resolvers.guard_removal import answer  # loaded only where a floor is set

    if proposal := answer(case, hunk):
        yield proposal
