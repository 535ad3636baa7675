"""The life cycle of the series in one merge: lift, merge, put back."""

from collections.abc import Sequence

from msgspec.structs import replace

from ifubot.carry.one_offs import unsettled_paths
from ifubot.carry.patches.fitting import fit, write_files
from ifubot.carry.patches.lifting import Lifted, lift
from ifubot.carry.patches.placing import MismatchError
from ifubot.carry.patches.series import Carried, fork_series
from ifubot.carry.patches.standing import failure, shows_at
from ifubot.merging import merge_sides
from ifubot.model import Merge, PatchOutcome
from ifubot.plan import Plan
from ifubot.trailers import with_trailers

_UNLIFTED = "Its files were merged with the patch in them."


def merge_with_series(plan: Plan) -> tuple[Merge, str, list[PatchOutcome]]:
    series, dropped = fork_series(plan.sides.repo, plan.policy, plan.sides.upstream, plan.rocm)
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
            outcomes.append(_dropped(plan, dropped[name], carried, lifted, merge.commit))
        elif stuck:
            step = "lifted" if name in lifted.stuck else "put back"
            outcomes.append(_unlifted(plan, carried, head, unsettled, stuck, step))
        else:
            try:
                outcomes.append(_put(plan, carried, head, lifted, unsettled))
                head = outcomes[-1].commit or head
            except MismatchError as error:
                outcomes.append(failure(carried, error))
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


def _dropped(plan: Plan, outcome: PatchOutcome, carried: Carried, lifted: Lifted, head: str) -> PatchOutcome:
    if carried.name in lifted.paths:
        return replace(outcome, detail=f"{outcome.detail} This merge takes it out.")
    if (stuck := lifted.stuck.get(carried.name)) and shows_at(plan, carried, head, any_part=True):
        preface = f"{outcome.detail} It could not be lifted, so take it out by hand. {_UNLIFTED} "
        return failure(carried, stuck, preface)
    return outcome


def _unlifted(
    plan: Plan, carried: Carried, head: str, unsettled: set[str], why: MismatchError, step: str
) -> PatchOutcome:
    """A patch that went through the merge as ordinary lines of the fork. It is fine if it came out whole."""
    preface = f"It could not be {step}. {_UNLIFTED} "
    try:
        whole = not fit(plan.sides.repo, carried.patch, head, unsettled=unsettled).edits
    except MismatchError:
        whole = shows_at(plan, carried, head)
    if whole:
        return PatchOutcome(carried.name, "already-present", f"{preface}{why}", paths=tuple(carried.patch.paths))
    return failure(carried, why, preface)
