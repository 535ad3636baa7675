"""What became of each hunk, read from the file as it ended up."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence

from ifubot.model import Hunk, Parts
from ifubot.text.diff import Edit, edits, lines, widen
from ifubot.text.markers import MARKER, SIGNS

Span = tuple[int, int]
_SLACK = 2  # lines
_GUESSES: tuple[Callable[[Hunk], bytes], ...] = (
    lambda hunk: hunk.fork,
    lambda hunk: hunk.upstream,
    lambda hunk: hunk.fork + hunk.upstream,
    lambda hunk: hunk.upstream + hunk.fork,
)


def lay_out(parts: Parts, choose: Callable[[Hunk], bytes]) -> tuple[list[bytes], list[Span]]:
    """The file's lines with each hunk as chosen, and which of them each hunk takes up."""
    text: list[bytes] = []
    spans = []
    for part in parts:
        start = len(text)
        text += lines(choose(part) if isinstance(part, Hunk) else part)
        if isinstance(part, Hunk):
            spans.append((start, len(text)))
    return text, spans


def resolutions(parts: Parts, final: bytes) -> list[bytes | None]:
    """For each hunk, the text in its place; None where markers remain or the lines around it changed too."""
    target = lines(final)
    best: dict[int, tuple[int, bytes]] = {}
    for guess in _GUESSES:
        text, spans = lay_out(parts, guess)
        changes = edits(text, target)
        for number, (start, end) in enumerate(spans):
            near = _near(changes, start, end)
            if all(_is_within(edit, spans) for edit in near):
                distance = sum(e.end - e.start + e.new_end - e.new_start for e in near)
                answer = (distance, b"".join(target[slice(*widen(changes, start, end))]))
                best[number] = min(answer, best.get(number, answer))
        if not changes:
            break
    hunks = enumerate(part for part in parts if isinstance(part, Hunk))
    return [best[n][1] if n in best and not _is_marked(best[n][1], hunk) else None for n, hunk in hunks]


def _near(changes: Sequence[Edit], start: int, end: int) -> Sequence[Edit]:
    """An edit close by may be part of the answer, slid along repeated lines."""
    first = bisect_left(changes, start - _SLACK, key=lambda edit: edit.end)
    return changes[first : bisect_right(changes, end + _SLACK, key=lambda edit: edit.start)]


def _is_within(edit: Edit, spans: Sequence[Span]) -> bool:
    before = bisect_right(spans, edit.start, key=lambda span: span[0])
    return before > 0 and edit.end <= spans[before - 1][1]


def _is_marked(answer: bytes, hunk: Hunk) -> bool:
    """A row of `=` counts only if neither side has it, since it is as often an underline."""
    new = set(answer.splitlines()).difference(hunk.fork.splitlines(), hunk.upstream.splitlines())
    return bool(MARKER.search(answer)) or any(line.startswith(SIGNS) for line in new)
