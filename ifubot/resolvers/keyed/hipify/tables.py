"""Put the fork's changes at their places among upstream's entries."""

from collections import defaultdict

from msgspec.structs import replace

from ifubot.model import Hunk, Parts
from ifubot.resolvers.keyed.hipify.entries import Judge, decided
from ifubot.resolvers.keyed.hipify.versions import Item, Place, Version, Versions
from ifubot.text.diff import edits


def carry(versions: Versions, judge: Judge) -> dict[str, Parts]:
    """What stands between the brackets of each of upstream's tables."""
    base, fork, upstream = versions.base, versions.fork, versions.upstream
    changed: dict[Place, Hunk] = {}
    following: dict[Place | str, list[Hunk]] = defaultdict(list)  # an item, or the start of a table
    for name, items in fork.items.items():
        if name not in base.tables and name not in upstream.tables:
            continue  # the fork's own table, which the frame carries whole
        old = base.items.get(name, {})
        moved = _moved(base, fork, name)
        moved -= _moved(base, upstream, name) if moved else set()
        home = name if name in upstream.tables else _heir(versions, name)
        anchor: Place | str = home
        for place in (*items, *(place for place in old if place not in items)):
            there = versions.whereabouts(place)
            present = there in upstream.all
            table = upstream.tables[there.table if present else home]
            hunk = None
            if place not in old or place not in items or old[place].text != items[place].text:
                hunk = judge.settle(place, there, table)
            if place in moved and there == place and present and (not hunk or hunk.decision):
                text = versions.whole(upstream.all[place])
                hunk = hunk or decided(Hunk(text, text, text), text, "")
                changed[place], arrival = _move(hunk, place)
                following[anchor].append(arrival)
            elif present:
                anchor = there if there.table == home and place.key != b"" else anchor
                if hunk:
                    changed[there] = hunk
            elif hunk:
                if hunk.decision and hunk.decision.text and fork.tagged == upstream.tagged:
                    hunk = decided(hunk, items[place].blanks + hunk.decision.text, hunk.decision.reason)
                following[_before_its_repeat(upstream, place, anchor)].append(hunk)
    return {name: _body(versions, name, changed, following) for name in upstream.tables}


def _heir(versions: Versions, name: str) -> str:
    """The table that took most of a dropped one's entries, else the last."""
    moves = [versions.whereabouts(place).table for place in versions.base.items[name]]
    return max(reversed(versions.upstream.tables), key=moves.count)


def _moved(base: Version, side: Version, name: str) -> set[Place]:
    """Items that a side took out of the base's order. Repeated ones cannot be told apart, so they never count."""
    old, new = base.items.get(name, {}), side.items.get(name, {})
    before, after = [place for place in old if place in new], [place for place in new if place in old]
    if before == after:
        return set()
    found = edits([repr(place).encode() for place in before], [repr(place).encode() for place in after])
    repeated = {place.key for place in (*old, *new) if place.repeat}
    return {place for edit in found for place in after[edit.new_start : edit.new_end] if place.key not in repeated}


def _move(hunk: Hunk, place: Place) -> tuple[Hunk, Hunk]:
    assert hunk.decision
    key = place.key if isinstance(place.key, str) else place.key.decode(errors="replace")
    reason = f"The fork moved `{key}`. {hunk.decision.reason}".strip()
    arrival = decided(Hunk(b"", hunk.fork, b""), hunk.decision.text, reason)
    return decided(replace(hunk, fork=b""), b"", reason), arrival


def _before_its_repeat(upstream: Version, place: Place, anchor: Place | str) -> Place | str:
    """An entry that a later one overrides in the fork must not override that one here."""
    last = place._replace(repeat=0)
    if not place.repeat or isinstance(place.key, bytes) or isinstance(anchor, str) or last not in upstream.all:
        return anchor
    order: list[Place | str] = [place.table, *upstream.items[place.table]]
    return order[min(order.index(anchor), order.index(last) - 1)]


def _body(versions: Versions, name: str, changed: dict[Place, Hunk], following: dict[Place | str, list[Hunk]]) -> Parts:
    items: dict[Place, Item] = versions.upstream.items[name]
    parts: list[bytes | Hunk] = [*following.get(name, ())]
    last_followed = max((index for index, place in enumerate(items) if place in following), default=-1)
    for index, (place, item) in enumerate(items.items()):
        text = versions.whole(item) if item.text and index <= last_followed else item.text
        parts += [item.blanks, changed.get(place, text), *following.get(place, ())]
    return tuple(parts)
