"""Read from git what the resolvers need to know."""

from collections.abc import Iterator, Sequence

from ifubot.conflicts.case import Case
from ifubot.conflicts.sides import Sides
from ifubot.conflicts.submodules import descendant
from ifubot.model import Conflict
from ifubot.policy import Policy


def gather_cases(sides: Sides, policy: Policy, conflicts: Sequence[Conflict], updating: str | None) -> Iterator[Case]:
    for conflict in conflicts:
        entries = (conflict.base, conflict.fork, conflict.upstream)
        blobs = sides.repo.blobs(entry.oid for entry in entries if entry and entry.is_file)
        base, fork, upstream = (blobs.get(entry.oid, b"") if entry else b"" for entry in entries)
        newer = None
        if conflict.kind == "submodule" and conflict.fork and conflict.upstream:
            newer = descendant(sides, policy, conflict.path, conflict.fork.oid, conflict.upstream.oid)
        yield Case(conflict, policy.rule(conflict.path, conflict.kind), base, fork, upstream, {}, newer)
