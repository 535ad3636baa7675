"""The flow of an IFU: merge, settle, patch, check. Writes objects, and no ref."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor

from ifubot.audits import ancestry, drift, guards, ledger, reverted_ifus, upstream
from ifubot.carry.across import merge_with_patches
from ifubot.checks import tree
from ifubot.model import Finding, MergeResult, Table
from ifubot.plan import Plan
from ifubot.review import Merged, Remarks

REVIEWS = (
    tree.review,
    ancestry.review,
    reverted_ifus.review,
    ledger.review,
    guards.review,
    drift.review,
    upstream.review,
)
BLOCKING_REVIEWS = (tree.review, reverted_ifus.review, guards.review, drift.review)  # the others give notes and tables


def integrate(
    plan: Plan, progress: Callable[[str], None] = lambda step: None, send: Callable[[str], None] = lambda head: None
) -> MergeResult:
    """`send` is given the head while that is checked: a first push takes as long, and no finding stops it."""
    progress("Merging and settling conflicts")
    merged = merge(plan)
    progress("Checking the result")
    with ThreadPoolExecutor() as pool:
        sending = pool.submit(send, merged.head)
        result = assess(merged)
        sending.result()
    return result


def merge(plan: Plan) -> Merged:
    """What ifubot alone makes of the two sides: the merge commit, with the patches on top."""
    with ThreadPoolExecutor() as pool:
        pool.submit(plan.sides.read_ahead)  # while git merges
        return Merged(plan, *merge_with_patches(plan))


def assess(merged: Merged, reviews: Iterable[Callable[[Merged], Remarks]] = REVIEWS) -> MergeResult:
    """Run every check and audit on a branch's head."""
    plan, sides = merged.plan, merged.plan.sides
    with ThreadPoolExecutor() as pool:  # they mostly wait for git and ruff
        fork_tip, upstream_tip = (pool.submit(sides.repo.commit, tip) for tip in (sides.fork, sides.upstream))
        remarks = [remark for found in pool.map(lambda review: list(review(merged)), reviews) for remark in found]
    unmarked = (e for c in merged.merge.conflicts if not c.parts for e in (c.base, c.fork, c.upstream) if e)
    return MergeResult(
        branch=plan.branch,
        target=plan.target,
        policy=plan.policy.name,
        fork=fork_tip.result(),
        upstream=upstream_tip.result(),
        base=sides.base,
        upstream_count=len(sides.upstream_commits),
        merge=merged.merge,
        head=merged.head,
        patches=merged.patches,
        findings=tuple(remark for remark in remarks if isinstance(remark, Finding)),
        tables=tuple(remark for remark in remarks if isinstance(remark, Table)),
        blobs=sides.repo.blobs(entry.oid for entry in unmarked if entry.is_file),
    )
