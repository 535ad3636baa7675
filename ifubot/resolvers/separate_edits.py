"""Edits that only touch, or that change different parts of a line, or of lines that one side reformatted."""

import re
from collections.abc import Iterator

from ifubot.conflicts.spot import TELLING, Spot
from ifubot.model import SIDES, Proposal
from ifubot.text.diff import edits, lines, squeeze
from ifubot.text.layout import indent, is_indented
from ifubot.text.three_way import distance, merge_finely, merge_lines, merge_tokens

_SMALL_EDIT = 12  # tokens
_TO_LINE_END = re.compile(rb"(?:#|//).*")


def propose(spot: Spot) -> Iterator[Proposal]:
    texts = spot.hunk.base, spot.hunk.fork, spot.hunk.upstream
    by_lines, by_tokens = merge_lines(*texts), merge_tokens(*texts)
    alike = spot.delta["fork"].new_words & spot.delta["upstream"].new_words
    apart = not alike and are_independent(spot) and not _leaves_orphans(spot) and not _reindents(spot)
    if by_lines is not None:
        agreed = by_tokens is None or squeeze(by_tokens) == squeeze(by_lines)
        yield Proposal("separate-lines", "The sides changed different lines.", by_lines, certain=apart and agreed)
    for merged in dict.fromkeys((merge_finely(*texts), by_tokens)):
        if merged is not None and merged != by_lines:
            small = min(distance(texts[0], side) for side in texts[1:]) <= _SMALL_EDIT
            certain = apart and small and by_lines is None and merged == by_tokens and _comments_whole(merged, texts)
            yield Proposal(
                "separate-tokens", "The sides changed different parts of these lines.", merged, certain=certain
            )


def are_independent(spot: Spot) -> bool:
    """No sign that the sides did the same work in two ways, or that either moved the lines elsewhere."""
    fork, upstream, file = spot.delta["fork"], spot.delta["upstream"], spot.file
    shared = spot.coined["fork"] & file.words["upstream"] or spot.coined["upstream"] & file.words["fork"]
    moved = any(
        len(line) >= 3 * TELLING and file.lines[side][line] >= file.lines["base"][line]
        for side in SIDES
        for line in spot.delta[side].removed
    )
    tied = any(step.ties for step in spot.behind["fork"])
    return not (shared or moved or tied or set(fork.telling) & set(upstream.telling))


def _leaves_orphans(spot: Spot) -> bool:
    """Whether one side deleted lines right beside the other's edit, which may have belonged to them."""
    base = lines(spot.hunk.base)
    changes = [edits(base, lines(spot.hunk.side(side))) for side in SIDES]
    return any(
        gone.new_start == gone.new_end and edit.start <= gone.end and gone.start <= edit.end
        for own, other in (changes, changes[::-1])
        for gone in own
        for edit in other
        if edit.new_end - edit.new_start > edit.end - edit.start or (edit.start < gone.end and gone.start < edit.end)
    )


def _reindents(spot: Spot) -> bool:
    """Whether a side moved a line to another depth, where that is meaning: the other's lines might not follow."""
    depths = {line.strip(): indent(line) for line in lines(spot.hunk.base) if line.strip()}
    changed = lines(spot.hunk.fork) + lines(spot.hunk.upstream)
    adds_lines = any(len(lines(spot.hunk.side(side))) > len(lines(spot.hunk.base)) for side in SIDES)
    return (
        is_indented(spot.case.path)
        and adds_lines
        and any(depths.get(x.strip(), indent(x)) != indent(x) for x in changed)
    )


def _comments_whole(merged: bytes, texts: tuple[bytes, bytes, bytes]) -> bool:
    """A comment or directive runs to the end of its line, so merging tokens could pull code into one or out of it."""
    known = {squeeze(comment) for text in texts for comment in _TO_LINE_END.findall(text)}
    return all(squeeze(comment) in known for comment in _TO_LINE_END.findall(merged))
