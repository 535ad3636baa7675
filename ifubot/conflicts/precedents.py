"""What the fork's earlier upstream merges did with a path."""

from collections.abc import Sequence
from typing import NamedTuple

from ifubot.conflicts.case import Precedent
from ifubot.conflicts.sides import Sides
from ifubot.git import BOT
from ifubot.model import Commit, Entry, Side

_MERGES_RECALLED = 6
MOST_FIXES = 100  # commits after a merge in which its conflicts may have been settled


class PastMerge(NamedTuple):
    commit: Commit
    fork: str
    upstream: str


def upstream_merges(commits: Sequence[Commit]) -> list[PastMerge]:
    """Among fork-only commits, the merges that brought upstream in, newest first."""
    own = {commit.id for commit in commits}
    found = [
        PastMerge(commit, fork, upstream)
        for commit in commits
        if len(commit.parents) == 2
        for fork, upstream in (commit.parents, commit.parents[::-1])
        if fork in own and upstream not in own
    ]
    return sorted(found, key=lambda merge: -merge.commit.committer.time)


def recent_merges(sides: Sides) -> list[PastMerge]:
    return upstream_merges(sides.fork_commits)[:_MERGES_RECALLED]


def follow_ups(sides: Sides, merge: Commit) -> tuple[list[Commit], bool]:
    """A merge and the commits on top of it, oldest first; and whether they end where an IFU branch landed."""
    children = {commit.parents[0]: commit for commit in sides.fork_commits if len(commit.parents) == 1}
    merged_in = {parent for commit in sides.fork_commits for parent in commit.parents[1:]}
    line = [merge]
    while line[-1].id in children and line[-1].id not in merged_in and len(line) < MOST_FIXES:
        line.append(children[line[-1].id])
    return line, line[-1].id in merged_in


def precedents(sides: Sides, paths: Sequence[str]) -> dict[str, list[Precedent]]:
    found: dict[str, list[Precedent]] = {path: [] for path in paths}
    for merge in recent_merges(sides):
        # The bot's merge leaves what it could not settle to the commits after it.
        settled = follow_ups(sides, merge.commit)[0][-1] if merge.commit.committer.email == BOT.email else merge.commit
        trees = [sides.repo.entries(tree, paths) for tree in (settled.id, merge.fork, merge.upstream)]
        for path in paths:
            result, fork, upstream = (entries.get(path) for entries in trees)
            if fork != upstream:
                sides_by_object: dict[Entry | None, Side] = {fork: "fork", upstream: "upstream"}
                found[path].append(Precedent(merge.commit, sides_by_object.get(result), result is None))
    return found
