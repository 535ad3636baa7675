"""Three-way merges finer than git's: edits may touch, and a line may be merged token by token."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache, lru_cache

from ifubot.model import Side
from ifubot.text.diff import TOKEN, Edit, edits, lines, squeeze

Items = Sequence[bytes]
Clash = Callable[[Items, Items, Items], Items | None]  # base, fork, upstream
_STUTTER = re.compile(rb"[,(\[{]\s*,|;\s*;")
_recent = lru_cache(maxsize=16)  # several resolvers ask the same of one hunk
_tokens_of = _recent(TOKEN.findall)
_spaced_tokens_of = _recent(re.compile(rb"\s*(?:\w+|[\x80-\xff]+|\S)|\s+").findall)


def clusters(fork: list[Edit], upstream: list[Edit]) -> Iterator[tuple[int, int, list[Edit], list[Edit]]]:
    """Runs of the base in which edits overlap or insert at one place, each with either side's edits."""
    start = end = -1
    found: tuple[list[Edit], list[Edit]] = ([], [])
    for edit, side in sorted([(edit, 0) for edit in fork] + [(edit, 1) for edit in upstream]):
        if not (edit.start < end or start == end == edit.start == edit.end):
            if end >= 0:
                yield start, end, *found
            start, found = edit.start, ([], [])
        end = max(end, edit.end)
        found[side].append(edit)
    if end >= 0:
        yield start, end, *found


def version(side: Items, own: list[Edit], start: int, end: int) -> Items:
    return side[own[0].new_start - (own[0].start - start) : own[-1].new_end + (end - own[-1].end)]


@_recent
def _edits_by_key(old: tuple[bytes, ...], new: tuple[bytes, ...], key: Callable[[bytes], bytes]) -> list[Edit]:
    return edits([*map(key, old)], [*map(key, new)])


def _respelt(base: Items, fork: Items, upstream: Items) -> Items:
    """Items that no side edited, each in the spelling of the side that changed it."""
    if base == upstream:
        return fork
    return [new if new != old else own for old, own, new in zip(base, fork, upstream, strict=True)]


def merge(
    base: Items, fork: Items, upstream: Items, clash: Clash, key: Callable[[bytes], bytes] = bytes
) -> list[bytes] | None:
    """Both sides' edits. Items with equal keys are the same item, in the spelling of the side that changed it."""
    fork_edits, upstream_edits = (_edits_by_key(tuple(base), tuple(side), key) for side in (fork, upstream))
    merged: list[bytes] = []
    at = fork_at = upstream_at = 0
    for start, end, forks, upstreams in (*clusters(fork_edits, upstream_edits), (len(base), len(base), [], [])):
        alike = start - at
        merged += _respelt(base[at:start], fork[fork_at : fork_at + alike], upstream[upstream_at : upstream_at + alike])
        fork_at, upstream_at, old = fork_at + alike, upstream_at + alike, base[start:end]
        one = version(fork, forks, start, end) if forks else fork[fork_at : fork_at + len(old)]
        other = (
            version(upstream, upstreams, start, end) if upstreams else upstream[upstream_at : upstream_at + len(old)]
        )
        if not forks or [*map(key, one)] == [*map(key, other)]:
            merged += other
        elif (answer := clash(old, one, other) if upstreams else one) is None:
            return None
        else:
            merged += answer
        at, fork_at, upstream_at = end, fork_at + len(one), upstream_at + len(other)
    return merged


def refuse(base: Items, fork: Items, upstream: Items) -> None:
    return None


@cache
def prefer(side: Side) -> Clash:
    return lambda base, fork, upstream: fork if side == "fork" else upstream


@cache
def keep_both(first: Side) -> Clash:
    """For two insertions at one place; any other clash is refused."""

    def both(base: Items, fork: Items, upstream: Items) -> Items | None:
        one, other = (fork, upstream) if first == "fork" else (upstream, fork)
        whole_lines = other[-1:] and other[-1].endswith(b"\n")
        return None if base or (whole_lines and not one[-1].endswith(b"\n")) else [*one, *other]

    return both


@_recent
def merge_lines(base: bytes, fork: bytes, upstream: bytes, clash: Clash = refuse) -> bytes | None:
    merged = merge(lines(base), lines(fork), lines(upstream), clash)
    return None if merged is None else b"".join(merged)


@_recent
def merge_tokens(base: bytes, fork: bytes, upstream: bytes, clash: Clash = refuse) -> bytes | None:
    """Blind to layout, so one side's edit survives the other's reformatting."""
    old, one, other = (_spaced_tokens_of(b"\n" + text) for text in (base, fork, upstream))
    merged = merge(old, one, other, clash, bytes.strip)
    if merged is None:
        return None
    text = b"".join(merged).removeprefix(b"\n")
    return text if _stutters(text) <= _stutters(b" . ".join((base, fork, upstream))) else None


def _stutters(text: bytes) -> set[bytes]:
    """Separators with no item between them, as when one side removes the item beside which the other adds one."""
    return {squeeze(found) for found in _STUTTER.findall(text)}


@_recent
def merge_finely(base: bytes, fork: bytes, upstream: bytes, clash: Clash = refuse) -> bytes | None:
    """By lines; where edits overlap, by tokens; and where those overlap too, as `clash` says for the lines."""

    def by_tokens(old: Items, one: Items, other: Items) -> Items | None:
        merged = merge_tokens(b"".join(old), b"".join(one), b"".join(other)) if old else None
        return clash(old, one, other) if merged is None else [merged]

    return merge_lines(base, fork, upstream, by_tokens)


@_recent
def distance(one: bytes, other: bytes) -> int:
    """How many tokens must go or come to make one text the other, layout aside."""
    changes = edits(_tokens_of(one), _tokens_of(other))
    return sum(edit.end - edit.start + edit.new_end - edit.new_start for edit in changes)
