"""Redo past merges. Writes objects, and no ref."""

from collections.abc import Callable, Iterator, Sequence

from msgspec import Struct
from msgspec.structs import replace

from ifubot.conflicts.gathering import gather_cases
from ifubot.conflicts.reading import read_conflicts
from ifubot.conflicts.sides import Sides
from ifubot.git import Repository
from ifubot.git.merge_tree import merge_tree
from ifubot.model import Conflict
from ifubot.policy import Policy
from ifubot.replay.committed import Committed, Identity, identity, read_committed
from ifubot.replay.merges import Past
from ifubot.replay.verdicts import Mark, Way, mark, ways_taken
from ifubot.resolvers.engine import settle


class Opened(Struct, frozen=True):
    """A past merge as git leaves it, beside what people made of it."""

    sides: Sides
    conflicts: Sequence[Conflict]
    committed: dict[str, Committed]  # by path, for the conflicts that count


class Compared(Struct, frozen=True):
    conflict: Conflict  # without its texts
    mark: Mark
    answers: Sequence[tuple[str, Mark]]  # for each hunk, or for the whole file, with the resolver
    ways: frozenset[Way]
    commit: str  # in which people settled it


class Redone(Struct, frozen=True):
    past: Past
    conflicts: int  # with those that do not count
    files: Sequence[Compared]


def reopen(repo: Repository, past: Past, seen: set[Identity]) -> Opened:
    """A conflict counts if a person settled it and it is not in `seen`, to which it is then added."""
    sides = Sides(repo, past.branch.fork, past.branch.upstream, blind=True)
    raw = merge_tree(repo, sides.fork, sides.upstream, *repo.merge_bases(sides.fork, sides.upstream))
    conflicts = read_conflicts(repo, raw, {"fork": sides.fork, "upstream": sides.upstream})
    committed = read_committed(repo, past, conflicts)
    counted = [c for c in conflicts if c.path in committed and identity(c) not in seen]
    seen.update(map(identity, counted))
    return Opened(sides, conflicts, {conflict.path: committed[conflict.path] for conflict in counted})


def redo(repo: Repository, merges: Sequence[Past], policy: Policy, progress: Callable[[str], None]) -> Iterator[Redone]:
    seen: set[Identity] = set()
    for number, past in enumerate(merges, 1):
        progress(f"Redoing {past.branch.merge.id[:12]} of {past.day} ({number} of {len(merges)})")
        if past.branch.doubt:
            progress(f"{past.branch.doubt} Give --upstream to be sure")
        opened = reopen(repo, past, seen)
        yield Redone(past, len(opened.conflicts), list(_compare(opened, policy)) if opened.committed else [])


def _compare(opened: Opened, policy: Policy) -> Iterator[Compared]:
    sides, conflicts = opened.sides, [conflict for conflict in opened.conflicts if conflict.path in opened.committed]
    settled = settle(gather_cases(sides, policy, conflicts), policy)
    blobs = sides.repo.blobs(entry.oid for c in conflicts for entry in (c.fork, c.upstream) if entry and entry.is_file)
    for raw, conflict in zip(conflicts, settled, strict=True):
        committed = opened.committed[raw.path]
        yield Compared(
            replace(conflict, parts=(), suggestions=(), fork_commits=(), upstream_commits=()),
            *mark(conflict, committed, blobs),
            ways_taken(raw, committed, blobs),
            committed.versions[0].commit,
        )
