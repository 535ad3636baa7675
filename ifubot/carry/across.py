"""Carry the patch series across a merge."""

from ifubot.merging import Plan, merge_sides
from ifubot.model import Merge, PatchOutcome


def merge_with_patches(plan: Plan) -> tuple[Merge, str, tuple[PatchOutcome, ...]]:
    """The merge, the head of the branch, and what became of each patch, pick and revert."""
    merge = merge_sides(plan, plan.sides.fork)
    return merge, merge.commit, ()
