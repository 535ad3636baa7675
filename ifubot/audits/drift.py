"""Hipify drift: mappings that were added, removed or retargeted, and the companions that this endangers."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from ifubot.errors import IfubotError, InputError
from ifubot.formats.hipify import is_mappings, parse
from ifubot.formats.hipify_shifts import Shift, library, shifts
from ifubot.model import Finding, Table
from ifubot.review import Merged, Remarks
from ifubot.text import markers

if TYPE_CHECKING:
    from ifubot.audits.companions import Risk

_EXAMPLES = 3
_GROUPS = 8  # of each kind of change; the smaller ones share a row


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
        groups[shift.change, _libraries(shift.old), _libraries(shift.new)].append(shift)
    rows = []
    for change in ("changed", "removed", "added"):
        own = sorted((item for item in groups.items() if item[0][0] == change), key=lambda item: -len(item[1]))
        if rest := [shift for _, group in own[_GROUPS:] for shift in group]:
            own[_GROUPS:] = [((change, "others" * bool(rest[0].old), "others" * bool(rest[0].new)), rest)]
        rows += [(*title, len(group), _some([shift.key for shift in group])) for title, group in own]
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
        (name, risk.path, risk.severity, _some(risk.keys), _some(risk.by_hand))
        for name, risks in by_companion.items()
        for risk in risks
    ]
    clear = [name for name, risks in by_companion.items() if not risks]
    note = f"No file uses a changed or removed key in {', '.join(clear)}." if clear else ""
    return Table("at_risk", "Companion files at risk", ("companion", "path", "severity", "uses", "by_hand"), rows, note)


def review(merged: Merged) -> Remarks:
    sides = merged.plan.sides
    repo, found, where = sides.repo, [], ""
    for change in sides.upstream_changes.values():
        if not (is_mappings(change.path) and change.old and change.new):
            continue
        own = (sides.fork_changes.get(change.old_path) or change).path
        before = repo.files(sides.fork, [change.old_path, own])
        after = repo.files(merged.head, [change.path, own])
        if before and after:
            (where, new), old = min(after.items()), min(before.values())
            new = markers.render(markers.parse(new), markers.as_side("upstream"))  # open keys count as changed
            try:
                found += compare(("The fork's mappings file", old), (where, new))
            except InputError as error:
                yield Finding(where, 0, "drift-not-checked", False, f"Hipify drift was not checked. {error}")
    if found:
        yield summary(found)
    if endangering := [shift for shift in found if shift.old]:
        yield from _review_companions(merged, where, endangering)


def _review_companions(merged: Merged, path: str, found: Sequence[Shift]) -> Iterator[Finding | Table]:
    from ifubot.audits import companions
    from ifubot.git.locations import public_url

    checked = {}
    for companion, reachable in companions.named_by_fork(merged).items():
        name = f"{public_url(companion.repo)} at {companion.rev}"
        try:
            if not reachable:
                raise InputError("This clone has no remote, so nothing is fetched.")
            with companions.opened(companion) as (repo, commit):
                checked[name] = companions.risks(repo, commit, found)
        except (IfubotError, OSError) as error:
            yield Finding(path, 0, "drift-not-checked", False, f"{name} was not checked for hipify drift. {error}")
            continue
        if high := [risk for risk in checked[name] if risk.by_hand]:
            message = (
                f"{name} is likely to break: {_some([risk.path for risk in high])} use changed keys such as "
                f"`{high[0].keys[0]}` beside their old target's names, such as `{high[0].by_hand[0]}`."
            )
            yield Finding(path, 0, "hipify-drift", True, message)
    yield at_risk(checked)


def _libraries(targets: Iterable[str]) -> str:
    return ", ".join(sorted(set(map(library, targets))))


def _some(names: Sequence[str]) -> str:
    more = f" and {len(names) - _EXAMPLES} more" if len(names) > _EXAMPLES else ""
    return ", ".join(names[:_EXAMPLES]) + more
