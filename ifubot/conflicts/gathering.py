"""Read from git what the resolvers need to know."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from ifubot.conflicts.case import Case, Revision
from ifubot.conflicts.memory import recall
from ifubot.conflicts.old_paths import moves_freely
from ifubot.conflicts.precedents import precedents
from ifubot.conflicts.sides import Sides
from ifubot.conflicts.submodules import descendant
from ifubot.limits import MAX_FILE_VERSIONS, MAX_HISTORY_BYTES
from ifubot.model import SIDES, Change, Commit, Conflict, Entry, Side
from ifubot.policy import Policy

_Steps = dict[Side, list[tuple[Commit, Change]]]


def gather_cases(sides: Sides, policy: Policy, conflicts: Sequence[Conflict], branch: str = "") -> Iterator[Case]:
    """One at a time, since a case holds every version of its file."""
    if not conflicts:
        return
    steps = _steps(sides, conflicts)
    earlier = precedents(sides, [conflict.path for conflict in conflicts])
    memory = recall(sides, conflicts, branch)
    past = (change for by_side in steps.values() for found in by_side.values() for _, change in found)
    sides.repo.prefetch(e.oid for change in past for e in (change.old, change.new) if e and e.is_file)
    for conflict in conflicts:
        path, entries = conflict.path, (conflict.base, conflict.fork, conflict.upstream)
        blobs = sides.repo.contents(entries)
        base, fork, upstream = (blobs.get(entry, b"") for entry in entries)
        newer = None
        if conflict.kind == "submodule" and conflict.fork and conflict.upstream:
            newer = descendant(sides, policy, path, conflict.fork.oid, conflict.upstream.oid)
        yield Case(
            conflict,
            policy.rule(path, conflict.kind),
            base,
            fork,
            upstream,
            history={side: tuple(_revisions(sides, side, steps[path][side], dict(blobs))) for side in SIDES},
            precedents=earlier[path],
            memory=memory[path],
            descendant=newer,
            rocm=policy.settings.rocm,
            moves_freely=moves_freely(sides, conflict),
        )


def _revisions(
    sides: Sides, side: Side, steps: list[tuple[Commit, Change]], blobs: dict[Entry | None, bytes]
) -> Iterator[Revision]:
    """Newest first, as far back as can be read: a version taken for empty would pass for a deletion."""
    landings = sides.landings
    for commit, change in steps:
        unread = {entry for entry in (change.old, change.new) if entry and entry.is_file and entry not in blobs}
        blobs |= sides.repo.contents(unread)
        if not unread.issubset(blobs) or sum(map(len, blobs.values())) > MAX_HISTORY_BYTES:
            return
        before, after = blobs.get(change.old, b""), blobs.get(change.new, b"")
        if side == "upstream":
            yield Revision(commit, before, after, undone=commit.id in landings.undone)
        else:
            ties = tuple(tie for tie in landings.ties(commit) if tie.commit.id not in landings.undone)
            yield Revision(commit, before, after, ties=ties)


def _steps(sides: Sides, conflicts: Sequence[Conflict]) -> dict[str, _Steps]:
    """Each side's commits to each conflicted file, under its present name and the one it had in the base."""
    owners: dict[str, set[str]] = defaultdict(set)
    for conflict in conflicts:
        owners[conflict.path].add(conflict.path)
    if sides.repo.entries(sides.base, owners).keys() != owners.keys():
        for change in (*sides.fork_changes.values(), *sides.upstream_changes.values()):
            if change.path in owners.get(change.path, ()):
                owners[change.old_path].add(change.path)
    steps: dict[str, _Steps] = {conflict.path: {side: [] for side in SIDES} for conflict in conflicts}
    for side, commits in zip(SIDES, (sides.fork_commits, sides.upstream_commits), strict=True):
        for commit in commits:
            touched: dict[str, Change] = {}
            for change in commit.changes:
                for path in owners.get(change.path, ()):
                    other = touched.get(path, change)  # a rename shows as a deletion and an addition
                    touched[path] = Change(path, change.old or other.old, change.new or other.new, path)
            for path, change in touched.items():
                if len(steps[path][side]) < MAX_FILE_VERSIONS:
                    steps[path][side].append((commit, change))
    return steps
