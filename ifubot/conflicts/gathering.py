"""Read from git what the resolvers need to know."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from ifubot.conflicts.case import Case, Revision
from ifubot.conflicts.memory import recall
from ifubot.conflicts.precedents import precedents
from ifubot.conflicts.sides import Sides
from ifubot.conflicts.submodules import descendant
from ifubot.limits import MAX_FILE_VERSIONS
from ifubot.model import SIDES, Change, Commit, Conflict, Entry, Side
from ifubot.policy import Policy

_Steps = dict[Side, list[tuple[Commit, Change]]]


def gather_cases(sides: Sides, policy: Policy, conflicts: Sequence[Conflict]) -> Iterator[Case]:
    """One at a time, since a case holds every version of its file."""
    if not conflicts:
        return
    steps = _steps(sides, conflicts)
    earlier = precedents(sides, [conflict.path for conflict in conflicts])
    memory = recall(sides, conflicts)
    sides.repo.prefetch(oid for conflict in conflicts for oid in _blobs_of(conflict, steps[conflict.path]))
    for conflict in conflicts:
        blobs = sides.repo.blobs(_blobs_of(conflict, steps[conflict.path]))

        def text(entry: Entry | None, blobs: dict[str, bytes] = blobs) -> bytes:
            return blobs.get(entry.oid, b"") if entry else b""

        history = {
            side: tuple(_revision(sides, side, commit, text(change.old), text(change.new)) for commit, change in found)
            for side, found in steps[conflict.path].items()
        }
        newer = None
        if conflict.kind == "submodule" and conflict.fork and conflict.upstream:
            newer = descendant(sides, policy, conflict.path, conflict.fork.oid, conflict.upstream.oid)
        versions = (text(conflict.base), text(conflict.fork), text(conflict.upstream))
        rule = policy.rule(conflict.path, conflict.kind)
        yield Case(
            conflict,
            rule,
            *versions,
            history,
            earlier[conflict.path],
            memory[conflict.path],
            newer,
            policy.settings.rocm,
        )


def _revision(sides: Sides, side: Side, commit: Commit, before: bytes, after: bytes) -> Revision:
    landings = sides.landings
    if side == "upstream":
        return Revision(commit, before, after, undone=commit.id in landings.undone)
    ties = tuple(tie for tie in landings.ties(commit) if tie.commit.id not in landings.undone)
    return Revision(commit, before, after, ties=ties)


def _blobs_of(conflict: Conflict, steps: _Steps) -> Iterable[str]:
    past = (entry for found in steps.values() for _, change in found for entry in (change.old, change.new))
    entries = (conflict.base, conflict.fork, conflict.upstream, *past)
    return (entry.oid for entry in entries if entry and entry.is_file)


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
