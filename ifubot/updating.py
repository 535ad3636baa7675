"""Bring an existing IFU up to date, and keep what people did on it."""

from collections.abc import Callable, Mapping

from msgspec.structs import replace

from ifubot import pipeline
from ifubot.branch.carrying import carry
from ifubot.branch.gate import assess
from ifubot.branch.history import Branch, read_branch
from ifubot.branch.overlay import PERSON, paths_of
from ifubot.branch.rewinding import rewound
from ifubot.branch.state import State, asked_for, compare, read_state
from ifubot.errors import InputError, NeedsPersonError
from ifubot.git import Repository
from ifubot.model import Conflict, MergeResult, own_path
from ifubot.plan import Plan
from ifubot.review import Merged
from ifubot.trailers import quote, with_trailers


def update(plan: Plan, previous_head: str, progress: Callable[[str], None] = lambda step: None) -> MergeResult:
    """Redo by this plan the IFU that ends at `previous_head`, under its own name or a new one. Writes no ref.

    People's work goes into one commit on top of the new merge and patches, with the previous head as its second parent.
    """
    repo = plan.sides.repo
    previous = read_branch(repo, previous_head, plan.sides.fork)
    if previous.landed:
        return pipeline.integrate(plan, progress)
    plan = _with_earlier_options(plan, previous)
    if previous.only_bot:
        return pipeline.integrate(plan, progress)
    progress("Reading what people did on the branch")
    old = read_state(repo, previous, plan.policy, previous.rocm)
    progress("Merging and carrying their work over")
    new = pipeline.merge(plan)
    head = _carried_head(old, new)
    progress("Checking the result")
    return assess(compare(new, read_branch(repo, head, plan.sides.fork, plan.branch)))


def _with_earlier_options(plan: Plan, previous: Branch) -> Plan:
    """Earlier picks and reverts stay, unless the plan now asks for the opposite."""
    picks, reverts = asked_for(previous, "Pick"), asked_for(previous, "Revert")
    for commit in (*picks, *reverts):
        if not plan.sides.repo.find(commit):
            raise InputError(f"{previous.name} picks or reverts {commit}, which this clone lacks. Fetch it first.")
    return replace(
        plan,
        rocm=plan.rocm or previous.rocm,
        picks=tuple(dict.fromkeys((*(c for c in picks if c not in plan.reverts), *plan.picks))),
        reverts=tuple(dict.fromkeys((*(c for c in reverts if c not in plan.picks), *plan.reverts))),
    )


def _carried_head(old: State, new: Merged) -> str:
    repo, branch, sides = old.repo, old.branch, new.plan.sides
    # What the bot committed then tells people's work from its own better than a merge redone under today's policy.
    before = branch.bot_commits[-1].id if branch.bot_commits and branch.base == branch.fork else old.redone.head
    marked = {c.path for c in (*old.redone.merge.conflicts, *new.merge.conflicts)} | {*branch.recorded("Unsettled")}
    # Git names a file that it puts aside after a parent, so the name changes with the base.
    aside = {own_path(c.path): c.path for c in new.merge.conflicts if own_path(c.path) != c.path}
    names = {c.path: aside[own] for c in old.conflicts if (own := own_path(c.path)) != c.path and own in aside}
    after = _renamed(repo, branch.head, names)
    onto = rewound(new, old.redone.merge.conflicts, before, branch.head)
    tree, clashes = carry(repo, _renamed(repo, before, names), after, onto, marked)
    decided, stale = _decisions(old, new, names)
    overruled = [path for conflict in decided if conflict.decision for path in paths_of(conflict)]
    tree = repo.edit_tree(tree, {**dict.fromkeys(overruled), **repo.entries(after, overruled)})
    same_name = branch.recorded("Merge") in ([], [new.plan.branch])
    same_sides = (branch.base, branch.upstream) == (sides.fork, sides.upstream)
    if same_name and same_sides and repo.commit(branch.head).tree == tree:
        return branch.head
    # As a parent, a head with upstream commits that the new merge lacks would pass them off as merged.
    descends = repo.is_ancestor(branch.upstream, sides.upstream)
    if same_name and not descends:
        raise NeedsPersonError(
            f"{new.plan.branch} has people's work on a merge of upstream {branch.upstream[:12]}, which "
            f"{sides.upstream[:12]} does not contain. Give another --date with --supersede to carry it to a new branch."
        )
    start = branch.bot_commits[-1].id if branch.bot_commits else branch.base  # unlike `before`, in everyone's clone
    left_behind = old.records.uncarried | dict.fromkeys([*clashes, *stale], f"{start[:12]}..{branch.head[:12]}")
    message = _message(old, [c.path for c in decided if c.path not in left_behind], left_behind)
    return repo.commit_tree(tree, [new.head, branch.head] if descends else [new.head], message)


def _renamed(repo: Repository, commit: str, names: Mapping[str, str]) -> str:
    if not (held := repo.entries(commit, names)):
        return commit
    edits = {**dict.fromkeys(held), **{names[path]: entry for path, entry in held.items()}}
    return repo.commit_tree(repo.edit_tree(repo.commit(commit).tree, edits), [], "renamed")


def _decisions(old: State, new: Merged, names: Mapping[str, str]) -> tuple[list[Conflict], list[str]]:
    """Of the conflicts without markers that people decided: those that are still the same, and those that are not."""

    def sides(conflict: Conflict) -> object:
        return conflict.kind, conflict.fork, conflict.upstream

    by_people = [c for c in old.conflicts if c.decision and c.decision.resolver == PERSON]
    theirs = {names.get(c.path, c.path): sides(c) for c in by_people}
    again = [c for c in new.merge.conflicts if not c.parts and c.path in theirs]
    changed = [c for c in again if sides(c) != theirs[c.path]]
    stale = {path for conflict in changed for path in paths_of(conflict)}
    return [c for c in again if c.path not in stale], [conflict.path for conflict in changed]


def _message(old: State, decided: list[str], left_behind: dict[str, str]) -> str:
    paragraphs = [f"Carry people's work over from {old.branch.name}"]
    if left_behind:
        paragraphs.append("\n".join(["Not carried, so open again:", *(f"  {quote(path)}" for path in left_behind)]))
    trailers = [("Update", old.branch.head), *(("Resolve", path) for path in decided)]
    trailers += [("Uncarried", f"{span} {path}") for path, span in left_behind.items()]
    trailers += [("Waive", f"{key} {reason}") for key, reason in old.records.waivers.items()]
    return with_trailers("\n\n".join(paragraphs), trailers)
