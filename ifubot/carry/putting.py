"""The life cycle of the series in one merge: lift, merge, put back."""

from collections.abc import Sequence
from dataclasses import replace

from ifubot.carry.applying import shows_in
from ifubot.carry.hunks import MismatchError
from ifubot.carry.lifting import Lifted, is_current, lift, patch_commits, undo_commit
from ifubot.carry.one_offs import unsettled_paths
from ifubot.carry.series import Carried, load_series, not_due
from ifubot.carry.trees import Target, delta_of, fit, read_files, write_files
from ifubot.conflicts.sides import Sides
from ifubot.git import Repository
from ifubot.merging import Plan, merge_sides
from ifubot.model import Merge, PatchOutcome
from ifubot.policy import Policy
from ifubot.trailers import read_trailers, with_trailers

_UNLIFTED = "Its files were merged with the patch in them."


def _series(plan: Plan) -> tuple[list[Carried], dict[str, PatchOutcome]]:
    series = [carried for carried in load_series(plan.policy) if carried.entry.target == "fork"]
    return series, not_due(plan.sides.repo, series, plan.sides.upstream, plan.rocm)


def merge_with_series(plan: Plan) -> tuple[Merge, str, list[PatchOutcome]]:
    series, dropped = _series(plan)
    left_in: dict[str, MismatchError] = {}
    while True:  # each round leaves at least one more patch unlifted
        lifted = lift(plan.sides, series, left_in)
        merge = merge_sides(plan, lifted.start)
        head, outcomes, failures = _put_back(plan, merge, series, dropped, lifted, left_in)
        if not failures:
            return merge, head, outcomes
        left_in |= failures


def _put_back(
    plan: Plan,
    merge: Merge,
    series: Sequence[Carried],
    dropped: dict[str, PatchOutcome],
    lifted: Lifted,
    left_in: dict[str, MismatchError],
) -> tuple[str, list[PatchOutcome], dict[str, MismatchError]]:
    unsettled = unsettled_paths(merge)
    head, outcomes, failures = merge.commit, [], {}
    for carried in series:
        name = carried.name
        stuck = lifted.stuck.get(name) or left_in.get(name)
        if name in dropped:
            outcomes.append(_dropped(plan, dropped[name], carried, lifted, head))
        elif stuck:
            outcomes.append(
                _unlifted(plan, carried, head, unsettled, stuck, "lifted" if name in lifted.stuck else "put back")
            )
        else:
            try:
                outcomes.append(_put(plan, carried, head, lifted, unsettled))
                head = outcomes[-1].commit or head
            except MismatchError as error:
                outcomes.append(_failure(carried, error))
                if name in lifted.paths:
                    failures[name] = error
    outcomes = [replace(o, paths=tuple(dict.fromkeys((*o.paths, *lifted.paths.get(o.name, ()))))) for o in outcomes]
    return head, outcomes, failures


def _put(plan: Plan, carried: Carried, head: str, lifted: Lifted, unsettled: set[str]) -> PatchOutcome:
    repo, patch = plan.sides.repo, carried.patch
    found = fit(repo, patch, head, lifted.known.get(carried.name), (lifted.start, plan.sides.base), unsettled)
    if not found.edits:
        return PatchOutcome(carried.name, found.status, "The merged tree has it already.", paths=tuple(patch.paths))
    notes = [f"Followed {old} to {new}." for old, new in found.renamed.items()]
    if carried.entry.when.rocm and not plan.rocm:
        notes.append(f"It is for ROCm {carried.entry.when.rocm}; give --rocm or rocm.target to have that checked.")
    trailers = [("Patch", carried.name), ("Patch-Digest", patch.digest), ("Patch-Status", found.status)]
    tree = write_files(repo, head, found.edits)
    commit = repo.commit_tree(tree, [head], with_trailers(carried.message, trailers), patch.author)
    return PatchOutcome(carried.name, found.status, " ".join(notes), commit, tuple(found.edits))


def _failure(carried: Carried, error: MismatchError, preface: str = "") -> PatchOutcome:
    remedy = " If it is for a submodule or another tree, give it a `target`." * (error.status == "target-missing")
    detail = f"{preface}{error}{remedy}"
    return PatchOutcome(carried.name, error.status, detail, None, tuple(carried.patch.paths), error.hunk)


