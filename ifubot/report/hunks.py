"""Where each hunk of a conflict is, and what an answer to it comes to."""

from collections.abc import Iterator
from typing import NamedTuple

from ifubot.model import NAMED, SIDES, Conflict, Hunk, Proposal
from ifubot.text import markers
from ifubot.text.diff import lines


class Placed(NamedTuple):
    number: int
    hunk: Hunk
    line: int  # where it starts in the file with settled hunks applied and markers on the rest
    before: bytes  # the merged text on either side, as far as the next hunk
    after: bytes


def placed(conflict: Conflict) -> Iterator[Placed]:
    line, number = 1, 0
    texts = [b"", *(part if isinstance(part, bytes) else b"" for part in conflict.parts), b""]
    for before, part, after in zip(texts, conflict.parts, texts[2:], strict=False):
        if isinstance(part, Hunk):
            number += 1
            yield Placed(number, part, line, before, after)
            part = part.decision.text if part.decision else markers.marked(part)
        line += part.count(b"\n")


def gist(hunk: Hunk, text: bytes) -> str:
    if not text:
        return "no lines" + next((f", as in {NAMED[side]}" for side in reversed(SIDES) if not hunk.side(side)), "")
    known = {
        hunk.upstream + hunk.fork: "upstream's lines, then the fork's",
        hunk.fork + hunk.upstream: "the fork's lines, then upstream's",
        hunk.fork: "the fork's lines",
        hunk.upstream: "upstream's lines",
    }
    if text in known:
        return known[text]
    fork, upstream, own = (set(lines(each)) for each in (hunk.fork, hunk.upstream, text))
    return "lines from both sides" if own <= fork | upstream and own - fork and own - upstream else "a new version"


def file_gist(conflict: Conflict, proposal: Proposal) -> str:
    if not proposal.side:
        return "the merged file"
    owner = NAMED[proposal.side]
    absent = conflict.outcomes[proposal.side].get(conflict.path, True) is None
    return f"no file at this path, as in {owner}" if absent else f"{owner}'s version"
