"""Hipify drift in a merge. Nothing is loaded or fetched unless upstream changed the mappings."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from ifubot.errors import IfubotError, InputError
from ifubot.model import Change, Finding
from ifubot.review import Merged, Remarks
from ifubot.text import markers
from ifubot.unchecked import or_unchecked

if TYPE_CHECKING:
    from ifubot.formats.hipify_shifts import Shift


def review(merged: Merged) -> Remarks:
    changes = merged.plan.sides.upstream_changes.values()
    edited = [change for change in changes if change.old and change.new and change.path.endswith("hip_mappings.py")]
    return or_unchecked("hipify drift", _review_mappings(merged, edited)) if edited else ()


def _review_mappings(merged: Merged, changes: Sequence[Change]) -> Remarks:
    from ifubot.audits.drift_tables import compare, summary

    sides = merged.plan.sides
    found: dict[Shift, str] = {}
    for change in changes:
        own = (sides.fork_changes.get(change.old_path) or change).path
        before = sides.repo.files(sides.fork, [change.old_path, own])
        after = sides.repo.files(merged.head, [change.path, own])
        if before and after:
            (path, new), old = min(after.items()), min(before.values())
            new = markers.render(markers.parse(new), markers.as_side("upstream"))  # an open key may yet change
            try:
                found |= dict.fromkeys(compare(("The fork's file", old), (path, new)), path)
            except InputError as error:
                yield Finding(path, 0, "drift-not-checked", False, f"Hipify drift was not checked. {error}")
    yield summary(found)
    if endangering := [shift for shift in found if shift.endangers]:
        yield from _review_companions(merged, found[endangering[0]], endangering)


def _review_companions(merged: Merged, path: str, found: Sequence[Shift]) -> Remarks:
    from ifubot.audits import companions
    from ifubot.audits.drift_tables import a_few, at_risk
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
                f"{name} is likely to break in {a_few([risk.path for risk in high])}: changed keys such as "
                f"`{high[0].keys[0]}` stand beside their old target's names, such as `{high[0].by_hand[0]}`."
            )
            yield Finding(path, 0, "hipify-drift", True, message)
    yield at_risk(checked)
