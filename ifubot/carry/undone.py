"""What the fork has reverted of upstream: single commits, and whole IFUs."""

import re
from collections.abc import Collection, Iterator, Sequence

from ifubot.conflicts.sides import Sides
from ifubot.formats.landings import Landings, reverted_ids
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
