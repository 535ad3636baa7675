"""Which of two commits of a submodule contains the other."""

from ifubot.conflicts.sides import Sides
from ifubot.model import Side
from ifubot.policy import Policy


def descendant(sides: Sides, policy: Policy, path: str, fork: str, upstream: str) -> Side | None:
    return None
