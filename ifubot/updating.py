"""Bring an existing IFU up to date, and keep what people did on it."""

from collections.abc import Callable

from ifubot.branch.history import read_branch
from ifubot.errors import NeedsPersonError
from ifubot.merging import Plan
from ifubot.model import MergeResult
from ifubot.pipeline import integrate


def update(plan: Plan, previous_head: str, progress: Callable[[str], None] = lambda step: None) -> MergeResult:
    """Redo the IFU that ends at `previous_head` by this plan. Writes objects, and no ref."""
    if not read_branch(plan.sides.repo, previous_head, plan.sides.fork).only_bot:
        raise NeedsPersonError(f"{plan.branch} has people's commits, so it was left as it is.")
    return integrate(plan, progress)
