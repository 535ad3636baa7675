"""Code as views show it: stretches of lines with a sign, cut to the room that a view has."""

from collections.abc import Sequence
from itertools import groupby

from msgspec import Struct

from ifubot.model import SIDES, Hunk, Side
from ifubot.text.diff import Edit, edits, lines, squeeze
from ifubot.text.safety import printable

CONTEXT = 3
GAP = "…"
_LONGEST_LINE = 1_000


class Stretch(Struct, frozen=True):
    sign: str  # "-", "+" or " "; in an answer also "F" and "U"; GAP where `text` says what is left out
    text: str  # printable lines, with newlines between them


class Diff(Struct, frozen=True):
    """Aligned once, for every view."""

    old: Sequence[bytes] = ()
    new: Sequence[bytes] = ()
    edits: Sequence[Edit] = ()
    ending: bytes = b"\r\n"  # which is not shown
    caption: str = ""

    def shown(self, most: int) -> list[Stretch]:
        """About `most` lines at most, with long unchanged stretches folded."""
        old, new, at = self.old, self.new, 0
        found = [Stretch(GAP, self.caption)] if self.caption else []
        room = most
        for edit in self.edits:
            if room <= 0:
                return [*found, Stretch(GAP, "more changes follow")]
            removed, added = old[edit.start : edit.end], new[edit.new_start : edit.new_end]
            found += _unchanged(old[at : edit.start])
            room -= min(edit.start - at, 2 * CONTEXT + 1)
            share = max(room, 2 * CONTEXT)
            found += _first(removed, max(share // 2, share - len(added)), "-", self.ending)
            found += _first(added, max(share // 2, share - len(removed)), "+", self.ending)
            room -= len(removed) + len(added)
            at = edit.end
        found += _unchanged(old[at:])
        if old and new and (ended := new[-1].endswith(b"\n")) != old[-1].endswith(b"\n"):
            found.append(Stretch(GAP, f"the final newline is {'added' if ended else 'removed'}"))
        return found


def diff(old_text: bytes, new_text: bytes, caption: str = "") -> Diff:
    old, new = lines(old_text), lines(new_text)
    # A carriage return is spelled out only where it is part of what changed.
    ending = b"\n" if old and new and (b"\r\n" in old_text) != (b"\r\n" in new_text) else b"\r\n"
    return Diff(old, new, edits(old, new), ending, caption)


def changes(hunk: Hunk) -> dict[Side, Diff]:
    """What each side did to the base."""
    if not hunk.base and (shared := _added_by_both(hunk)):
        return {side: diff(shared, hunk.side(side), "both sides added the unmarked lines") for side in SIDES}
    unchanged = Diff(caption="no change here")  # a resolver that cuts a file by key makes such hunks
    return {side: unchanged if hunk.side(side) == hunk.base else diff(hunk.base, hunk.side(side)) for side in SIDES}


def _added_by_both(hunk: Hunk) -> bytes:
    """The lines that two long additions share, if that is most of them: shown as new, they would hide the rest."""
    fork, upstream = lines(hunk.fork), lines(hunk.upstream)
    own = {index for edit in edits(fork, upstream) for index in range(edit.start, edit.end)}
    shared = [line for index, line in enumerate(fork) if index not in own]
    return b"".join(shared) if len(shared) > max(2 * CONTEXT + 1, min(len(fork), len(upstream)) / 2) else b""


def by_origin(hunk: Hunk, text: bytes, most: int) -> list[Stretch]:
    """The lines of an answer, signed "F" or "U" where only that side has the line, and "+" where neither does."""
    fork, upstream = ({b"", *map(squeeze, lines(side))} for side in (hunk.fork, hunk.upstream))

    def origin(line: bytes) -> str:
        if (bare := squeeze(line)) in fork:
            return " " if bare in upstream else "F"
        return "U" if bare in upstream else "+"

    found: list[Stretch] = []
    answer, room, at = lines(text), most, 0
    for sign, group in groupby(answer, origin):
        if room <= 0:
            break
        run = list(group)
        if sign == " ":
            found += _unchanged(run)
            room -= min(len(run), 2 * CONTEXT + 1)
        else:
            found += _first(run := run[:room], room, sign)
            room -= len(run)
        at += len(run)
    return [*found, _gap(len(answer) - at, "more")] if answer[at:] else found


def before(text: bytes) -> list[Stretch]:
    """The last lines of the text above a hunk."""
    return _unchanged(lines(b"\n".join(text.rsplit(b"\n", CONTEXT + 1)[-CONTEXT - 1 :]))[-CONTEXT:])


def after(text: bytes) -> list[Stretch]:
    """The first lines of the text below a hunk."""
    return _unchanged([line + b"\n" for line in text.removesuffix(b"\n").split(b"\n", CONTEXT)[:CONTEXT] if text])


def _first(texts: Sequence[bytes], most: int, sign: str = " ", ending: bytes = b"\r\n") -> list[Stretch]:
    if not texts:
        return []
    text = b"".join(texts[:most]).replace(ending, b"\n").removesuffix(b"\n").decode(errors="surrogateescape")
    if len(text) > _LONGEST_LINE:
        text = "\n".join(line[:_LONGEST_LINE] + GAP * (len(line) > _LONGEST_LINE) for line in text.split("\n"))
    shown = Stretch(sign, printable(text))
    return [shown, _gap(len(texts) - most, "more")] if len(texts) > most else [shown]


def _unchanged(texts: Sequence[bytes]) -> list[Stretch]:
    if len(texts) <= 2 * CONTEXT + 1:
        return _first(texts, len(texts))
    hidden = _gap(len(texts) - 2 * CONTEXT, "unchanged")
    return [*_unchanged(texts[:CONTEXT]), hidden, *_unchanged(texts[-CONTEXT:])]


def _gap(count: int, kind: str) -> Stretch:
    return Stretch(GAP, f"{count:,} {kind} line{'s' * (count > 1)}")
