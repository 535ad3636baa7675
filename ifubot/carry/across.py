"""Carry the patch series, picks and reverts across a merge. The patch reader loads only if there is a series."""

from ifubot.carry.one_offs import one_offs, one_offs_at, put_one_off, unsettled_paths
from ifubot.merging import merge_sides
from ifubot.model import Merge, PatchOutcome
from ifubot.plan import Plan


def merge_with_patches(plan: Plan) -> tuple[Merge, str, tuple[PatchOutcome, ...]]:
    """The merge, the head of the branch, and what became of each patch, pick and revert."""
    extras = list(one_offs(plan))
    if plan.policy.settings.patches:
        from ifubot.carry.patches.putting_back import merge_with_series

        merge, head, outcomes = merge_with_series(plan)
    else:
        merge = merge_sides(plan, plan.sides.fork)
        head, outcomes = merge.commit, []
    for one_off in extras:
        outcomes.append(put_one_off(plan, one_off, head, unsettled_paths(merge)))
        head = outcomes[-1].commit or head
    return merge, head, tuple(outcomes)


def patches_at(plan: Plan, head: str) -> tuple[PatchOutcome, ...]:
    """Whether any commit's tree holds each patch, pick and revert that it should. One that it lacks has failed."""
    outcomes = []
    if plan.policy.settings.patches:
        from ifubot.carry.patches.standing import series_at

        outcomes = series_at(plan, head)
    return (*outcomes, *one_offs_at(plan, head))
