"""What people did in the fork's earlier merges, read from history alone."""

from collections.abc import Sequence

from ifubot.conflicts.case import Precedent
from ifubot.conflicts.sides import Sides
from ifubot.model import Commit

_MERGES_RECALLED = 6


def upstream_merges(commits: Sequence[Commit]) -> list[tuple[Commit, str, str]]:
    """Among fork-only commits, the merges that brought upstream in, with their fork and upstream parents."""
    own = {commit.id for commit in commits}
    return [
        (commit, fork, upstream)
        for commit in commits
        if len(commit.parents) == 2
        for fork, upstream in (commit.parents, commit.parents[::-1])
        if fork in own and upstream not in own
    ]


def precedents(sides: Sides, paths: Sequence[str]) -> dict[str, tuple[Precedent, ...]]:
    merges = upstream_merges(sides.fork_commits)
    merges = sorted(merges, key=lambda merge: -merge[0].committer.time)[:_MERGES_RECALLED]
    found: dict[str, list[Precedent]] = {path: [] for path in paths}
    for commit, fork, upstream in merges:
        result, forks, upstreams = (sides.repo.entries(tree, paths) for tree in (commit.id, fork, upstream))
        for path in paths:
            entry = result.get(path)
            if forks.get(path) != upstreams.get(path):
                took = "fork" if entry == forks.get(path) else "upstream" if entry == upstreams.get(path) else None
                found[path].append(Precedent(commit, took or "neither", entry is None))  # type: ignore[arg-type]
    return {path: tuple(items) for path, items in found.items()}
