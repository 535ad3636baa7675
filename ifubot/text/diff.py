"""Align two sequences of lines or tokens."""

import io
import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rapidfuzz.distance import Indel, Postfix, Prefix

_MAX_CELLS = 400_000_000  # of an exact alignment, which needs a bit for each
_TOKEN = re.compile(rb"\w+|\r?\n|[^\S\n]+|[\x80-\xff]+|.", re.DOTALL)
_WORD = re.compile(rb"[A-Za-z_]\w*|\d[\w.]*")


class Edit(NamedTuple):
    """`old[start:end]` became `new[new_start:new_end]`."""

    start: int
    end: int
    new_start: int
    new_end: int


def lines(text: bytes) -> list[bytes]:
    """Split as git does: after each LF, and nowhere else."""
    return io.BytesIO(text).readlines()


def tokens(text: bytes) -> list[bytes]:
    """Words, runs of blanks and single marks; joined, they give the text back."""
    return _TOKEN.findall(text)


def words(text: bytes) -> set[bytes]:
    return set(_WORD.findall(text))


def squeeze(text: bytes) -> bytes:
    return text.translate(None, b" \t\n\r\f\v")


def newline(text: bytes) -> bytes:
    """The line ending that a file uses."""
    return b"\r\n" if text[: text.find(b"\n") + 1].endswith(b"\r\n") else b"\n"


def edits(old: Sequence[bytes], new: Sequence[bytes]) -> list[Edit]:
    """What changed, in order. Items that each side has once anchor the alignment, which keeps it near linear."""
    head = Prefix.similarity(old, new)
    tail = Postfix.similarity(old[head:], new[head:])
    old, new = old[head : len(old) - tail], new[head : len(new) - tail]
    found, at, new_at = [], 0, 0
    for index, new_index, size in (*_matches(old, new), (len(old), len(new), 0)):
        if index > at or new_index > new_at:
            found.append(Edit(head + at, head + index, head + new_at, head + new_index))
        at, new_at = index + size, new_index + size
    return found


def _matches(old: Sequence[bytes], new: Sequence[bytes]) -> Iterator[tuple[int, int, int]]:
    at = new_at = 0
    for index, new_index in (*_anchors(old, new), (len(old), len(new))):
        if index > at and new_index > new_at:
            gap, new_gap = old[at:index], new[new_at:new_index]
            if gap == new_gap:
                yield at, new_at, len(gap)
            elif len(gap) * len(new_gap) <= _MAX_CELLS:
                for block in Indel.editops(gap, new_gap).as_matching_blocks()[:-1]:
                    yield at + block.a, new_at + block.b, block.size
        if index < len(old):
            yield index, new_index, 1
        at, new_at = index + 1, new_index + 1


def _anchors(old: Sequence[bytes], new: Sequence[bytes]) -> list[tuple[int, int]]:
    """The longest run of once-only items that both sides have in the same order."""
    counts, new_counts = Counter(old), Counter(new)
    places = {item: index for index, item in enumerate(new) if new_counts[item] == 1 == counts.get(item)}
    pairs = [(index, places[item]) for index, item in enumerate(old) if item in places]
    tails: list[int] = []
    lengths = []
    for _, new_index in pairs:
        length = bisect_left(tails, new_index)
        tails[length : length + 1] = [new_index]
        lengths.append(length)
    run: list[tuple[int, int]] = []
    for pair, length in zip(reversed(pairs), reversed(lengths), strict=True):
        if length == len(tails) - 1 - len(run):
            run.append(pair)
    return run[::-1]


def widen(changes: Sequence[Edit], start: int, end: int) -> tuple[int, int]:
    """Where `old[start:end]` is in the new sequence, with all of any edit that crosses its ends."""
    new_start, new_end = start, end
    first, last = (bisect_left(changes, at, key=lambda edit: edit.start) for at in (start, end))
    for edit in changes[max(first - 1, 0) : first]:
        new_start = edit.new_end + start - edit.end if edit.end <= start else edit.new_start
    for edit in changes[max(last - 1, 0) : last + 1]:
        if edit.start < end or edit.end == end:
            new_end = edit.new_end + max(end - edit.end, 0)
    return new_start, max(new_start, new_end)
