"""What is to be merged, and under which policy."""

from msgspec import Struct

from ifubot.conflicts.sides import Sides
from ifubot.policy import Policy


class Plan(Struct, frozen=True):
    """The inputs of one IFU."""

    sides: Sides
    policy: Policy
    target: str  # the fork's branch
    branch: str
    rocm: str | None = None  # --rocm, else the policy's target
    picks: tuple[str, ...] = ()
    reverts: tuple[str, ...] = ()
    only: frozenset[str] | None = None  # of the files with hunks, settle just these; the result is no merge to keep
