"""Conflict markers: read them into parts, and write parts back."""

import re
from collections.abc import Callable

from ifubot.model import Hunk, Parts, Side
from ifubot.text.diff import newline

# Opening and closing markers only: a row of `=` is as often an underline.
MARKER = re.compile(rb"^(?:<{7,}|>{7,})(?: .*)?\r?$", re.MULTILINE)


def parse(text: bytes, size: int = 7) -> Parts:
    """Cut a file at diff3 markers of exactly this size. Markers that do not form a whole hunk stay text."""
    marker = re.compile(rb"^(<{%d}|\|{%d}|={%d}|>{%d})(?: .*)?\r?(?:\n|\Z)" % ((size,) * 4), re.MULTILINE)
    parts: list[bytes | Hunk] = []
    run: list[re.Match[bytes]] = []
    at = 0
    for found in marker.finditer(text):
        if found[1][0] == ord("<"):
            run = [found]
        elif run and found[1][0] == b"<|=>"[len(run)]:
            run.append(found)
        if len(run) == 4:
            fork, base, upstream = (text[run[i].end() : run[i + 1].start()] for i in range(3))
            parts += [text[at : run[0].start()], Hunk(base, fork, upstream)]
            at, run = found.end(), []
    return tuple(part for part in (*parts, text[at:]) if part)


def marked(hunk: Hunk, ending: bytes = b"\n") -> bytes:
    sections = ((b"<<<<<<< fork", hunk.fork), (b"||||||| base", hunk.base), (b"=======", hunk.upstream))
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
