"""Merge three lists of keyed entries and plain lines. Order and content merge apart: an entry may move and change."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import takewhile

from msgspec import Struct

from ifubot.conflicts.case import Case
from ifubot.model import Hunk, Parts, Proposal
from ifubot.resolvers.keyed.framing import UnreadableError
from ifubot.resolvers.keyed.verdicts import changed, uncontested
from ifubot.text.diff import edits, lines
from ifubot.text.three_way import clusters, version

Item = tuple[str | None, bytes]  # a key, or None for a line that has none, and the text
Settle = Callable[[str, Hunk], Parts]  # asked about each key that the sides changed differently
_KEY = b"\0"  # starts a key's place in an outline


class _Place(Struct, frozen=True):
    token: bytes
    rank: int  # of a key's places, the first of the highest rank gets its text


def weave(base: Sequence[Item], fork: Sequence[Item], upstream: Sequence[Item], settle: Settle) -> Parts:
    (old, old_texts), (own, own_texts), (new, new_texts) = map(_outline, (base, fork, upstream))
    woven = [piece for region in _regions(old, own, new) for piece in _combine(*region)]
    chosen: dict[bytes, _Place] = {}
    for piece in woven:
        if isinstance(piece, _Place) and piece.rank > chosen.setdefault(piece.token, piece).rank:
            chosen[piece.token] = piece
    parts: list[bytes | Hunk] = []
    for piece in woven:
        if not isinstance(piece, _Place):
            parts.append(piece)
        elif chosen[piece.token] is piece:
            hunk = Hunk(old_texts[piece.token], own_texts[piece.token], new_texts[piece.token])
            key = piece.token.split(_KEY)[1].decode(errors="surrogateescape")
            parts += uncontested(hunk, key) or settle(key, hunk)
    return tuple(parts)


def at_issue(case: Case, parts: Parts) -> Iterator[bytes | Hunk]:
    """The same parts, but that a lone change which git merged by itself is text, and no hunk."""
    versions = (text for hunk in case.conflict.hunks for text in (hunk.base, hunk.fork, hunk.upstream))
    conflicted = {line.strip() for text in versions for line in lines(text)} - {b""}
    for part in parts:
        if isinstance(part, Hunk) and part.decision and len({part.base, part.fork, part.upstream}) < 3:
            touched = set(lines(part.base)) ^ set(lines(part.decision.text))
            yield part.decision.text if conflicted.isdisjoint(map(bytes.strip, touched)) else part
        else:
            yield part


def _outline(items: Sequence[Item]) -> tuple[list[bytes], dict[bytes, bytes]]:
    outline = []
    texts: dict[bytes, bytes] = defaultdict(bytes)
    seen: Counter[str] = Counter()
    for key, text in items:
        if key is not None:
            seen[key] += 1
            texts[token := b"\0%s\0%d" % (key.encode(errors="surrogateescape"), seen[key])] = text
        outline.append(text if key is None else token)
    return outline, texts


def _regions(
    base: list[bytes], fork: list[bytes], upstream: list[bytes]
) -> Iterator[tuple[list[bytes], list[bytes], list[bytes], bytes]]:
    """Stretches of the three outlines, and the base's next item. Edits that merely touch stay apart."""
    at = 0
    for start, end, own, new in clusters(edits(base, fork), edits(base, upstream)):
        alike, old = base[at:start], base[start:end]
        yield alike, alike, alike, b""
        forked = list(version(fork, own, start, end)) if own else old
        updated = list(version(upstream, new, start, end)) if new else old
        yield old, forked, updated, b"".join(base[end : end + 1])
        at = end
    yield base[at:], base[at:], base[at:], b""


def _is_key(item: bytes) -> bool:
    return item.startswith(_KEY)


def _is_comment(item: bytes) -> bool:
    return item.lstrip().startswith(b"#")


def _prose(items: list[bytes]) -> list[bytes]:
    return [item for item in items if item.strip() and not _is_key(item)]


def _combine(
    base: list[bytes], fork: list[bytes], upstream: list[bytes], following: bytes
) -> Iterator[bytes | Hunk | _Place]:
    # A key that one side removed keeps a place, for the hunk that it needs if the other side changed it.
    yield from (_Place(item, 0) for item in base if _is_key(item))
    old, own, new = set(base), set(fork), set(upstream)
    merged: Sequence[bytes | Hunk]
    if fork == upstream or base in (fork, upstream):
        merged = changed(base, fork, upstream)
    elif set(_prose(base)) - own - new and _prose(fork) != _prose(upstream):
        merged = _reworded(base, fork, upstream)
    else:
        dropped = old - (own & new)
        merged = _union([i for i in fork if i not in dropped], [i for i in upstream if i not in dropped], following)
    for previous, item in zip((b"", *merged), merged, strict=False):
        if isinstance(item, bytes) and _is_key(item):
            described = isinstance(previous, bytes) and _is_comment(previous)
            yield _Place(item, 1 + (item in new) + 2 * described)
        else:
            yield item


def _union(fork: list[bytes], upstream: list[bytes], following: bytes) -> list[bytes]:
    """Both sides' items, the shared ones once."""
    own, new = set(fork), set(upstream)
    if not (own <= new or new <= own or any(map(_is_key, own & new))):
        # A closing comment describes the entry after it, or else the one before it.
        leads, trails = _is_comment(fork[-1]), _is_comment(upstream[0]) and not any(map(_is_key, upstream))
        return upstream + fork if (leads if _is_key(following) else trails and not leads) else fork + upstream
    merged, at = [], 0
    for edit in edits(fork, upstream):
        merged += fork[at : edit.end] + upstream[edit.new_start : edit.new_end]
        at = edit.end
    return merged + fork[at:]


def _reworded(base: list[bytes], fork: list[bytes], upstream: list[bytes]) -> list[bytes | Hunk]:
    """One hunk for plain lines that both sides rewrote, between the keys that come before and after them."""
    before: list[bytes] = []
    after: list[bytes] = []
    texts = []
    for side in (fork, upstream):
        first = list(takewhile(_is_key, side))
        last = list(takewhile(_is_key, side[len(first) :][::-1]))[::-1]
        middle = side[len(first) : len(side) - len(last)]
        if any(map(_is_key, middle)):
            raise UnreadableError
        before, after = before + first, after + last
        texts.append(b"".join(middle))
    suggestions = (
        Proposal("", "Both sides rewrote these lines. This is upstream's text.", texts[1]),
        Proposal("", "Both sides rewrote these lines. This is the fork's text.", texts[0]),
    )
    old = b"".join(item for item in base if not _is_key(item))
    return [*before, Hunk(old, texts[0], texts[1], None, suggestions if texts[1] else suggestions[::-1]), *after]
