"""Git takes a reverted merge's range for merged, so no later merge brings those changes back."""

from ifubot.carry.ledger.reverts import own_history, quoted_subject, reverts_in_force
from ifubot.formats.landings import reverted_ids
from ifubot.model import Commit, Finding
from ifubot.review import Merged, Remarks


def review(merged: Merged) -> Remarks:
    sides, repo = merged.plan.sides, merged.plan.sides.repo
    merges = [commit for commit in own_history(merged) if len(commit.parents) == 2]
    for revert in reverts_in_force(merged) if merges else ():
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
    titles = [line.strip() for line in merge.message.split("\n")[:3]]
    return quoted_subject(revert) in titles and merge.committer.time <= revert.committer.time
