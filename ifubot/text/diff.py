"""Align two sequences of lines or tokens."""

import io
import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import count
from typing import NamedTuple

from rapidfuzz.distance import Indel, Postfix, Prefix

_MAX_CELLS = 400_000_000  # of an exact alignment, which needs a bit for each
TOKEN = re.compile(rb"\w+|\S")
_PIECE = re.compile(rb"\w+|\r?\n|[^\S\n]+|[\x80-\xff]+|.", re.DOTALL)
_ONLY_WORDS = re.sub(rb"\W", b" ", bytes(range(256)))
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
    return _PIECE.findall(text)


def words(text: bytes) -> set[bytes]:
    return set(_WORD.findall(text))


def word_runs(text: bytes) -> list[bytes]:
    """Every run of letters, digits and underscores. On whole files it is several times quicker than `words`."""
    return text.translate(_ONLY_WORDS).split()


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
    if not (old and new):
        return list(_exact_edits(old, new, head, head))
    places, new_places = _anchors(old, new)

    def between(first: int, last: int) -> list[Edit]:
        start, new_start = places[first] + 1, new_places[first] + 1
        gap, new_gap = old[start : places[last]], new[new_start : new_places[last]]
        if gap == new_gap:
            return []
        if last == first + 1:
            return list(_exact_edits(gap, new_gap, head + start, head + new_start))
        return between(first, middle := (first + last) // 2) + between(middle, last)

    return between(0, len(places) - 1)


def _exact_edits(old: Sequence[bytes], new: Sequence[bytes], start: int, new_start: int) -> Iterator[Edit]:
    blocks = Indel.editops(old, new).as_matching_blocks()[:-1] if 0 < len(old) * len(new) <= _MAX_CELLS else []
    at = new_at = 0
    for index, new_index, size in (*((block.a, block.b, block.size) for block in blocks), (len(old), len(new), 0)):
        if index > at or new_index > new_at:
            yield Edit(start + at, start + index, new_start + new_at, new_start + new_index)
        at, new_at = index + size, new_index + size


def _anchors(old: Sequence[bytes], new: Sequence[bytes]) -> tuple[list[int], list[int]]:
    """In each, the places of the longest run of once-only items that both have in the same order, and of its ends."""
    shared = list(filter(set(_once_only(new)).__contains__, _once_only(old)))
    places, new_places = (list(map(dict(zip(items, count())).__getitem__, shared)) for items in (old, new))
    if new_places != sorted(new_places):
        kept = _longest_rise(new_places)
        places, new_places = [places[at] for at in kept], [new_places[at] for at in kept]
    return [-1, *places, len(old)], [-1, *new_places, len(new)]


def _once_only(items: Sequence[bytes]) -> Iterator[bytes]:
    return (item for item, times in Counter(items).items() if times == 1)


def _longest_rise(numbers: list[int]) -> list[int]:
    """The places of a longest rising subsequence."""
    tails: list[int] = []
    lengths = []
    for number in numbers:
        length = bisect_left(tails, number)
        tails[length : length + 1] = [number]
        lengths.append(length)
    run: list[int] = []
    for at in reversed(range(len(numbers))):
        if lengths[at] == len(tails) - 1 - len(run):
            run.append(at)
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
