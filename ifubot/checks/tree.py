"""Check the head of an IFU: the bot's result, or that with people's commits on top."""

from ifubot.checks import (
    contents,
    coupled_pins,
    imports,
    included_requirements,
    includes,
    lost_lines,
    moved_code,
    submodules,
)
from ifubot.checks.snapshot import Trees
from ifubot.review import Merged, Remarks
from ifubot.unchecked import or_unchecked

CHECKS = (
    contents.review,
    imports.review,
    includes.review,
    included_requirements.review,
    lost_lines.review,
    moved_code.review,
    submodules.review,
    coupled_pins.review,
)


def review(merged: Merged) -> Remarks:
    return or_unchecked("the merged files", _findings(merged), blocking=True)


def _findings(merged: Merged) -> Remarks:
    trees = Trees(merged)
    found = dict.fromkeys(finding for check in CHECKS for finding in check(trees))
    yield from sorted(found, key=lambda finding: (not finding.blocking, finding.path, finding.line))
