"""Which arguments or list items each side's edit reaches, and whether those can change apart from each other."""

import re

from msgspec import Struct

from ifubot.model import Hunk
from ifubot.text.diff import edits
from ifubot.text.prose import STRING

_TOKEN = re.compile(STRING + rb"|\w+|\S")
_CALL = re.compile(rb"\w\(")
_FORMAT = re.compile(rb"""["'].*[%{]""")

Item = int  # the place of its first token; below zero for one that a side adds


class _Touch(Struct, frozen=True):
    items: set[Item]
    around: set[Item]  # those, and every item that holds one of them
    removed: list[bytes]
    added: list[bytes]

    @property
    def renumbers(self) -> bool:
        return any(token[:1].isdigit() for token in self.removed)

    @property
    def resizes(self) -> bool:
        return self.added.count(b",") != self.removed.count(b",")

    @property
    def reorders(self) -> bool:
        return any(token.decode("latin-1").isidentifier() for token in {*self.removed} & {*self.added})


def are_apart(hunk: Hunk) -> bool:
    """A name and its value, a function and its arguments, or the words of a command only make sense together."""
    base = _TOKEN.findall(hunk.base)
    fork, upstream = (_touch(base, _TOKEN.findall(side)) for side in (hunk.fork, hunk.upstream))
    if fork.resizes and upstream.resizes and _CALL.search(hunk.base):
        return False  # each moves the arguments on whose places the other counts
    return not (_depends(fork, upstream) or _depends(upstream, fork))


def _depends(own: _Touch, other: _Touch) -> bool:
    return (
        not own.items.isdisjoint(other.around)
        or (own.renumbers and (other.renumbers or other.resizes))  # a version, a shape, or a count and its list
        or own.reorders
        or any(map(_FORMAT.match, own.removed + own.added))
    )


def _touch(base: list[bytes], side: list[bytes]) -> _Touch:
    (items, holders), touch = _items(base), _Touch(set(), set(), [], [])
    for edit in edits(base, side):
        added = side[edit.new_start : edit.new_end]
        touch.removed.extend(base[edit.start : edit.end])
        touch.added.extend(added)
        if edit.start == edit.end and b"," in (added[0], added[-1]):  # a new item, beside the one that is there
            touch.items.add(new := -1 - edit.start)
            holders[new] = holders[items[edit.start]]
        else:
            touch.items.update(items[edit.start : max(edit.end, edit.start + 1)])
    pending: list[Item | None] = [*touch.items]
    while pending:
        if (item := pending.pop()) is not None and item not in touch.around:
            touch.around.add(item)
            pending.append(holders[item])
    return touch


def _items(tokens: list[bytes]) -> tuple[list[Item], dict[Item, Item | None]]:
    """The item that is open before each token and after the last, and the item whose brackets hold each."""
    items = [0]
    holders: dict[Item, Item | None] = {0: None}
    for after, token in enumerate(tokens, 1):
        item, holder = items[-1], holders[items[-1]]
        if token in b")]}" and holder is not None:
            item = holder
        elif token in b"([{)]},;":
            item, holders[after] = after, item if token in b"([{" else holder
        items.append(item)
    return items, holders
