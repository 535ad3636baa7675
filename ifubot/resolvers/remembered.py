"""A person settled this very hunk before."""

from collections.abc import Iterator

from ifubot.conflicts.spot import Spot
from ifubot.model import Proposal


def propose(spot: Spot) -> Iterator[Proposal]:
    if earlier := spot.case.memory.get((spot.hunk.base, spot.hunk.fork, spot.hunk.upstream)):
        where = "which landed" if earlier.binding else "on another IFU branch"
        reason = f"{earlier.commit.author.name} settled the same hunk this way in {earlier.commit.id[:12]}, {where}."
        yield Proposal("memory", reason, earlier.text, certain=earlier.binding, commits=(earlier.commit,))
