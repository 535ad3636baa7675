"""What the fork has reverted of upstream, be it single commits or whole IFUs, and what it picked that upstream has."""

import re
from collections.abc import Collection, Iterator, Sequence
from itertools import takewhile

from ifubot.conflicts.sides import Sides
from ifubot.formats.landings import Landings, is_pick, mentioning, picked_from, pull_requests, reverted_ids
from ifubot.model import Commit, Finding

_QUOTED = re.compile(r'Revert "(.*)"')


def reverts_in_force(history: Sequence[Commit], differing: Collection[str]) -> list[Commit]:
    """The fork's reverts that it has not undone, in files that still differ from upstream's."""
    reverts = [
        commit
        for commit in history
        if (reverted_ids(commit) or _QUOTED.match(commit.subject)) and any(c.path in differing for c in commit.changes)
    ]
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


def reverted_ifus(sides: Sides, history: Sequence[Commit], reverts: Sequence[Commit]) -> Iterator[Finding]:
    """Git takes a reverted merge's range for merged, so no later merge brings those changes back."""
    repo, merges = sides.repo, [commit for commit in history if len(commit.parents) == 2]
    for revert in reverts:
        merge = next((merge for merge in merges if _undoes(revert, merge)), None)
        if merge and repo.merge_bases(merge.id, sides.upstream) != repo.merge_bases(merge.parents[0], sides.upstream):
            message = (
                f"{revert.id[:12]} reverted the IFU {merge.id[:12]} ({merge.subject}). Git counts that range as "
                f"merged and will never bring it back. Run `git revert {revert.id[:12]}` on the fork, or waive this."
            )
            yield Finding(revert.changes[0].path, 0, "reverted-ifu", True, message)


def _undoes(revert: Commit, merge: Commit) -> bool:
    if ids := reverted_ids(revert):
        return merge.id.startswith(tuple(ids))
    # GitHub's Revert button names only the pull request's title, which its merge commit has as the body.
    quoted = _QUOTED.match(revert.subject)
    titles = [line.strip() for line in merge.message.split("\n")[:3]]
    return bool(quoted and quoted[1] in titles) and merge.committer.time <= revert.committer.time
