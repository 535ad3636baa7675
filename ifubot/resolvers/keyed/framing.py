"""Merge a file in a plain form (LF, no BOM, a blank line first, a newline last), then give it its own form back."""

from codecs import BOM_UTF8
from collections.abc import Callable, Iterable
from itertools import groupby

from msgspec.structs import replace

from ifubot.conflicts.case import Case
from ifubot.model import Hunk, Parts, Proposal
from ifubot.resolvers.keyed.verdicts import changed, decided

Merge = Callable[[bytes, bytes, bytes], Iterable[bytes | Hunk]]  # base, fork, upstream


class UnreadableError(Exception):
    """The file cannot be merged by key without guessing."""


def merge_plainly(case: Case, resolver: str, merge: Merge) -> Parts | None:
    files = (case.base, case.fork, case.upstream)
    if any(file.count(b"\r") > file.count(b"\r\n") for file in files):
        return None  # a lone CR ends a line for pip and Python, and not for git
    if any(b"\0" in file for file in files):
        return None  # the resolvers mark places with it
    crlf = [file.count(b"\r\n") * 2 > file.count(b"\n") for file in files]
    if any(mostly and file.count(b"\r\n") < file.count(b"\n") for file, mostly in zip(files, crlf, strict=True)):
        crlf = [False] * 3  # mixed endings stay as they are
    base, fork, upstream = map(_plain, files, crlf)
    try:
        parts = _joined(merge(base, fork, upstream), resolver)
    except UnreadableError:
        return None
    if all(isinstance(part, bytes) for part in parts):  # a conflict needs a hunk to say how it was settled
        text = b"".join(part for part in parts if isinstance(part, bytes))
        parts = [_signed(decided(Hunk(base, fork, upstream), text, "The sides' changes do not clash."), resolver)]
    _trim(parts, range(len(parts)), lambda text: text.removeprefix(b"\n"))
    if changed(*(file[-1:] not in b"\n" for file in files)):
        _trim(parts, reversed(range(len(parts))), lambda text: text.removesuffix(b"\n"))
    if changed(*crlf):
        parts = [_rewritten(part, lambda text: text.replace(b"\n", b"\r\n")) for part in parts]
    if changed(*(file.startswith(BOM_UTF8) for file in files)):
        parts[0] = _rewritten(parts[0], lambda text: BOM_UTF8 + text)
    return tuple(part for part in parts if part)


def _plain(file: bytes, crlf: bool) -> bytes:
    text = (file.replace(b"\r\n", b"\n") if crlf else file).removeprefix(BOM_UTF8)
    return text and b"\n" + text.removesuffix(b"\n") + b"\n"


def _joined(parts: Iterable[bytes | Hunk], resolver: str) -> list[bytes | Hunk]:
    """Each run of text as one part, and each hunk signed."""
    joined: list[bytes | Hunk] = []
    for kind, run in groupby(filter(None, parts), type):
        if kind is bytes:
            joined.append(b"".join(part for part in run if isinstance(part, bytes)))
        else:
            joined += (_signed(part, resolver) for part in run if isinstance(part, Hunk))
    return joined


def _trim(parts: list[bytes | Hunk], order: Iterable[int], cut: Callable[[bytes], bytes]) -> None:
    """Cut at the file's edge, which is in the first part that leaves any text."""
    for index in order:
        part = parts[index]
        parts[index] = _rewritten(part, cut)
        if part.decision.text if isinstance(part, Hunk) and part.decision else part:
            return


def _with_answers(hunk: Hunk, alter: Callable[[Proposal], Proposal]) -> Hunk:
    return replace(hunk, decision=hunk.decision and alter(hunk.decision), suggestions=(*map(alter, hunk.suggestions),))


def _signed(hunk: Hunk, resolver: str) -> Hunk:
    return _with_answers(hunk, lambda answer: replace(answer, resolver=resolver))


def _rewritten(part: bytes | Hunk, rewrite: Callable[[bytes], bytes]) -> bytes | Hunk:
    return rewrite(part) if isinstance(part, bytes) else rewritten(part, rewrite)


def rewritten(hunk: Hunk, rewrite: Callable[[bytes], bytes]) -> Hunk:
    """The same change to each of a hunk's versions and answers."""
    hunk = replace(hunk, base=rewrite(hunk.base), fork=rewrite(hunk.fork), upstream=rewrite(hunk.upstream))
    return _with_answers(hunk, lambda answer: replace(answer, text=rewrite(answer.text)))
