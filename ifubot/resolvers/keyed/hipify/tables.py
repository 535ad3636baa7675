"""Put the fork's changes at their places among upstream's entries."""

from collections import Counter, defaultdict

from msgspec.structs import replace

from ifubot.model import Hunk, Parts
from ifubot.resolvers.keyed.hipify.entries import Judge
from ifubot.resolvers.keyed.hipify.versions import Place, Version, Versions
from ifubot.resolvers.keyed.verdicts import decided
from ifubot.text.diff import edits

_Following = dict[int, list[Hunk]]  # by the index of the item of upstream's that they follow; -1 at the start


def carry(versions: Versions, judge: Judge) -> dict[str, Parts]:
    """What stands between the brackets of each of upstream's tables."""
    base, fork, upstream = versions.base, versions.fork, versions.upstream
    changed: dict[Place, Hunk] = {}
    added: dict[str, _Following] = {name: defaultdict(list) for name in upstream.tables}
    for name, items in fork.items.items():
        if name not in base.tables and name not in upstream.tables:
            continue  # the fork's own table, which the frame carries whole
        old = base.items.get(name, {})
        moved = _moved(base, fork, name)
        moved -= _moved(base, upstream, name) if moved else set()
        home = name if name in upstream.tables else _heir(versions, name)
        following, anchor = added[home], -1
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
                if there.table == home and place.key != b"":
                    anchor = upstream.all[there].index
                if hunk:
                    changed[there] = hunk
            elif hunk:
                if hunk.decision and hunk.decision.text and fork.tagged == upstream.tagged:
                    hunk = decided(hunk, items[place].blanks + hunk.decision.text, hunk.decision.reason)
                following[_before_its_repeat(upstream, place, anchor)].append(hunk)
    return {name: _body(versions, name, changed, added[name]) for name in upstream.tables}


def _heir(versions: Versions, name: str) -> str:
    """The table that took most of a dropped one's entries, else the last."""
    moves = Counter(versions.whereabouts(place).table for place in versions.base.items[name])
    return max(reversed(versions.upstream.tables), key=moves.__getitem__)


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


def _before_its_repeat(upstream: Version, place: Place, anchor: int) -> int:
    """An entry that a later one overrides in the fork must not override that one here."""
    last = upstream.all.get(place._replace(repeat=0))
    return min(anchor, last.index - 1) if place.repeat and last and last.entry else anchor


def _body(versions: Versions, name: str, changed: dict[Place, Hunk], following: _Following) -> Parts:
    parts: list[bytes | Hunk] = [*following.get(-1, ())]
    last_followed = max(following, default=-1)
    for place, item in versions.upstream.items[name].items():
        text = versions.whole(item) if item.text and item.index <= last_followed else item.text
        parts += [item.blanks, changed.get(place, text), *following.get(item.index, ())]
    return tuple(parts)
