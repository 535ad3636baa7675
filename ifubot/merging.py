"""Make the merge commit: merge in memory, settle conflicts, hold back kept paths."""

from collections.abc import Callable, Sequence
from pathlib import PurePosixPath

from ifubot.conflicts.gathering import gather_cases
from ifubot.conflicts.reading import read_conflicts
from ifubot.conflicts.sides import Sides
from ifubot.git.merge_tree import merge_tree
from ifubot.model import Change, Conflict, Edits, Entry, File, Hunk, Merge, Proposal, own_path
from ifubot.plan import Plan
from ifubot.resolvers.engine import settle
from ifubot.text import markers
from ifubot.trailers import quote, with_trailers


def merge_sides(plan: Plan, start: str) -> Merge:
    """Merge upstream into `start`: the fork's tip, or a child of it with patches lifted. The tip is the parent."""
    sides, repo = plan.sides, plan.sides.repo
    raw = merge_tree(repo, start, sides.upstream, *sides.bases)
    found = read_conflicts(repo, raw, {"fork": start, "upstream": sides.upstream})
    found = [conflict for conflict in found if plan.only is None or conflict.path in plan.only or not conflict.parts]
    conflicts = settle(gather_cases(sides, plan.policy, found, plan.branch), plan.policy)
    withheld = _withheld(plan, start, raw.tree, conflicts)
    kept = {change.path: change.old for change in withheld}
    decided, suggested = ({**_edits(conflicts, accept), **kept} for accept in (False, True))
    tree = repo.edit_tree(raw.tree, decided)
    suggested_tree = tree if suggested == decided else repo.edit_tree(raw.tree, suggested)
    commit = repo.commit_tree(tree, [sides.fork, sides.upstream], _message(plan, conflicts, len(withheld)))
    return Merge(commit, tree, suggested_tree, tuple(conflicts), _as_upstream_has(sides, withheld))


def _withheld(plan: Plan, start: str, tree: str, conflicts: Sequence[Conflict]) -> dict[Change, str]:
    """The changes to kept paths, and those that would lose a file once these are undone."""
    changes = {change.path: change for change in plan.sides.repo.changes(start, tree)}
    for conflict in conflicts:
        if (path := own_path(conflict.path)) != conflict.path:
            changes.pop(conflict.path)  # the decision removes what git put aside
        if conflict.upstream != conflict.fork and (conflict.merged == conflict.fork or path != conflict.path):
            changes.setdefault(path, Change(path, conflict.fork, conflict.upstream, path))  # git left the fork's there
    withheld = {change: keep.reason for path, change in changes.items() if (keep := plan.policy.kept(path))}
    for change in [change for change in withheld if not change.new]:
        for folder in map(str, PurePosixPath(change.path).parents):
            if folder in changes:
                withheld.setdefault(changes[folder], f"It would replace the directory of the kept {change.path}.")
    if added := {change.path for change in withheld if not change.old}:
        for move in plan.sides.upstream_changes.values():
            if move.path in added and (old := changes.get(move.old_path)) and not old.new:
                withheld.setdefault(old, f"Upstream moved it to {move.path}, which is kept.")
    return withheld


def _as_upstream_has(sides: Sides, withheld: dict[Change, str]) -> dict[Change, str]:
    """Git's result may hold markers, so show what upstream has instead."""
    upstream = sides.repo.entries(sides.upstream, [change.path for change in withheld])
    return {Change(c.path, c.old, upstream.get(c.path), c.path): reason for c, reason in withheld.items()}


def whole_file_edits(conflict: Conflict, proposal: Proposal) -> Edits:
    if proposal.side:
        return conflict.outcomes[proposal.side]
    return {conflict.path: File(proposal.text, conflict.merged.mode if conflict.merged else "100644")}


def hunk_edits(conflict: Conflict, choose: Callable[[Hunk], bytes | None]) -> Edits:
    if not (conflict.parts and conflict.merged):
        return {}
    return {conflict.path: File(markers.render(conflict.parts, choose), conflict.merged.mode)}


def _edits(conflicts: Sequence[Conflict], accept: bool) -> Edits:
    edits: dict[str, Entry | File | None] = {path: edit for c in conflicts for path, edit in c.leftover.items()}
    for conflict in conflicts:
        if whole := conflict.decision or (accept and next(iter(conflict.suggestions), None)):
            edits |= whole_file_edits(conflict, whole)
        else:
            edits |= hunk_edits(conflict, markers.as_suggested if accept else markers.as_decided)
    return edits


def _message(plan: Plan, conflicts: Sequence[Conflict], withheld: int) -> str:
    paragraphs = [f"Merge upstream {plan.sides.upstream[:12]} into {plan.target}"]
    if conflicts:
        paragraphs.append("\n".join(["Conflicts:", *(f"  {_account(conflict)}" for conflict in conflicts)]))
    if withheld:
        paragraphs.append(f"Upstream changes withheld from kept paths: {withheld}.")
    trailers = [("Merge", plan.branch), ("Policy", plan.policy.name), *([("Rocm", plan.rocm)] if plan.rocm else [])]
    trailers += [*(("Pick", commit) for commit in plan.picks), *(("Revert", commit) for commit in plan.reverts)]
    trailers += [("Unsettled", conflict.path) for conflict in conflicts if conflict.status != "resolved"]
    return with_trailers("\n\n".join(paragraphs), trailers)


def _account(conflict: Conflict) -> str:
    decisions = [conflict.decision] if conflict.decision else [h.decision for h in conflict.hunks if h.decision]
    how = [f"by {', '.join(dict.fromkeys(decision.resolver for decision in decisions))}"] if decisions else []
    if conflict.status != "resolved" and conflict.hunks:
        how.append(f"{len(conflict.hunks) - len(decisions)} of {len(conflict.hunks)} hunks left")
    rule = f", rule {quote(conflict.rule)}" if conflict.rule else ""
    # Suggestions may come from other branches, which are no input of this commit.
    status = "resolved" if conflict.status == "resolved" else "unsettled"
    return f"{status:9} {quote(conflict.path)} ({'; '.join([conflict.kind + rule, *how])})"
