"""The answers that a key can get when both sides changed it."""

import re

from msgspec.structs import replace

from ifubot.conflicts.case import Case
from ifubot.model import OTHER, Hunk, Proposal, Side
from ifubot.text.diff import lines, squeeze

WHOSE: dict[Side, str] = {"fork": "the fork's", "upstream": "upstream's"}
_UNDOING = re.compile(r"\b(revert|back(ed)? ?out|roll ?back|downgrade)", re.IGNORECASE)


def decided(resolver: str, hunk: Hunk, text: bytes, reason: str) -> Hunk:
    return replace(hunk, decision=Proposal(resolver, reason, text, certain=True))


def undecided(resolver: str, hunk: Hunk, name: str, first: Side, note: str) -> Hunk:
    """Leave it to a person, with both sides on offer."""

    def offer(side: Side) -> Proposal:
        action = f"Take {WHOSE[side]} {name}." if hunk.side(side) else f"Follow {WHOSE[side]} removal of {name}."
        return Proposal(resolver, f"{note} {action}", hunk.side(side))

    return replace(hunk, suggestions=(offer(first), offer(OTHER[first])), note=note)


def removed(resolver: str, hunk: Hunk, name: str) -> Hunk:
    if hunk.fork:
        return undecided(resolver, hunk, name, "upstream", f"Upstream removed {name} and the fork changed it.")
    return undecided(resolver, hunk, name, "fork", f"The fork removed {name} and upstream changed it.")


def superseded(resolver: str, case: Case, hunk: Hunk, name: str) -> Hunk | None:
    """Take upstream's if it had the fork's very change, and has since moved on rather than back."""
    base, fork, upstream = (set(map(squeeze, lines(text))) - {b""} for text in (hunk.base, hunk.fork, hunk.upstream))
    added, dropped = fork - base, base - fork
    if not added or dropped & upstream:
        return None
    history = case.history.get("upstream", ())
    took = next((revision for revision in history if added <= revision.added and not revision.undone), None)
    left = next((revision for revision in history if added & revision.removed), None)
    if not (took and left and left.added) or dropped & left.added or _UNDOING.search(left.commit.subject):
        return None
    reason = f"Upstream had the fork's {name} in {took.commit.id[:12]} and moved on from it in {left.commit.id[:12]}."
    commits = (took.commit, left.commit)
    return replace(hunk, decision=Proposal(resolver, reason, hunk.upstream, certain=True, commits=commits))
