"""Merge hipify mappings by table and key: the fork's changes are carried onto upstream's file, in upstream's shape."""

from ifubot.conflicts.case import Case
from ifubot.formats.hipify import parse
from ifubot.model import Parts
from ifubot.resolvers.keyed.framing import merge_plainly
from ifubot.resolvers.keyed.hipify.entries import Judge
from ifubot.resolvers.keyed.hipify.frame import Frame
from ifubot.resolvers.keyed.hipify.tables import carry
from ifubot.resolvers.keyed.hipify.versions import Versions


def merge(case: Case) -> Parts | None:
    return merge_plainly(case, "hipify", _merge)


def _merge(*texts: bytes) -> Parts:
    # Without the opening blank line these are the texts that the checks and audits parse too.
    base, fork, upstream = (parse(text.removeprefix(b"\n")) for text in texts)
    versions = Versions.match(base, fork, upstream)
    frame = Frame(versions)
    judge = Judge(versions, frame.names())
    return (b"\n", *frame.fill(carry(versions, judge), judge))
