"""How the series stands in a given commit, whoever put it there."""

from collections.abc import Iterator
from typing import NamedTuple

from ifubot.carry.patches.applying import shows_in
from ifubot.carry.patches.fitting import Target, delta_of, fit, prefetch_files, read_files, write_files
from ifubot.carry.patches.lifting import Lifted, is_current, lift, patch_commits, undo_commit
from ifubot.carry.patches.placing import MismatchError
from ifubot.carry.patches.series import Carried, fork_series
from ifubot.conflicts.sides import Sides
from ifubot.git import Repository
from ifubot.model import Commit, PatchOutcome
from ifubot.plan import Plan
from ifubot.policy import Policy
from ifubot.text.markers import MARKER
from ifubot.trailers import read_trailers


def failure(carried: Carried, error: MismatchError, preface: str = "") -> PatchOutcome:
    remedy = " If it is for a submodule or another tree, give it a `target`." * (error.status == "target-missing")
    detail = f"{preface}{error}{remedy}"
    return PatchOutcome(carried.name, error.status, detail, None, tuple(carried.patch.paths), error.hunk)


def shows_at(plan: Plan, carried: Carried, head: str, any_part: bool = False) -> bool:
    """Whether the head differs from upstream by the patch's lines, in whatever context."""
    try:
        target = Target.of_patch(plan.sides.repo, head, carried.patch)
        upstream = read_files(plan.sides.repo, plan.sides.upstream, list(target.actual(target.files)))
    except MismatchError:
        return False
    if not any_part and any(file and MARKER.search(file.content) for file in target.files.values()):
        return False  # its lines may be one side of a conflict
    return (any if any_part else all)(
        shows_in(diff, target.files[diff.path], upstream[target.renamed.get(diff.path, diff.path)])
        for diff in carried.patch.diffs
    )


def series_at(plan: Plan, head: str) -> list[PatchOutcome]:
    """A patch that is due and not in the tree has failed, and so has one that is not due and still there."""
    sides, repo = plan.sides, plan.sides.repo
    series, outcomes = fork_series(repo, plan.policy, sides.upstream, plan.rocm)
    prefetch_files(repo, (carried.patch for carried in series), head, sides.fork, sides.base, sides.upstream)
    dropped = [carried for carried in series if carried.name in outcomes]
    own, earlier = patch_commits(repo, sides.upstream, head), patch_commits(repo, sides.base, sides.fork)
    for carried in reversed([carried for carried in series if carried.name not in outcomes]):
        name, commit = carried.name, own.get(carried.name)
        if lack := _lack(plan, carried, head, commit or earlier.get(name)):
            outcomes[name] = failure(carried, lack)
        elif not commit:
            outcomes[name] = PatchOutcome(name, "already-present", "The tree has it.", None, tuple(carried.patch.paths))
        else:
            three_way = "applied-3way" in read_trailers(commit.message, "Patch-Status")
            paths = tuple(change.path for change in commit.changes)
            outcomes[name] = PatchOutcome(name, "applied-3way" if three_way else "applied", "", commit.id, paths)
            if len(series) > 1 and (undone := undo_commit(repo, head, commit)):  # it may hide an earlier one's lines
                head = repo.commit_tree(write_files(repo, head, undone), [head], "Lift a patch")
    for carried in dropped:
        if shows_at(plan, carried, head):
            lingers = MismatchError(f"{outcomes[carried.name].detail} It is still in the tree; take it out by hand.")
            outcomes[carried.name] = failure(carried, lingers)
    return [outcomes[carried.name] for carried in series]


def _lack(plan: Plan, carried: Carried, head: str, commit: Commit | None) -> MismatchError | None:
    sides = plan.sides
    try:
        known = delta_of(sides.repo, commit) if commit and is_current(commit, carried) else None
        if fit(sides.repo, carried.patch, head, known, (sides.fork, sides.base)).edits:
            return MismatchError("It is missing from the tree. Put it in with `ifubot patches apply --root .`.")
    except MismatchError as error:
        return None if shows_at(plan, carried, head) else error
    return None


class Laid(NamedTuple):
    carried: Carried
    outcome: PatchOutcome
    before: str  # the commit that it was laid on
    held: bool  # it had to be lifted first

    @property
    def state(self) -> str:
        if self.held and self.outcome.commit:
            return "already-present"
        return self.outcome.status.replace("applied", "applies")


def lay_series(repo: Repository, policy: Policy, commit: str, base: str | None, rocm: str | None) -> Iterator[Laid]:
    """Lift the series from a commit that last merged upstream at `base`, and lay it again, all in memory."""
    series, dropped = fork_series(repo, policy, base, rocm)
    lifted = lift(Sides(repo, commit, base), series, ()) if base else Lifted(commit)
    head = lifted.start
    for carried in series:
        before, name = head, carried.name
        try:
            if not (outcome := dropped.get(name)):
                found = fit(repo, carried.patch, head, lifted.known.get(name))
                if found.edits:
                    head = repo.commit_tree(write_files(repo, head, found.edits), [head], carried.message)
                outcome = PatchOutcome(name, found.status, commit=head if found.edits else None)
        except MismatchError as error:
            outcome = failure(carried, lifted.stuck.get(name, error))
        yield Laid(carried, outcome, before, name in lifted.paths)
