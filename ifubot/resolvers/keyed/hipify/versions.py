"""The three versions of the file, with their tables and entries matched to each other."""

from __future__ import annotations

import json
from collections import Counter, defaultdict
from functools import cached_property
from typing import NamedTuple

from msgspec import Struct

from ifubot.formats.hipify import Mapping, Mappings, MappingTable
from ifubot.resolvers.keyed.framing import UnreadableError
from ifubot.text.diff import lines


class Place(NamedTuple):
    """What makes an entry or a comment the same one in another version."""

    table: str  # as the base calls it
    key: str | bytes  # bytes for a comment
    repeat: int  # how many more of this key follow in the table; the last one is in force


class Item(Struct, frozen=True, gc=False):
    """An entry, or a line of comment between entries."""

    index: int  # in its table
    blanks: bytes  # the empty lines above it
    text: bytes
    entry: Mapping | None


class Version:
    def __init__(self, file: Mappings, base: Mappings) -> None:
        self.file = file
        self.former = _former_names(file, base)
        self.tables = {self.former[table.name]: table for table in file.tables}
        self.tagged = any(entry.tags for table in file.tables for entry in table.entries)
        self.items = {name: _items(name, table) for name, table in self.tables.items()}

    @cached_property
    def all(self) -> dict[Place, Item]:
        return {place: item for items in self.items.values() for place, item in items.items()}

    @cached_property
    def by_key(self) -> dict[str, list[tuple[Place, Mapping]]]:
        """The entry in force in each table that has the key."""
        found = defaultdict(list)
        for place, item in self.all.items():
            if item.entry and not place.repeat:
                found[item.entry.key].append((place, item.entry))
        return dict(found)


class Versions(Struct, frozen=True):
    base: Version
    fork: Version
    upstream: Version

    @classmethod
    def match(cls, base: Mappings, fork: Mappings, upstream: Mappings) -> Versions:
        """Refuses a file that cannot be read whole, or whose shape the fork chose itself."""
        doubled = any(len({table.name for table in file.tables}) < len(file.tables) for file in (base, fork, upstream))
        if (
            doubled
            or base.unreadable
            or fork.unreadable
            or upstream.unreadable
            or not (fork.tables and upstream.tables)
        ):
            raise UnreadableError
        found = cls(Version(base, base), Version(fork, base), Version(upstream, base))
        if found.base.all and found.fork.tagged not in (found.base.tagged, found.upstream.tagged):
            raise UnreadableError
        return found

    def whereabouts(self, place: Place) -> Place:
        """Where upstream has an entry of the base, which it may have moved to another table."""
        if place in self.upstream.all or place.repeat or place not in self.base.all or isinstance(place.key, bytes):
            return place
        moved = (new for new, _ in self.upstream.by_key.get(place.key, ()))
        return next((new for new in moved if new not in self.base.all and new not in self.fork.all), place)

    def spell(self, entry: Mapping, like: MappingTable) -> bytes:
        """An entry on one line, as this table of upstream's would have it."""
        key, target = (json.dumps(text, ensure_ascii=False) for text in (entry.key, entry.target))
        value = entry.target if entry.computed else target
        if entry.tags and self.upstream.tagged:
            value = f"({', '.join((value, *entry.tags))})"
        code = f"({key}, {value})," if like.pairs else f"{key}: {value},"
        return indent(like) + b"  ".join((code.encode(), *entry.remarks)) + b"\n"

    def reshape(self, version: Version, place: Place, like: MappingTable) -> bytes:
        """One version's item, fit to stand in a table of upstream's, and as it was written where that is possible."""
        if not (item := version.all.get(place)):
            return b""
        table = version.tables[place.table]
        if item.entry and (version.tagged, table.pairs) != (self.upstream.tagged, like.pairs):
            return self.spell(item.entry, like)
        old, new = indent(table), indent(like)
        text = self.whole(item)
        return text if old == new else b"".join(new + line.removeprefix(old) for line in lines(text))

    def whole(self, item: Item) -> bytes:
        """Its text with a comma and a line's end, so that another item can follow."""
        text = item.text
        if item.entry and b"," not in item.entry.tail.partition(b"#")[0]:
            text = item.entry.code + b"," + item.entry.tail
        return text if text.endswith(b"\n") else text + b"\n"


def indent(table: MappingTable) -> bytes:
    code = table.entries[0].code if table.entries else b""
    return code[: len(code) - len(code.lstrip())] or b"    "


def _former_names(file: Mappings, base: Mappings) -> dict[str, str]:
    """A new table is an old one renamed if that is gone and most of its keys are here."""
    names = {table.name: table.name for table in file.tables}
    gone = {table.name: {entry.key for entry in table.entries} for table in base.tables if table.name not in names}
    known = {table.name for table in base.tables}
    for table in file.tables:
        if table.name not in known and gone:
            keys = {entry.key for entry in table.entries}
            shared, name = max((len(keys & old), name) for name, old in gone.items())
            if 2 * shared > len(gone[name]):
                names[table.name] = name
                del gone[name]
    return names


def _items(name: str, table: MappingTable) -> dict[Place, Item]:
    found: list[tuple[str | bytes, Item]] = []
    for entry in (*table.entries, None):
        lead, at, blank_from = entry.lead if entry else table.footer, 0, 0
        for line in lines(lead) if lead else ():
            if line.strip():
                found.append((line.strip(), Item(len(found), lead[blank_from:at], line, None)))
                blank_from = at + len(line)
            at += len(line)
        if entry:
            found.append((entry.key, Item(len(found), lead[blank_from:], entry.code + entry.tail, entry)))
        elif lead[blank_from:]:
            found.append((b"", Item(len(found), lead[blank_from:], b"", None)))
    left = Counter(key for key, _ in found)
    items = {}
    for key, item in found:
        left[key] -= 1
        items[Place(name, key, left[key])] = item
    return items
