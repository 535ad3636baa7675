"""What one IFU changes in the ledger. Reads only the files and commits that the merged range can have affected."""

from collections.abc import Collection, Iterator, Mapping, Sequence

from ifubot.carry.ledger.footprints import Footprints, shrunken
from ifubot.carry.ledger.reverts import earlier_landings, own_history, reverted_upstream_commit, reverts_in_force
from ifubot.carry.ledger.states import Carriage, judge
from ifubot.carry.ledger.survival import surviving
from ifubot.carry.ledger.twins import Twins
from ifubot.conflicts.sides import Sides
from ifubot.formats.landings import Landings
from ifubot.git.patching import LineDiff, line_diffs
from ifubot.model import Change, Commit, Finding, Table
from ifubot.review import Merged, Remarks
from ifubot.unchecked import or_unchecked


def review(merged: Merged) -> Remarks:
    return or_unchecked("the fork's own commits", _changes(merged))


def _changes(merged: Merged) -> Remarks:
    sides, repo = merged.plan.sides, merged.plan.sides.repo
    if not sides.fork_commits:
        return
    before, after = list(sides.fork_changes.values()), repo.changes(sides.upstream, merged.head, renames=True)
    own = {commit.id[:7] for commit in own_history(merged)}
    targets = {c.id: target for c in reverts_in_force(merged) if (target := reverted_upstream_commit(c, own))}
    diffs = line_diffs(repo, sides.base, sides.fork, before) | line_diffs(repo, sides.upstream, merged.head, after)
    upstream = [*sides.upstream_commits, *(earlier := earlier_landings(sides))]
    twins = Twins(Footprints(repo), Landings(upstream) if earlier else sides.landings, upstream)
    carriages, had = _affected(sides, twins, before, after, diffs, targets)
    yield from _kept_landings(twins.landings, carriages)
    rows = [
        (c.commit.id, c.commit.subject, c.state, had[c.commit.id], c.surviving, c.upstream_id, c.evidence)
        for c in carriages
        if c.upstream or (c.state == "overwritten" and had[c.commit.id])
    ]
    columns = ("commit", "subject", "state", "lines_before", "lines_after", "upstream_commit", "evidence")
    yield Table("ledger", "Fork commits that this IFU changes", columns, rows)
    in_force = [
        (c.commit.id, c.commit.subject, targets[c.commit.id])
        for c in carriages
        if c.commit.id in targets and c.surviving
    ]
    yield Table("reverts", "Reverts still in force", ("commit", "subject", "upstream_commit"), in_force)
    sizes = [("before", *_size(before, diffs)), ("after", *_size(after, diffs))]
    yield Table("fork_diff", "The fork's diff against upstream", ("when", "files", "added", "removed"), sizes)


def _size(changes: Sequence[Change], diffs: Mapping[Change, LineDiff]) -> tuple[int, int, int]:
    texts = [diffs[change] for change in changes if change in diffs]
    return len(changes), sum(len(text.added) for text in texts), sum(len(text.removed) for text in texts)


def _affected(
    sides: Sides,
    twins: Twins,
    before: Sequence[Change],
    after: Sequence[Change],
    diffs: Mapping[Change, LineDiff],
    reverts: Collection[str],
) -> tuple[list[Carriage], dict[str, int]]:
    """The new state of each fork commit that may have one, and how many of its lines survived until now."""
    prints, landings = twins.prints, twins.landings
    was, now = prints.of_diff(before, diffs), prints.of_diff(after, diffs)
    shrunk = shrunken(was, now)
    undone = [commit for commit in twins.history if commit.id in landings.undone]
    undone_paths = {_paths(commit) for commit in undone}
    named = {
        commit.id
        for commit in sides.fork_commits
        if commit.changes and (commit.id in reverts or _paths(commit) in undone_paths or landings.ties(commit))
    }
    commits = [commit for commit in sides.fork_commits if commit.id in named or _paths(commit) & shrunk]
    prints.load(change for commit in commits for change in commit.changes)
    had, has = (surviving(commits, prints, standing) for standing in (was, now))
    halved = {commit for commit in had if 2 * has[commit].total() < had[commit].total()}
    commits = [commit for commit in commits if commit.id in named or commit.id in halved]
    carriages = judge(sides.fork_commits, commits, twins, has) if commits else []
    return carriages, {commit: lines.total() for commit, lines in had.items()}


def _paths(commit: Commit) -> frozenset[str]:
    return frozenset(change.path for change in commit.changes)


def _kept_landings(landings: Landings, carriages: Sequence[Carriage]) -> Iterator[Finding]:
    for carriage in carriages:
        if carriage.state == "reverted-upstream" and carriage.upstream and carriage.lines:
            commit, revert = carriage.commit, landings.reverted[carriage.upstream.id]
            message = (
                f"The fork keeps {commit.id[:12]} ({commit.subject}), which upstream landed as "
                f"{carriage.upstream.id[:12]} and reverted in {revert.id[:12]}. Revert it too, unless it is needed."
            )
            yield Finding(carriage.lines.most_common(1)[0][0], 0, "kept-reverted-landing", False, message)
