"""Decide what becomes of one entry or comment that the fork added, changed or removed."""

import ast
import builtins
from collections import defaultdict
from functools import cached_property

from msgspec.structs import replace

from ifubot.formats.hipify import SCOPE_TAGS, Mapping, MappingTable
from ifubot.model import Hunk
from ifubot.resolvers.keyed.hipify.versions import Place, Versions
from ifubot.resolvers.keyed.verdicts import decided, suggested


class Judge:
    def __init__(self, versions: Versions, defined: set[str]) -> None:
        self.versions = versions
        self.defined = defined  # the names in the merged text around the tables; `*` for a star import

    def settle(self, place: Place, there: Place, table: MappingTable) -> Hunk | None:
        """`there` is the item's place in upstream's `table`. None where upstream's text says it all."""
        versions = self.versions
        old, own, new = versions.base.all.get(place), versions.fork.all.get(place), versions.upstream.all.get(there)
        if (not own and not new) or (own and new and own.text == new.text) or place.key == b"":
            return None
        was, now = (versions.reshape(version, place, table) for version in (versions.base, versions.fork))
        hunk = Hunk(was, now, versions.whole(new) if new else b"")
        if isinstance(place.key, bytes):
            if own and (old or new):
                return None
            comment = place.key.decode(errors="replace")
            return decided(hunk, hunk.fork, f"The fork {'added' if own else 'removed'} the comment `{comment}`.")
        base, fork, upstream = (item.entry if item else None for item in (old, own, new))
        if fork and upstream:
            return self._on_both_sides(hunk, base, fork, upstream, table)
        if base and fork:
            if self._meaning(base) == self._meaning(fork):
                return None
            return replace(hunk, note=f"The fork changed `{fork.key}` (to `{fork.target}`), and upstream removed it.")
        if base and upstream:
            if base.target == upstream.target and self._same_scope(base, upstream):
                return decided(hunk, b"", f"The fork removed `{base.key}`, and upstream left its target alone.")
            return replace(hunk, note=f"The fork removed `{base.key}`, and upstream changed it (`{upstream.target}`).")
        assert fork
        return self.added(hunk, place, fork, table)

    def added(self, hunk: Hunk, place: Place, fork: Mapping, table: MappingTable) -> Hunk:
        versions = self.versions
        rivals = [] if place.repeat else self._rivals(place, fork)
        for name, rival in rivals:
            if rival.target != fork.target:
                clash = f"The fork maps `{fork.key}` to `{fork.target}`, and upstream's {name} to `{rival.target}`."
                return replace(hunk, note=clash)
        if rivals and not fork.remarks:
            return decided(hunk, b"", f"Upstream's {rivals[0][0]} has `{fork.key}` already, with the same target.")
        former, kept = versions.base.tables.get(place.table), versions.upstream.tables.get(place.table)
        if former and former.entries and not (kept and kept.entries):
            return replace(hunk, note=f"The fork added `{fork.key}` to {place.table}, which upstream dropped.")
        if versions.upstream.tagged and not versions.fork.tagged and table.entries and table.entries[0].tags:
            text = versions.spell(fork._replace(tags=table.entries[0].tags), table)
            return suggested(hunk, text, f"The fork's `{fork.key}` has no tags; these are its table's first entry's.")
        return self._carried(hunk, fork, hunk.fork, table, f"The fork added `{fork.key}`.")

    def _on_both_sides(
        self, hunk: Hunk, base: Mapping | None, fork: Mapping, upstream: Mapping, table: MappingTable
    ) -> Hunk | None:
        key, versions = fork.key, self.versions
        if base and (base.code, base.tail) == (upstream.code, upstream.tail):
            return self._carried(hunk, fork, hunk.fork, table, f"Only the fork changed `{key}`.")
        if base and base.tags == fork.tags and self._meaning(base) == self._meaning(fork):
            return None
        if fork.target != upstream.target and not (base and base.target in (fork.target, upstream.target)):
            return replace(hunk, note=f"The fork maps `{key}` to `{fork.target}`, and upstream to `{upstream.target}`.")
        merged = upstream
        if base and base.target == upstream.target:
            merged = merged._replace(target=fork.target, computed=fork.computed)
        reason = f"Upstream has the fork's target for `{key}`."
        if fork.target != upstream.target:
            reason = f"Only {'upstream' if merged.target == upstream.target else 'the fork'} retargeted `{key}`."
        retagged = versions.fork.tagged and fork.tags not in (upstream.tags, base and base.tags)
        if retagged and not versions.upstream.tagged:
            reason += " Upstream's shape has no tags."
        elif retagged and base and base.tags == upstream.tags:
            merged = merged._replace(tags=fork.tags)
            reason += " Only the fork changed its tags."
        elif retagged and not self._same_scope(fork, upstream):
            return replace(hunk, note=f"The sides tag `{key}` for different sources: {fork.tags}, {upstream.tags}.")
        elif retagged:
            reason += " Its tags are upstream's, and select the same sources as the fork's."
        old = base.remarks if base else ()
        remarks = [remark for remark in upstream.remarks if remark in fork.remarks or remark not in old]
        remarks += [remark for remark in fork.remarks if remark not in (*old, *remarks)]
        merged = merged._replace(code=b"", tail=b"\n".join(remarks))
        for entry, text in ((upstream, hunk.upstream), (fork, hunk.fork), (merged, versions.spell(merged, table))):
            if self._meaning(entry) == self._meaning(merged):
                return self._carried(hunk, merged, text, table, reason)
        return None

    def _carried(self, hunk: Hunk, entry: Mapping, text: bytes, table: MappingTable, reason: str) -> Hunk:
        """Settle the hunk with this text, if the merged file has every name that the entry needs."""
        if text == hunk.upstream:
            return decided(hunk, text, reason)
        tags = entry.tags if self.versions.upstream.tagged else ()
        if renamed := {tag: self._renamed_tags[tag] for tag in tags if tag in self._renamed_tags}:
            tags = tuple(renamed.get(tag, tag) for tag in tags)
            text = self.versions.spell(entry._replace(tags=tags), table)
            reason += "".join(f" Upstream renamed {old} to {new}." for old, new in renamed.items())
        missing = [tag for tag in tags if tag not in self.defined and not self._starred(tag)]
        if entry.computed:
            names = (node.id for node in ast.walk(ast.parse(entry.target)) if isinstance(node, ast.Name))
            missing += [name for name in names if name not in self.defined and not hasattr(builtins, name)]
        if missing:
            needs = f"The fork's `{entry.key}` needs {', '.join(dict.fromkeys(missing))}"
            return replace(hunk, note=f"{needs}, which upstream's file no longer imports or defines.")
        return decided(hunk, text, reason)

    def _meaning(self, entry: Mapping) -> tuple[object, ...]:
        return entry.target, entry.computed, self.versions.upstream.tagged and entry.tags, entry.remarks

    def _same_scope(self, one: Mapping, other: Mapping) -> bool:
        """Whether hipify applies both to the same sources. Without tags it applies every entry everywhere."""
        scopes = [{self._renamed_tags.get(tag, tag) for tag in entry.tags} & SCOPE_TAGS for entry in (one, other)]
        return not (one.tags and other.tags) or scopes[0] == scopes[1]

    def _rivals(self, place: Place, fork: Mapping) -> list[tuple[str, Mapping]]:
        """Upstream's entries for this key in other tables, but for those that the fork removed or lives with."""
        versions = self.versions
        reshaped = versions.fork.tagged != versions.upstream.tagged
        found = []
        for other, entry in versions.upstream.by_key.get(fork.key, ()):
            own = versions.fork.all.get(other)
            removed = other in versions.base.all and not own
            known = own and own.entry and own.entry.target == entry.target and not reshaped
            if other != place and not removed and not known and self._same_scope(fork, entry):
                found.append((versions.upstream.tables[other.table].name, entry))
        return found

    def _starred(self, tag: str) -> bool:
        return "*" in self.defined and (tag in self._tags[1] or tag not in self._tags[0])

    @cached_property
    def _tags(self) -> list[set[str]]:
        """The tags in use in the base, and upstream."""
        files = (self.versions.base.file, self.versions.upstream.file)
        return [{tag for table in file.tables for entry in table.entries for tag in entry.tags} for file in files]

    @cached_property
    def _renamed_tags(self) -> dict[str, str]:
        """Tags that upstream no longer uses, and replaced with the same new one wherever they stood."""
        successors = defaultdict(set)
        if gone := self._tags[0] - self._tags[1]:
            for place, item in self.versions.base.all.items():
                new = self.versions.upstream.all.get(place)
                if item.entry and new and new.entry and len(item.entry.tags) == len(new.entry.tags):
                    for old, tag in zip(item.entry.tags, new.entry.tags, strict=True):
                        successors[old].add(tag)
        return {
            old: min(tags)
            for old, tags in successors.items()
            if old in gone and len(tags - self._tags[0]) == 1 == len(tags)
        }
