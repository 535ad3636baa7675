"""Tell evidence that a side holds the other's change from what only looks like it."""

import re
from collections.abc import Sequence

from ifubot.conflicts.case import Revision
from ifubot.conflicts.spot import Spot
from ifubot.model import OTHER, Side
from ifubot.text.diff import edits, lines, squeeze, words
from ifubot.text.layout import code_words, differ_in_a_literal, without_comments
from ifubot.text.outline import placed
from ifubot.text.tallies import TELLING, line_counts
from ifubot.text.three_way import distance

_UNMISTAKABLE = 4  # so many new lines do not turn up in another place by chance
_VALUE = re.compile(rb"\d|(?i:true|false)|not|[-+*/<>=!]")
_SIGN = re.compile(rb"[<>=!]=|&&|\|\||[-+*/%<>!]|\b(?:not|and|or)\b")


def is_reworked(spot: Spot, twinned: bool) -> bool:
    """Shared names alone may be two people's work. The commits must match too, or upstream must only add tokens."""
    fork, upstream = spot.hunk.fork, spot.hunk.upstream
    as_code = spot.coined["fork"] & code_words(fork) <= spot.file.upstream_code
    if not as_code or revives(spot, "fork", upstream) or is_withdrawn(spot):
        return False
    # One line is no twin by itself: it must at least be in the same place.
    twinned = twinned and (
        len(spot.delta["fork"].telling) > 1 or is_tied(spot) or spot.coined["fork"] <= words(upstream)
    )
    if twinned and (is_tied(spot) or not (_sets_other_values(fork, upstream) or _respaces(spot, "fork", upstream))):
        return True
    only_adds = distance(fork, upstream) == distance(b"", upstream) - distance(b"", fork)
    return only_adds and means_it(spot, "fork", upstream)


def _sets_other_values(fork: bytes, upstream: bytes) -> bool:
    """Whether upstream has a line of the fork's with another number, truth value or operator."""
    own, theirs = ({squeeze(line) for line in lines(without_comments(text))} for text in (fork, upstream))
    own, theirs = ({_VALUE.sub(b"", line) for line in left} - {b""} for left in (own - theirs, theirs - own))
    return not own.isdisjoint(theirs)


def means_it(spot: Spot, side: Side, text: bytes) -> bool:
    """Whether a text with a side's tokens has them as code, as deeply indented, and in no other expression."""
    base, own = spot.hunk.base, spot.hunk.side(side)
    if not code_words(own) - code_words(base) <= code_words(text):
        return False
    if _respaces(spot, side, text):
        return False
    signs = [len(_SIGN.findall(without_comments(version))) for version in (own, text)]
    return line_counts(text).keys() >= {*spot.delta[side].telling} or signs[0] == signs[1] or is_tied(spot)


def _respaces(spot: Spot, side: Side, text: bytes) -> bool:
    """Whether a text has a side's line only at another depth, or with other blanks that count."""
    own = spot.hunk.side(side)
    exact, bare = {spot.essence(line) for line in lines(text) + lines(spot.hunk.base)}, line_counts(text)
    alike = (line for line in lines(own) if len(squeeze(line)) >= TELLING and squeeze(line) in bare)
    return spot.essence(own) != spot.essence(text) and any(spot.essence(line) not in exact for line in alike)


def is_tied(spot: Spot) -> bool:
    """Whether their messages tie each of the fork's commits here to one of upstream's."""
    return bool(spot.behind["fork"]) and all(step.ties for step in spot.behind["fork"])


def revives(spot: Spot, side: Side, text: bytes) -> bool:
    """Whether a text still has a line that a side removed, or has it where the side moved or shifted it from."""
    base, own, other = (
        [b" ".join(spot.essence(line)) for line in lines(version) if len(squeeze(line)) >= TELLING]
        for version in (spot.hunk.base, spot.hunk.side(side), text)
    )
    gone, gone_too = ({at for e in edits(base, new) for at in range(e.start, e.end)} for new in (own, other))
    return not gone <= gone_too


def taken_back(landing: Revision, history: Sequence[Revision]) -> bool:
    """A revert that names no commit: a later one that does just the opposite, or undoes it and speaks of reverting."""
    added, removed = landing.added - {b""}, landing.removed - {b""}
    return any(
        step.after == landing.before
        or (step.removed - {b""}, step.added - {b""}) == (added, removed)
        or ("revert" in step.commit.subject.lower() and not step.undone and not added.isdisjoint(step.removed))
        for step in history[: history.index(landing)]
    )


def is_withdrawn(spot: Spot) -> bool:
    """Whether upstream had the fork's lines in this place, and took them back every time."""
    past = spot.past["upstream"]
    landings = [step for step in past if not step.added.isdisjoint(spot.delta["fork"].telling)]
    return bool(landings) and all(step.undone or taken_back(step, past) for step in landings)


def is_mistaken(spot: Spot, holder: Side) -> bool:
    """Whether what the holder has are look-alikes: the same lines, but in another function or under another key."""
    side, case = OTHER[holder], spot.case
    texts, files = (spot.hunk.fork, spot.hunk.upstream), (case.fork, case.upstream)
    if squeeze(texts[0]) == squeeze(texts[1]) and differ_in_a_literal(case.path, files, texts):
        return True
    added, file = spot.delta[side].telling, spot.file
    # A line that one side deleted lives on if the holder only moved it.
    both = spot.delta[side].removed & spot.delta[holder].removed
    moved = (line for line in both if file.lines[holder][line] >= file.lines["base"][line] > file.lines[side][line])
    if not added and any(len(line) >= 3 * TELLING for line in moved):
        return True
    wanted = {line for line in added if len(added) < _UNMISTAKABLE or line.startswith(b"@")}
    wanted = {line for line in wanted if line in spot.file.added[holder]} | {
        line for line in wanted for step in case.history.get(holder, ()) if line in step.added
    }
    if not wanted:
        return False
    before = placed(case.base, wanted)
    missing = placed(getattr(case, side), wanted) - before
    steps = (step for step in case.history.get(holder, ()) if not (step.undone or wanted.isdisjoint(step.added)))
    for version in (getattr(case, holder), *(step.after for step in steps)):
        if missing:
            missing -= placed(version, wanted) - before
    return any(owner in spot.file.words[holder] for owner, _ in missing)
