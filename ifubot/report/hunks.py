"""A hunk as views show it: where it is, and what each side did to the base."""

from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from ifubot.model import NAMED, Conflict, Hunk, Proposal, Side
from ifubot.text import markers
from ifubot.text.diff import edits, lines, squeeze
from ifubot.text.safety import printable

CONTEXT = 3
GAP = "…"
_LONGEST_LINE = 1_000


class Placed(NamedTuple):
    number: int
    hunk: Hunk
    line: int  # where it starts in the file with settled hunks applied and markers on the rest
    before: list[bytes]
    after: list[bytes]


class Row(NamedTuple):
    sign: str  # "-", "+" or " "; in an answer also "F" and "U"; GAP where `text` says what is left out
    text: str  # printable, without its line ending


def placed(conflict: Conflict) -> Iterator[Placed]:
    line, number = 1, 0
    padded = (b"", *conflict.parts, b"")
    for before, part, after in zip(padded, conflict.parts, padded[2:], strict=False):
        if isinstance(part, Hunk):
            number += 1
            yield Placed(number, part, line, _lines(before)[-CONTEXT:], _lines(after)[:CONTEXT])
            part = part.decision.text if part.decision else markers.marked(part)
        line += part.count(b"\n")


def _lines(part: bytes | Hunk) -> list[bytes]:
    return lines(part) if isinstance(part, bytes) else []


def plain(texts: Sequence[bytes], most: int = CONTEXT, sign: str = " ", ending: bytes = b"\r\n") -> list[Row]:
    rows = [Row(sign, _shown(text.removesuffix(ending).removesuffix(b"\n"))) for text in texts[:most]]
    return [*rows, _gap(len(texts) - most, "more")] if len(texts) > most else rows


def _shown(line: bytes) -> str:
    text = line.decode(errors="surrogateescape")
    return printable(text if len(text) <= _LONGEST_LINE else text[:_LONGEST_LINE] + GAP)


def _gap(count: int, kind: str) -> Row:
    return Row(GAP, f"{count:,} {kind} line{'s' * (count > 1)}")


def _unchanged(texts: Sequence[bytes]) -> list[Row]:
    if len(texts) <= 2 * CONTEXT + 1:
        return plain(texts, len(texts))
    return [*plain(texts[:CONTEXT]), _gap(len(texts) - 2 * CONTEXT, "unchanged"), *plain(texts[-CONTEXT:])]


def diff(old_text: bytes, new_text: bytes, most: int) -> list[Row]:
    """About `most` rows at most, with long unchanged stretches folded."""
    old, new, at = lines(old_text), lines(new_text), 0
    # A carriage return is spelled out only where it is part of what changed.
    ending = b"\n" if old and new and (b"\r\n" in old_text) != (b"\r\n" in new_text) else b"\r\n"
    rows: list[Row] = []
    for edit in edits(old, new):
        if len(rows) >= most:
            return [*rows, Row(GAP, "more changes follow")]
        removed, added = old[edit.start : edit.end], new[edit.new_start : edit.new_end]
        rows += _unchanged(old[at : edit.start])
        room = max(most - len(rows), 2 * CONTEXT)
        rows += plain(removed, max(room // 2, room - len(added)), "-", ending)
        rows += plain(added, max(room // 2, room - len(removed)), "+", ending)
        at = edit.end
    rows += _unchanged(old[at:])
    if old and new and (ended := new_text.endswith(b"\n")) != old_text.endswith(b"\n"):
        rows.append(Row(GAP, f"the final newline is {'added' if ended else 'removed'}"))
    return rows


def change(hunk: Hunk, side: Side, most: int) -> list[Row]:
    """What one side did to the base."""
    if hunk.side(side) == hunk.base:  # a resolver that cuts a file by key makes such hunks
        return [Row(GAP, "no change here")]
    if not hunk.base and (shared := _added_by_both(hunk.fork, hunk.upstream)):
        return [Row(GAP, "both sides added the unmarked lines"), *diff(shared, hunk.side(side), most)]
    return diff(hunk.base, hunk.side(side), most)


def file_change(conflict: Conflict, side: Side, blobs: Mapping[str, bytes], most: int) -> list[Row]:
    """What one side did to a text file that has no markers, and so what taking the other side would lose."""
    entry = conflict.fork if side == "fork" else conflict.upstream
    old = blobs.get(conflict.base.oid) if conflict.base else b""
    new = blobs.get(entry.oid) if entry else None
    if conflict.kind in ("content", "add/add") or old is None or new is None or old == new or b"\0" in old + new:
        return []
    return diff(old, new, most)


@lru_cache(maxsize=1)  # each side asks in turn
def _added_by_both(fork_text: bytes, upstream_text: bytes) -> bytes:
    """The lines that two long additions share, if that is most of them: shown as new, they would hide the rest."""
    fork, upstream = lines(fork_text), lines(upstream_text)
    own = {index for edit in edits(fork, upstream) for index in range(edit.start, edit.end)}
    shared = [line for index, line in enumerate(fork) if index not in own]
    return b"".join(shared) if len(shared) > max(2 * CONTEXT + 1, min(len(fork), len(upstream)) / 2) else b""


def answer(hunk: Hunk, text: bytes, most: int) -> list[Row]:
    """The lines of an answer, signed "F" or "U" where only that side has the line, and "+" where neither does."""
    fork, upstream = ({b"", *map(squeeze, lines(side))} for side in (hunk.fork, hunk.upstream))
    texts, at = lines(text), 0
    rows: list[Row] = []
    for sign, run in groupby("+UF "[2 * (line in fork) + (line in upstream)] for line in map(squeeze, texts)):
        if len(rows) >= most:
            break
        size = min(len(list(run)), len(texts) if sign == " " else most - len(rows))
        rows += _unchanged(texts[at : at + size]) if sign == " " else plain(texts[at : at + size], size, sign)
        at += size
    return [*rows, _gap(len(texts) - at, "more")] if texts[at:] else rows


def gist(hunk: Hunk, text: bytes) -> str:
    known = (
        (b"", "no lines"),
        (hunk.upstream, "upstream's lines"),
        (hunk.fork, "the fork's lines"),
        (hunk.fork + hunk.upstream, "the fork's lines, then upstream's"),
        (hunk.upstream + hunk.fork, "upstream's lines, then the fork's"),
    )
    return next(
        (name for candidate, name in known if candidate == text),
        "lines from both sides" if _drawn_from(hunk, text) else "a new version",
    )


def _drawn_from(hunk: Hunk, text: bytes) -> bool:
    fork, upstream, own = (set(lines(each)) for each in (hunk.fork, hunk.upstream, text))
    return bool(own <= fork | upstream and own - fork and own - upstream)


def file_gist(conflict: Conflict, proposal: Proposal) -> str:
    if not proposal.side:
        return "the merged file"
    owner = NAMED[proposal.side]
    absent = conflict.outcomes[proposal.side].get(conflict.path, True) is None
    return f"no file at this path, as in {owner}" if absent else f"{owner}'s version"


def file_diff(conflict: Conflict, proposal: Proposal, most: int) -> list[Row]:
    """A whole-file answer against the file with upstream's side of every hunk."""
    if proposal.side or not conflict.parts:
        return []
    return diff(markers.render(conflict.parts, lambda hunk: hunk.upstream), proposal.text, most)
