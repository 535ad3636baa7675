"""Compare texts by which lines they have, and how often. It is much quicker than aligning them."""

from collections import Counter
from collections.abc import Iterable

from rapidfuzz.distance import Postfix, Prefix

TELLING = 4  # a line with fewer characters, such as a closing brace, turns up anywhere
_BLANKS = b" \t\r\f\v"


def stripped_lines(text: bytes) -> list[bytes]:
    return list(map(bytes.strip, text.split(b"\n")))


def line_counts(text: bytes) -> Counter[bytes]:
    """The lines that are not blank, without any of their white space."""
    return Counter(filter(None, text.translate(None, _BLANKS).split(b"\n")))


def telling(lines: Iterable[bytes]) -> list[bytes]:
    """Those that say something."""
    return [line for line in lines if len(line) >= TELLING]


def runs(lines: list[bytes], size: int) -> list[tuple[bytes, ...]]:
    """Each stretch of so many lines, blank ones aside."""
    filled = list(filter(None, lines))
    return list(zip(*(filled[start:] for start in range(size)), strict=False))


def differing_stretch(one: bytes, other: bytes, margin: int = 0) -> tuple[bytes, bytes]:
    """Both texts without the lines that they start and end with alike. A fork's edits mostly span little of a file."""
    start = Prefix.similarity(one, other)
    end = len(one) - Postfix.similarity(one[start:], other[start:])
    for _ in range(margin + 1):
        start = max(one.rfind(b"\n", 0, start), 0)
        end = one.find(b"\n", end) + 1 or len(one)
    return one[start:end], other[start : len(other) - (len(one) - end)]


def changed_lines(old: bytes, new: bytes) -> tuple[Counter[bytes], Counter[bytes]]:
    """The lines that the new text has more of, and those that it has fewer of."""
    before, after = (Counter(stretch.split(b"\n")) for stretch in differing_stretch(old, new))
    gains = Counter({line: after[line] - before[line] for line, _ in after.items() ^ before.items()})
    return +gains, -gains


def extra_lines(text: bytes, other: bytes) -> Counter[bytes]:
    """The lines that a text has more of than another."""
    return changed_lines(other, text)[0]
