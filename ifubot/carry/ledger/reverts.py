"""What the fork has reverted of upstream's, and what it keeps that upstream may have reverted."""

import re
from collections.abc import Collection
from itertools import takewhile

from ifubot.conflicts.sides import Sides
from ifubot.formats.landings import Landings, is_pick, mentioning, picked_from, pull_requests, reverted_ids
from ifubot.model import Commit
from ifubot.review import Merged

_QUOTED = re.compile(r'Revert "(.*)"')


def own_history(merged: Merged) -> list[Commit]:
    """The fork's commits and those on top of the merge, newest first."""
    sides, repo = merged.plan.sides, merged.plan.sides.repo
    if merged.head == merged.merge.commit:
        return sides.fork_commits
    span = (merged.head, f"^{sides.upstream}", f"^{sides.fork}")
    return repo.once(("branch", *span), lambda: repo.log("--topo-order", *span, changes=True)) + sides.fork_commits


def quoted_subject(revert: Commit) -> str | None:
    return found[1] if (found := _QUOTED.match(revert.subject)) else None


def reverts_in_force(merged: Merged) -> list[Commit]:
    """The fork's reverts that it has not undone, in files that still differ from upstream's."""
    history, sides = own_history(merged), merged.plan.sides
    differing = {change.path for change in sides.repo.changes(sides.upstream, merged.head)}
    reverts = [commit for commit in history if reverted_ids(commit) or quoted_subject(commit)]
    reverts = [commit for commit in reverts if any(change.path in differing for change in commit.changes)]
    undone = Landings(history).reverted if reverts else {}
    return [commit for commit in reverts if commit.id not in undone]


def reverted_upstream_commit(revert: Commit, own: Collection[str]) -> str | None:
    """`own` holds the first seven digits of each fork commit."""
    return next((target for target in reverted_ids(revert) if target[:7] not in own), None)


def earlier_landings(sides: Sides) -> list[Commit]:
    """From before the range, newest first: landings that the fork may keep though upstream reverted them, and reverts.

    Those are what the range reverts in the fork's files, and what the fork has picked since its last IFU.
    """
    repo, own = sides.repo, {commit.id for commit in sides.fork_commits}
    named = {
        target
        for commit in sides.upstream_commits
        if any(change.path in sides.fork_changes for change in commit.changes)
        for target in reverted_ids(commit)
    }
    since_ifu = takewhile(lambda commit: own.issuperset(commit.parents[1:]), sides.fork_commits)
    picks = [commit for commit in since_ifu if is_pick(commit) and not sides.landings.ties(commit)]
    sources = {source for commit in picks for source in picked_from(commit)}
    ids = list(repo.objects.sizes(name for name in sorted(named | sources) if not sides.landings.find(name)))
    landings = repo.log("--no-walk", *ids, changes=True) if ids else []
    landings = [commit for commit in landings if commit.id not in own and repo.is_ancestor(commit.id, sides.base)]
    if picks:
        search = mentioning((number for commit in picks for number in pull_requests(commit)), sources)
        landings += repo.log(*search, f"--max-age={min(pick.author.time for pick in picks)}", sides.base, changes=True)
    return sorted({commit.id: commit for commit in landings}.values(), key=lambda commit: -commit.committer.time)
