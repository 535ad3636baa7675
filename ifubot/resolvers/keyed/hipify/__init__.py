"""Merge hipify mappings by table and key: the fork's changes are carried onto upstream's file, in upstream's shape."""

from codecs import BOM_UTF8

from ifubot.conflicts.case import Case
from ifubot.model import Parts
from ifubot.text.diff import newline


def merge(case: Case) -> Parts | None:
    # Most merges have no such conflict, and should not pay for loading these.
    from ifubot.formats.hipify import parse
    from ifubot.resolvers.keyed.hipify.entries import Judge
    from ifubot.resolvers.keyed.hipify.frame import Frame
    from ifubot.resolvers.keyed.hipify.tables import carry
    from ifubot.resolvers.keyed.hipify.versions import Versions

    texts = [case.base, case.fork, case.upstream]
    endings, marks = [newline(text) for text in texts], [text.startswith(BOM_UTF8) for text in texts]
    ending = endings[1] if endings[0] == endings[2] else endings[2]
    if len(set(endings)) > 1:
        texts = [text.replace(b"\r\n", b"\n").replace(b"\n", ending) for text in texts]
    base, fork, upstream = (parse(text.removeprefix(BOM_UTF8)) for text in texts)
    if not (versions := Versions.match(base, fork, upstream, ending)):
        return None
    frame = Frame(versions)
    judge = Judge(versions, frame.names())
    parts = frame.fill(carry(versions, judge), judge)
    return (BOM_UTF8, *parts) if parts and (marks[1] if marks[0] == marks[2] else marks[2]) else parts
