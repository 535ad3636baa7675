"""Edits that only touch, or that change different parts of a line, or of lines that one side reformatted."""

import re
from collections import Counter
from collections.abc import Iterator

from ifubot.conflicts.spot import Spot
from ifubot.model import OTHER, SIDES, Hunk, Proposal, Side
from ifubot.resolvers.touched_items import are_apart
from ifubot.text.diff import edits, lines, squeeze, words
from ifubot.text.layout import differ_in_a_literal, indent, is_indented
from ifubot.text.outline import placed
from ifubot.text.prose import STRING
from ifubot.text.tallies import TELLING, line_counts
from ifubot.text.three_way import distance, merge, merge_finely, merge_lines, merge_tokens, refuse

_SMALL_EDIT = 16  # tokens
_INDIVISIBLE = re.compile(
    rb"(?:#|//).*|"  # comments and directives
    + STRING
    + rb"|\b\w++(?:[.:]++\w++)*+(?:[-/]\w++(?:\.\w++)*+)++|\b\w++(?:\.\d\w*+)++"  # paths, tags and versions
)
_OPERATOR = re.compile(rb"[<>=!]=|&&|\|\||[-+*/%<>!?]|\b(?:not|and|or|if)\b")
_DEFINED = re.compile(rb"\b(?:def|class) (\w+)")
_EXIT = re.compile(rb"\b(?:return|raise|throw|exit|break|continue)\b")
_WORD = re.compile(rb"\w+")


def propose(spot: Spot) -> Iterator[Proposal]:
    texts = spot.hunk.base, spot.hunk.fork, spot.hunk.upstream
    by_lines, by_tokens = merge_lines(*texts), merge_tokens(*texts)
    if by_lines is not None:
        # Where the tokens clash, both sides put something at one point, in an order that nobody chose.
        agreed = by_tokens is not None and squeeze(by_tokens) == squeeze(by_lines)
        certain = agreed and _are_harmless(spot) and _keeps_owners(spot, by_lines)
        yield Proposal("separate-lines", "The sides changed different lines.", by_lines, certain=certain)
    for merged in dict.fromkeys((merge_finely(*texts), by_tokens)):
        if merged is not None and merged != by_lines:
            yield from _within_lines(spot, merged, overlap=by_lines is None)


def _within_lines(spot: Spot, merged: bytes, overlap: bool) -> Iterator[Proposal]:
    """One answer, under each name that it earns. Every name is a sign for the ranking."""
    hunk, reason = spot.hunk, "The sides changed different parts of these lines."
    yield Proposal("separate-tokens", reason, merged)
    if (
        overlap
        and distance(hunk.base, hunk.fork) <= _SMALL_EDIT
        and _is_undivided(merged, (hunk.base, hunk.fork, hunk.upstream))
        and _are_harmless(spot)
        and _keeps_meaning(spot, merged)
        and _keeps_owners(spot, merged)
    ):
        yield Proposal("small-edit", reason, merged)
        if _stays_within_lines(hunk) and are_apart(hunk):
            yield Proposal("separate-items", reason, merged, certain=True)


def _stays_within_lines(hunk: Hunk) -> bool:
    """A fork that added or removed lines may have copied, wrapped or given up what upstream went on to change."""
    changes = edits(lines(hunk.base), lines(hunk.fork))
    return all(edit.end - edit.start == edit.new_end - edit.new_start for edit in changes)


def are_independent(spot: Spot) -> bool:
    """No sign that the sides did the same work in two ways, or that either moved the lines elsewhere."""
    file = spot.file
    return not any(
        spot.coined[side] & file.words[other]
        or any(len(line) >= 3 * TELLING and line in file.added[other] for line in delta.added)
        or any(
            len(line) >= 3 * TELLING and file.lines[side][line] >= file.lines["base"][line] for line in delta.removed
        )
        or not spot.delta[other].added.keys().isdisjoint(delta.telling)
        or any(spot.twin(side, step) for step in spot.behind[side])
        for side, other in OTHER.items()
        for delta in [spot.delta[side]]
    )


def _are_harmless(spot: Spot) -> bool:
    """Whether each edit means the same beside the other as it did alone."""
    alike = spot.delta["fork"].new_words & spot.delta["upstream"].new_words
    # Where upstream reworked a place in several commits, the fork's edit there is often obsolete.
    fresh = bool(spot.past["fork"]) and len(spot.past["upstream"]) <= 1
    rewritten = 2 * distance(spot.hunk.base, spot.hunk.fork) > distance(b"", spot.hunk.base + spot.hunk.fork)
    rewritten = rewritten and bool(spot.delta["fork"].removed)
    plain = fresh and not alike and not rewritten
    return plain and are_independent(spot) and not any(_undermines(spot, side) for side in SIDES)


def _undermines(spot: Spot, side: Side) -> bool:
    """Whether a side took away something that the other's edit may rest on."""
    base, own, other = spot.hunk.base, spot.hunk.side(side), spot.hunk.side(OTHER[side])
    gone = words(base) - words(own)
    used = Counter(_WORD.findall(other)) - Counter(_WORD.findall(base))
    adds_lines = len(lines(other)) > len(lines(base))
    depths = {line.strip(): indent(line) for line in lines(base) if line.strip()}
    reindents = any(depths.get(line.strip(), indent(line)) != indent(line) for line in lines(own))
    changes = edits(lines(base), lines(own))
    return (
        not gone.isdisjoint(used)
        or not gone.isdisjoint(_DEFINED.findall(base))  # a decorator may now stand on another function
        or (adds_lines and any(edit.new_start == edit.new_end for edit in changes))
        or (adds_lines and reindents and is_indented(spot.case.path))
        or (adds_lines and bool(_EXIT.search(own)) and not _EXIT.search(base))  # the new lines may never be reached
        or len(changes) > 1  # the other's edit is in the midst of this one
    )


def _is_undivided(merged: bytes, texts: tuple[bytes, bytes, bytes]) -> bool:
    """Merging tokens could splice two strings, or pull code into a comment or directive or out of one."""
    known = {squeeze(piece) for text in texts for piece in _INDIVISIBLE.findall(text)}
    return all(squeeze(piece) in known for piece in _INDIVISIBLE.findall(merged))


def _keeps_meaning(spot: Spot, merged: bytes) -> bool:
    """Tokens are merged blind to layout and precedence, so see that neither mattered."""
    hunk, case = spot.hunk, spot.case
    texts = hunk.base, hunk.fork, hunk.upstream
    essences = spot.essence(hunk.base), spot.essence(hunk.fork), spot.essence(hunk.upstream)
    base, fork, upstream = map(_OPERATOR.findall, texts)
    return (
        base in (fork, upstream)
        and merge(*essences, refuse) == list(spot.essence(merged))
        and not any(
            differ_in_a_literal(case.path, (case.base, getattr(case, side)), (hunk.base, hunk.side(side)))
            for side in SIDES
        )
    )


def _keeps_owners(spot: Spot, merged: bytes) -> bool:
    """Whether each new line is still in, or on, the definition that its side gave it to."""
    before, after = map(b"".join, spot.beside)
    return all(
        placed(before + spot.hunk.side(side) + after, wanted) <= placed(before + merged + after, wanted)
        for side in SIDES
        for wanted in [spot.delta[side].added.keys() & line_counts(merged).keys()]
    )
