"""Merge what surrounds the entries: imports, code, comments and whole tables. Each table counts as one line."""

import re

from msgspec.structs import replace

from ifubot.formats.hipify import MappingTable
from ifubot.model import Hunk, Parts
from ifubot.resolvers.keyed.framing import UnreadableError, rewritten
from ifubot.resolvers.keyed.hipify.entries import Judge
from ifubot.resolvers.keyed.hipify.outline import merge_outline
from ifubot.resolvers.keyed.hipify.versions import Version, Versions
from ifubot.resolvers.keyed.verdicts import decided
from ifubot.text import markers
from ifubot.text.diff import lines, words

_CONSTANTS = re.compile(rb"^from [\w.]*constants import (?:\(([^()#]*)\)|([^()#\\\r\n]*))\r?\n", re.MULTILINE)
_SLOT = re.compile(rb"\0(\w*)\n")  # stands for a table, or with no name for the import of constants


class Frame:
    def __init__(self, versions: Versions) -> None:
        self.versions = versions
        texts = [self._outline(version) for version in (versions.base, versions.fork, versions.upstream)]
        self.constants = self._merge_constants(texts)
        self.parts = tuple(merge_outline(*map(lines, texts)))

    def names(self) -> set[str]:
        text = markers.render((*self.parts, *filter(None, [self.constants])), markers.as_side("upstream"))
        found = {word.decode() for word in words(re.sub(rb"#.*", b"", text))}
        return found | {"*"} if b"import *" in text else found

    def fill(self, bodies: dict[str, Parts], judge: Judge) -> Parts:
        """The whole file. Refuses one in which changes to a table's entries and to its place or brackets collide."""
        slots: dict[bytes, Parts] = {b"": (self.constants,) if self.constants else ()}
        for name, table in self.versions.upstream.tables.items():
            opening, closing = (self._bracket(name, which) for which in ("opening", "closing"))
            has_hunks = any(isinstance(part, Hunk) for part in bodies[name])
            if has_hunks and isinstance(opening, bytes) and not table.opening.endswith(b"\n"):
                opening += b"\n"
            slots[name.encode()] = (opening, *bodies[name], closing)
        parts: list[bytes | Hunk] = []
        for part in self.parts:
            if isinstance(part, Hunk):
                parts.append(self._spell_out(part, slots, judge))
            else:
                for index, piece in enumerate(_SLOT.split(part)):
                    parts += slots[piece] if index % 2 else [piece]
        return tuple(parts)

    def _outline(self, version: Version) -> bytes:
        """A table that upstream dropped is left out: the fork's changes to it are judged entry by entry."""
        versions, pieces = self.versions, []
        for piece in version.file.pieces:
            if isinstance(piece, bytes):
                pieces.append(piece)
            elif (name := version.former[piece.name]) in versions.upstream.tables or name not in versions.base.tables:
                pieces.append(b"\0%s\n" % name.encode())
        return b"".join(pieces)

    def _merge_constants(self, texts: list[bytes]) -> Hunk | None:
        """Where both sides changed the import of tags, merge it by name and put a slot in its place."""
        base, fork, upstream = (_CONSTANTS.search(text) for text in texts)
        if not (base and fork) or base[0] == fork[0] or (upstream and upstream[0] in (base[0], fork[0])):
            return None
        hunk = Hunk(base[0], fork[0], upstream[0] if upstream else b"")
        old, own, new = (words(found[1] or found[2] or b"") if found else set() for found in (base, fork, upstream))
        added = sorted(own - old - new)
        if not upstream:
            if self.versions.upstream.tagged or words(texts[1].replace(fork[0], b"")).intersection(added):
                return None
            texts[:] = [b"\0\n" + _CONSTANTS.sub(b"", text, 1) for text in texts]
            return decided(hunk, b"", "Upstream's shape has no tags, so the fork's import of them is not needed.")
        if b"*" in fork[0] or b" as " in fork[0]:
            return None
        texts[:] = [_CONSTANTS.sub(b"\0\n", text, 1) for text in texts]
        if not added or b"*" in upstream[0]:
            return decided(hunk, hunk.upstream, "Upstream imports every constant that the fork added.")
        end = len(hunk.upstream.rstrip(b"), \t\r\n"))
        text = hunk.upstream[:end] + b"".join(b", " + name for name in added) + hunk.upstream[end:]
        return decided(hunk, text, f"The fork also imports {b', '.join(added).decode()}.")

    def _bracket(self, name: str, which: str) -> bytes | Hunk:
        versions = self.versions
        new = versions.upstream.tables[name]
        own = versions.fork.tables.get(name, new)
        old = versions.base.tables.get(name, own)
        base, fork, upstream = texts = [getattr(table, which) for table in (old, own, new)]
        if name not in versions.fork.tables or fork.split() in (base.split(), upstream.split()):
            return bytes(upstream)
        if base != upstream or own.pairs != new.pairs:
            raise UnreadableError
        return decided(Hunk(*texts), fork, f"Only the fork changed the {which} of {own.name}.")

    def _spell_out(self, hunk: Hunk, slots: dict[bytes, Parts], judge: Judge) -> Hunk:
        """A hunk of the outline with its tables written in."""
        versions = self.versions
        texts = {}
        doubts: list[str] = []
        for slot in _SLOT.findall(hunk.base + hunk.fork + hunk.upstream):
            name = slot.decode()
            if slot not in slots:
                texts[slot] = self._own_table(name, judge, doubts)
            elif any(isinstance(part, Hunk) for part in slots[slot]):
                raise UnreadableError
            else:
                texts[slot] = markers.render(slots[slot], markers.as_decided)
            if name in versions.base.tables and name not in versions.fork.tables:
                old, new = (_targets(version.tables[name]) for version in (versions.base, versions.upstream))
                if keys := [key for key, target in new.items() if old.get(key) != target]:
                    doubts.append(f"The fork dropped {name}, in which upstream added or changed `{keys[0]}`.")
        whole = rewritten(hunk, lambda text: _SLOT.sub(lambda found: texts[found[1]], text))
        return replace(whole, decision=None, suggestions=(), note=" ".join(dict.fromkeys(doubts))) if doubts else whole

    def _own_table(self, name: str, judge: Judge, doubts: list[str]) -> bytes:
        """A table that only the fork has, in upstream's shape."""
        versions = self.versions
        table, like = versions.fork.tables[name], versions.upstream.file.tables[-1]
        if (table.pairs, versions.fork.tagged) == (like.pairs, versions.upstream.tagged):
            like = table
        pieces = [like.opening.replace(like.name.encode(), name.encode(), 1)]
        for place, item in versions.fork.items[name].items():
            text = versions.reshape(versions.fork, place, like) if item.text else b""
            if item.entry:
                judged = judge.added(Hunk(b"", text, b""), place, item.entry, like)
                doubts += [] if judged.decision else [judged.note]
                text = (judged.decision and judged.decision.text) or text
            pieces.append(item.blanks + text)
        return b"".join((*pieces, like.closing))


def _targets(table: MappingTable) -> dict[str, str]:
    return {entry.key: entry.target for entry in table.entries}
