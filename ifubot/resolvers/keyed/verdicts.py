"""The answers that a key can get. `framing` signs them with the resolver's name."""

import re
from typing import TypeVar

from msgspec.structs import replace

from ifubot.conflicts.case import Case
from ifubot.model import NAMED, OTHER, Commit, Hunk, Parts, Proposal, Side
from ifubot.text.diff import lines, squeeze

_Value = TypeVar("_Value")
_UNDOING = re.compile(r"\b(revert|back(ed)? ?out|roll ?back|downgrade)", re.IGNORECASE)


def changed(base: _Value, fork: _Value, upstream: _Value) -> _Value:
    """The value of the side that changed it; the fork's if both did."""
    return upstream if fork == base else fork


def decided(hunk: Hunk, text: bytes, reason: str, *evidence: Commit) -> Hunk:
    return replace(hunk, decision=Proposal("", reason, text, certain=True, commits=evidence))


def suggested(hunk: Hunk, text: bytes, reason: str) -> Hunk:
    return replace(hunk, suggestions=(Proposal("", reason, text),), note=reason)


def undecided(hunk: Hunk, name: str, first: Side, note: str) -> Hunk:
    """Leave it to a person, with both sides on offer."""

    def offer(side: Side) -> Proposal:
        action = f"Take {NAMED[side]}'s {name}." if hunk.side(side) else f"Follow {NAMED[side]}'s removal of {name}."
        return Proposal("", f"{note} {action}", hunk.side(side))

    return replace(hunk, suggestions=(offer(first), offer(OTHER[first])), note=note)


def uncontested(hunk: Hunk, name: str) -> Parts:
    """The answer where at most one change was made, else nothing."""
    if hunk.base == hunk.fork == hunk.upstream:
        return (hunk.base,)
    if len({hunk.base, hunk.fork, hunk.upstream}) == 3:
        return ()
    text = changed(hunk.base, hunk.fork, hunk.upstream)
    verb = "changed" if hunk.base and text else "added" if text else "removed"
    if hunk.fork == hunk.upstream:
        return (decided(hunk, text, f"Both sides {verb} {name} alike."),)
    return (decided(hunk, text, f"Only {'the fork' if text == hunk.fork else 'upstream'} {verb} {name}."),)


def removed(hunk: Hunk, name: str) -> Hunk:
    if hunk.fork:
        return undecided(hunk, name, "upstream", f"Upstream removed {name} and the fork changed it.")
    return undecided(hunk, name, "fork", f"The fork removed {name} and upstream changed it.")


def superseded(case: Case, hunk: Hunk, name: str) -> Hunk | None:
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
    return decided(hunk, hunk.upstream, reason, took.commit, left.commit)
