"""Conflict markers: recognise them, read them into parts, and write parts back."""

import re
from collections.abc import Callable, Iterator

from ifubot.model import Hunk, Parts, Side
from ifubot.text.diff import newline

SIGNS = (b"<<<<<<<", b"|||||||", b"=======", b">>>>>>>")  # how each marker begins
# Opening and closing markers only: a row of `=` is as often an underline.
MARKER = re.compile(rb"^(?:<{7,}|>{7,})(?: .*)?\r?$", re.MULTILINE)
MARKER_FOR_GREP = "^(<{7,}|>{7,}) "
# As git writes them, with a label: no drawn line counts, so it can judge files that no merge made.
LABELLED_MARKER = re.compile(rb"^(?:<{7,8}|>{7,8}) \S", re.MULTILINE)
# Any of the four, as a whole line without its ending. The caller must tell an underline by what is around it.
ANY_MARKER = re.compile(rb"(?:<{7,}|>{7,}|\|{7,})(?:[ \t].*)?|={7}[ \t]*")
OWN_OPENING = b"<<<<<<< fork"

_OUTERMOST = re.compile(rb"^(?:<{7}(?: .*)?\r?\n|>{7}(?: .*)?\r?(?:\n|\Z))", re.MULTILINE)
_MOST_READINGS = 50
_LABELS = {b"<": b" fork", b"|": b" base", b"=": b"", b">": b" upstream"}


def blocks(text: bytes) -> Iterator[tuple[int, int]]:
    """The offsets of each stretch from an opening marker to its closing one, whatever lies between."""
    start = None
    for found in _OUTERMOST.finditer(text):
        if found[0].startswith(b"<"):
            start = found.start()
        elif start is not None:
            yield start, found.end()
            start = None


def parse(text: bytes, size: int = 7, fits: Callable[[Hunk], bool] = lambda hunk: True) -> Parts:
    """Cut a file at diff3 markers of exactly this size. Markers that do not form a whole hunk stay text.

    Where a hunk has an underline as wide as its `=` marker, the first reading that `fits` is taken.
    """
    marker = re.compile(rb"^(?:(<{%d}|\|{%d}|>{%d}) .*|={%d}\r?)(?:\n|\Z)" % ((size,) * 4), re.MULTILINE)
    parts: list[bytes | Hunk] = []
    run: list[re.Match[bytes]] = []
    at = 0
    for found in marker.finditer(text):
        sign = found[0][:1]
        if sign == b"<":
            run = [found]
        elif (sign == b"|" and len(run) == 1) or (sign == b"=" and 1 < len(run) < _MOST_READINGS):
            run.append(found)
        elif sign == b">" and len(run) > 2:
            fork, start, end = text[run[0].end() : run[1].start()], run[1].end(), found.start()
            readings = [Hunk(text[start : rule.start()], fork, text[rule.end() : end]) for rule in run[2:]]
            parts += [text[at : run[0].start()], next(filter(fits, readings[:-1]), readings[-1])]
            at, run = found.end(), []
    return tuple(part for part in (*parts, text[at:]) if part)


def size_in(text: bytes, least: int) -> int | None:
    """The size of the outermost markers that are at least this wide. Git widens those of an inner merge."""
    openings = re.findall(rb"\n(<{%d,}+) " % least, b"\n" + text)
    return min(map(len, openings), default=None)


def narrowed(text: bytes, size: int) -> bytes:
    """Markers of this size as a person expects them, and those nested in them a little wider."""
    awaited: set[int] = set()  # the sizes whose `=` marker comes next

    def narrow(found: re.Match[bytes]) -> bytes:
        sign, width = found[1][:1], len(found[1])
        if sign == b"=" and width not in awaited:
            return found[0]  # an underline
        (awaited.add if sign == b"|" else awaited.discard)(width)
        return sign * (width - size + 7) + _LABELS[sign]

    marker = rb"^((?:<{%d,}+|\|{%d,}+|>{%d,}+)(?= )|={%d,}+(?=\r?$))[^\r\n]*" % ((size,) * 4)
    return re.sub(marker, narrow, text, flags=re.MULTILINE)


def taking(text: bytes, size: int, side: Side) -> bytes:
    return render(parse(text, size), lambda hunk: hunk.side(side))


def marked(hunk: Hunk, ending: bytes = b"\n") -> bytes:
    sections = ((OWN_OPENING, hunk.fork), (b"||||||| base", hunk.base), (b"=======", hunk.upstream))
    text = b"".join(mark + ending + side + (ending if side[-1:] not in b"\n" else b"") for mark, side in sections)
    return text + b">>>>>>> upstream" + ending


def render(parts: Parts, choose: Callable[[Hunk], bytes | None]) -> bytes:
    """The file with each hunk as `choose` answers it, and in markers where that gives None."""
    ending = newline(b"".join(part if isinstance(part, bytes) else part.fork + part.upstream for part in parts[:2]))
    pieces = []
    for part in parts:
        if isinstance(part, Hunk):
            answer = choose(part)
            part = marked(part, ending) if answer is None else answer
        pieces.append(part)
    return b"".join(pieces)


def as_decided(hunk: Hunk) -> bytes | None:
    return hunk.decision.text if hunk.decision else None


def as_suggested(hunk: Hunk) -> bytes | None:
    proposal = hunk.decision or next(iter(hunk.suggestions), None)
    return proposal.text if proposal else None


def as_side(side: Side) -> Callable[[Hunk], bytes]:
    """Settled hunks as decided, the others as this side has them."""
    return lambda hunk: hunk.decision.text if hunk.decision else hunk.side(side)