def _dropped(plan: Plan, outcome: PatchOutcome, carried: Carried, lifted: Lifted, head: str) -> PatchOutcome:
    if carried.name in lifted.paths:
        return replace(outcome, detail=f"{outcome.detail} This merge takes it out.")
    if (stuck := lifted.stuck.get(carried.name)) and _shows(plan, carried, head, any_part=True):
        preface = f"{outcome.detail} It could not be lifted, so take it out by hand. {_UNLIFTED} "
        return _failure(carried, stuck, preface)
    return outcome


def _unlifted(
    plan: Plan, carried: Carried, head: str, unsettled: set[str], why: MismatchError, step: str
) -> PatchOutcome:
    """A patch that went through the merge as ordinary lines of the fork. It is fine if it came out whole."""
    preface = f"It could not be {step}. {_UNLIFTED} "
    try:
        whole = not fit(plan.sides.repo, carried.patch, head, unsettled=unsettled).edits
    except MismatchError as error:
        whole = "still in conflict" not in str(error) and _shows(plan, carried, head)
    if whole:
        return PatchOutcome(carried.name, "already-present", f"{preface}{why}", paths=tuple(carried.patch.paths))
    return _failure(carried, why, preface)


def _shows(plan: Plan, carried: Carried, head: str, any_part: bool = False) -> bool:
    """Whether the head differs from upstream by the patch's lines, in whatever context."""
    try:
        target = Target.of_patch(plan.sides.repo, head, carried.patch)
        upstream = read_files(plan.sides.repo, plan.sides.upstream, list(target.actual(target.files)))
    except MismatchError:
        return False
    return (any if any_part else all)(
        shows_in(diff, target.files[diff.path], upstream[target.renamed.get(diff.path, diff.path)])
        for diff in carried.patch.diffs
    )


def series_on(
    repo: Repository, policy: Policy, commit: str, rocm: str | None = None, upstream: str | None = None
) -> list[PatchOutcome]:
    """What applying each of the fork's patches in turn to a commit would come to."""
    series = [carried for carried in load_series(policy) if carried.entry.target == "fork"]
    dropped, outcomes = not_due(repo, series, upstream, rocm or policy.settings.rocm.target), []
    lifted = lift(Sides(repo, commit, upstream), series, ()) if upstream else Lifted(commit)
    head = lifted.start
    for carried in series:
        try:
            found = None if carried.name in dropped else fit(repo, carried.patch, head, lifted.known.get(carried.name))
        except MismatchError as error:
            outcomes.append(_failure(carried, error))
            continue
        if found and found.edits:
            head = repo.commit_tree(write_files(repo, head, found.edits), [head], carried.message)
        status = "already-present" if carried.name in lifted.paths or not found else found.status
        outcomes.append(PatchOutcome(carried.name, status) if found else dropped[carried.name])
    return outcomes


def series_at(plan: Plan, head: str) -> list[PatchOutcome]:
    """Judge the series by what a commit's tree holds, whoever put it there."""
    sides, repo = plan.sides, plan.sides.repo
    series, dropped = _series(plan)
    own, earlier = patch_commits(repo, sides.upstream, head), patch_commits(repo, sides.base, sides.fork)
    outcomes: list[PatchOutcome] = []
    for carried in reversed(series):  # a later patch may rewrite an earlier one's lines, so peel them off
        name, paths = carried.name, tuple(carried.patch.paths)
        if name in dropped:
            lingers = _shows(plan, carried, head) and name in earlier
            left = MismatchError(f"{dropped[name].detail} It is still in the tree; take it out by hand.")
            outcomes.append(_failure(carried, left) if lingers else dropped[name])
            continue
        commit = own.get(name) or earlier.get(name)
        try:
            known = delta_of(repo, commit) if commit and is_current(commit, carried) else None
            if fit(repo, carried.patch, head, known, (sides.fork, sides.base)).edits:
                raise MismatchError("It is missing from the tree. Apply it with `ifubot patches apply --root .`.")
        except MismatchError as error:
            if not _shows(plan, carried, head):
                outcomes.append(_failure(carried, error))
                continue
        if name in own:
            three_way = "applied-3way" in read_trailers(own[name].message, "Patch-Status")
            changed = tuple(change.path for change in own[name].changes)
            outcomes.append(PatchOutcome(name, "applied-3way" if three_way else "applied", "", own[name].id, changed))
            if undone := undo_commit(repo, head, own[name]):
                head = repo.commit_tree(write_files(repo, head, undone), [head], "Lift a patch")
        else:
            outcomes.append(PatchOutcome(name, "already-present", "The merged tree has it already.", paths=paths))
    return outcomes[::-1]
