"""Both sides inserted at one place. Keeping both is right where order is free and the two are unlike."""

from collections.abc import Iterator

from ifubot.conflicts.spot import Spot
from ifubot.model import NAMED, SIDES, Proposal, Side
from ifubot.resolvers import order_free
from ifubot.text.three_way import Clash, Items, keep_both, merge_finely, merge_tokens


def propose(spot: Spot) -> Iterator[Proposal]:
    texts = spot.hunk.base, spot.hunk.fork, spot.hunk.upstream
    for first in SIDES if merge_finely(*texts) is None else ():
        reason = f"Both sides added something here. Both are kept, {NAMED[first]}'s first."
        if (merged := merge_finely(*texts, keep_both(first))) is not None:
            yield Proposal(f"both-{first}-first", reason, merged)
        if (merged := merge_tokens(*texts, _both_items(first))) is not None:
            yield Proposal(f"both-items-{first}-first", reason, merged)
    yield from order_free.propose(spot)


def _both_items(first: Side) -> Clash:
    """Within a line, two insertions go together only as items of a list."""

    def both(base: Items, fork: Items, upstream: Items) -> Items | None:
        listed = all(
            items and (b"," in (items[0].strip(), items[-1].strip()) or b"\n" in items[0]) for items in (fork, upstream)
        )
        return keep_both(first)(base, fork, upstream) if listed else None

    return both
