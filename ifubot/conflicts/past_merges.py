"""The fork's earlier merges of upstream, and the commits in which people may have finished each."""

from collections.abc import Sequence
from typing import NamedTuple

from ifubot.model import Commit

MERGES_RECALLED = 6
MOST_FIXES = 100  # commits after a merge in which its conflicts may have been settled


class PastMerge(NamedTuple):
    commit: Commit
    fork: str
    upstream: str


class Sequel(NamedTuple):
    """A merge and the commits on top of it, oldest first."""

    commits: list[Commit]
    is_branch: bool  # they are a branch of their own, whose end has the last word; else other work follows on


class ForkHistory:
    """Commits that only the fork has, given tip first, to be walked forwards."""

    def __init__(self, commits: Sequence[Commit]) -> None:
        self.merges = _upstream_merges(commits)  # newest first
        self._merge_ids = {merge.commit.id for merge in self.merges}
        trunk = {commit.id for commit in commits[:1]}
        for commit in commits:
            if commit.id in trunk:
                trunk.update(commit.parents[:1])
        trunk_last = sorted(commits, key=lambda commit: commit.id in trunk)
        self._children = {parent: commit for commit in trunk_last for parent in commit.parents[:1]}
        self._branch_ends = {parent for commit in commits for parent in commit.parents[1:]} - trunk

    def sequel(self, merge: Commit, most: int = MOST_FIXES) -> Sequel:
        """As far as the commit that landed, or the next merge of upstream."""
        line = [merge]
        while line[-1].id not in self._branch_ends and len(line) <= most:
            child = self._children.get(line[-1].id)
            if not child or child.id in self._merge_ids:
                break
            line.append(child)
        return Sequel(line, line[-1].id in self._branch_ends)


def _upstream_merges(commits: Sequence[Commit]) -> list[PastMerge]:
    own = {commit.id for commit in commits}
    found = [
        PastMerge(commit, fork, upstream)
        for commit in commits
        if len(commit.parents) == 2
        for fork, upstream in (commit.parents, commit.parents[::-1])
        if fork in own and upstream not in own
    ]
    return sorted(found, key=lambda merge: -merge.commit.committer.time)
