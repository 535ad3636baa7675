"""Hipify drift between two files, and its tables."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING

from ifubot.errors import InputError
from ifubot.formats.hipify import parse
from ifubot.formats.hipify_shifts import Shift, library, shifts
from ifubot.model import Table

if TYPE_CHECKING:
    from ifubot.audits.companions import Risk

_EXAMPLES = 3
_GROUPS = 5  # of each kind of change; the smaller ones share a row


def compare(old: tuple[str, bytes], new: tuple[str, bytes]) -> list[Shift]:
    """The drift between two files, each given with the name to call it by."""
    for name, text in (old, new):
        if unreadable := parse(text).unreadable:
            raise InputError(f"{name}: the table {unreadable[0]} cannot be read. Repair it, or name another revision.")
        if not parse(text).tables:
            raise InputError(f"{name} holds no table of mappings. Name a revision that has them.")
    return shifts(parse(old[1]), parse(new[1]))


def summary(found: Iterable[Shift]) -> Table:
    """One row for all the keys that went from one library to another."""
    groups: dict[tuple[str, str, str], list[Shift]] = defaultdict(list)
    for shift in found:
        groups[shift.change, _libraries(shift.lost), _libraries(shift.gained)].append(shift)
    rows = []
    for change in ("changed", "removed", "added"):
        own = sorted((item for item in groups.items() if item[0][0] == change), key=lambda item: -len(item[1]))
        if rest := [shift for _, group in own[_GROUPS:] for shift in group]:
            own[_GROUPS:] = [((change, "others" * bool(rest[0].old), "others" * bool(rest[0].new)), rest)]
        rows += [(*title, len(group), a_few([shift.key for shift in group])) for title, group in own]
    return Table("drift", "Hipify drift", ("change", "from", "to", "keys", "examples"), rows)


def listings(found: Sequence[Shift]) -> list[Table]:
    return [
        Table(
            change,
            change.capitalize(),
            ("key", "old", "new"),
            [(s.key, " | ".join(s.old) or None, " | ".join(s.new) or None) for s in found if s.change == change],
        )
        for change in ("changed", "added", "removed")
    ]


def at_risk(by_companion: Mapping[str, Sequence[Risk]]) -> Table:
    rows = [
        (name, risk.path, risk.severity, a_few(risk.keys), a_few(risk.by_hand))
        for name, risks in by_companion.items()
        for risk in risks
    ]
    clear = [name for name, risks in by_companion.items() if not risks]
    note = f"No file uses a changed or removed key in {', '.join(clear)}." if clear else ""
    return Table("at_risk", "Companion files at risk", ("companion", "path", "severity", "uses", "by_hand"), rows, note)


def _libraries(targets: Iterable[str]) -> str:
    return ", ".join(sorted(set(map(library, targets))))


def a_few(names: Sequence[str]) -> str:
    more = f" and {len(names) - _EXAMPLES} more" if len(names) > _EXAMPLES else ""
    return ", ".join(names[:_EXAMPLES]) + more
