"""A hunk as views show it: where it is, and what each side did to the base."""

from collections.abc import Iterator
from typing import NamedTuple

from ifubot.model import Conflict, Hunk, Proposal
from ifubot.text import markers
from ifubot.text.diff import edits, lines, squeeze

CONTEXT = 3


class Placed(NamedTuple):
    number: int
    hunk: Hunk
    line: int  # where it starts in the file with settled hunks applied and markers on the rest
    before: list[bytes]
    after: list[bytes]


class Run(NamedTuple):
    """Lines that stayed (`old` is `new`) or that were replaced."""

    old: list[bytes]
    new: list[bytes]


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


def runs(old_text: bytes, new_text: bytes) -> Iterator[Run]:
    old, new, at = lines(old_text), lines(new_text), 0
    for edit in edits(old, new):
        if same := old[at : edit.start]:
            yield Run(same, same)
        yield Run(old[edit.start : edit.end], new[edit.new_start : edit.new_end])
        at = edit.end
    if same := old[at:]:
        yield Run(same, same)


class Row(NamedTuple):
    sign: str  # "-", "+", " ", or "…" where `text` says what is left out
    text: bytes
    other: bytes = b""  # the line that this one replaced or became


def diff(old: bytes, new: bytes, most: int) -> list[Row]:
    """At most `most` rows, with long unchanged stretches folded."""
    rows: list[Row] = []
    for run in runs(old, new):
        if run.old is not run.new:
            share = max(most - len(rows), 2) // 2 if run.old and run.new else most  # so that both halves show
            rows += [*_cut("-", run.old, share), *_cut("+", run.new, share)]
        elif len(run.old) > 2 * CONTEXT + 1:
            rows += [*_cut(" ", run.old[:CONTEXT], most), _gap(len(run.old) - 2 * CONTEXT, "unchanged")]
            rows += _cut(" ", run.old[-CONTEXT:], most)
        else:
            rows += _cut(" ", run.old, most)
    return rows if len(rows) <= most + 2 else [*rows[:most], Row("…", b"the rest of this diff is left out")]


def _cut(sign: str, texts: list[bytes], most: int) -> list[Row]:
    return [Row(sign, text) for text in texts[:most]] + ([_gap(len(texts) - most, "more")] if texts[most:] else [])


def _gap(count: int, kind: str) -> Row:
    return Row("…", f"{count:,} {kind} line{'s' * (count > 1)}".encode())


def answer(hunk: Hunk, text: bytes, most: int) -> list[Row]:
    """The lines of an answer, signed "F" or "U" where only that side has the line, and "+" where neither does."""
    fork, upstream = ({squeeze(line) for line in lines(side)} | {b""} for side in (hunk.fork, hunk.upstream))
    rows = _cut(" ", lines(text), most)
    return [
        row
        if row.sign == "…"
        else Row("+UF "[2 * (squeeze(row.text) in fork) + (squeeze(row.text) in upstream)], row.text)
        for row in rows
    ]


def gist(hunk: Hunk, text: bytes) -> str:
    known = (
        (b"", "no lines"),
        (hunk.upstream, "upstream's lines"),
        (hunk.fork, "the fork's lines"),
        (hunk.fork + hunk.upstream, "the fork's lines, then upstream's"),
        (hunk.upstream + hunk.fork, "upstream's lines, then the fork's"),
    )
    return next((name for candidate, name in known if candidate == text), "a combination")


def file_gist(conflict: Conflict, proposal: Proposal) -> str:
    if not proposal.side:
        return "the merged file"
    owner = "the fork" if proposal.side == "fork" else "upstream"
    absent = conflict.outcomes[proposal.side].get(conflict.path, True) is None
    return f"no file at this path, as in {owner}" if absent else f"{owner}'s version"


def file_diff(conflict: Conflict, proposal: Proposal, most: int) -> list[Row]:
    """A whole-file answer against the file with upstream's side of every hunk."""
    if proposal.side or not conflict.parts:
        return []
    return diff(markers.render(conflict.parts, lambda hunk: hunk.upstream), proposal.text, most)
