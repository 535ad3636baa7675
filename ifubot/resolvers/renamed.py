"""Carry one side's new lines across the other's renaming of a name that they use."""

from collections.abc import Iterator

from ifubot.conflicts.spot import Spot
from ifubot.model import NAMED, OTHER, SIDES, Proposal, Side
from ifubot.text.diff import TOKEN, edits, words
from ifubot.text.three_way import keep_both, merge_finely


def propose(spot: Spot) -> Iterator[Proposal]:
    for renamer in SIDES:
        stale = (words(spot.hunk.side(OTHER[renamer])) & spot.file.words["base"]) - spot.file.words[renamer]
        if stale and (renames := _renames(spot, renamer, stale)):
            texts = (_rename(text, renames) for text in (spot.hunk.base, spot.hunk.fork, spot.hunk.upstream))
            if (merged := merge_finely(*texts, clash=keep_both("fork"))) is not None:
                names = ", ".join(f"`{old.decode()}` to `{new.decode()}`" for old, new in sorted(renames.items())[:3])
                yield Proposal("follow-rename", f"Both changes, and {NAMED[renamer]}'s renaming of {names}.", merged)


def _renames(spot: Spot, renamer: Side, stale: set[bytes]) -> dict[bytes, bytes]:
    """The names that a side replaced, each always by the same other name."""
    old, new = TOKEN.findall(spot.hunk.base), TOKEN.findall(spot.hunk.side(renamer))
    targets: dict[bytes, set[bytes]] = {}
    for edit in edits(old, new):
        if edit.end - edit.start == 1 == edit.new_end - edit.new_start and old[edit.start] in stale:
            targets.setdefault(old[edit.start], set()).add(new[edit.new_start])
    return {name: min(found) for name, found in targets.items() if len(found) == 1 and words(min(found))}


def _rename(text: bytes, renames: dict[bytes, bytes]) -> bytes:
    return TOKEN.sub(lambda token: renames.get(token[0], token[0]), text)
