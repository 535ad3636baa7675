"""Merge a file in a plain form (LF, no BOM, a blank line first, a newline last), then give it its own form back."""

from codecs import BOM_UTF8
from collections.abc import Callable, Iterable
from itertools import groupby
from typing import TypeVar

from msgspec.structs import replace

from ifubot.conflicts.case import Case
from ifubot.model import Hunk, Parts, Proposal
from ifubot.resolvers.keyed.weaving import UnreadableError
from ifubot.text.diff import lines

_Value = TypeVar("_Value")


def changed(base: _Value, fork: _Value, upstream: _Value) -> _Value:
    """The value of the side that changed it; the fork's if both did."""
    return upstream if fork == base else fork


def merge_plainly(case: Case, resolver: str, merge: Callable[[bytes, bytes, bytes], Parts]) -> Parts | None:
    files = (case.base, case.fork, case.upstream)
    if any(file.count(b"\r") > file.count(b"\r\n") for file in files):
        return None  # a lone CR ends a line for pip, and not for git
    bom = changed(*(BOM_UTF8 if file.startswith(BOM_UTF8) else b"" for file in files))
    crlf = [file.count(b"\r\n") * 2 > file.count(b"\n") for file in files]
    unended = changed(*(file[-1:] not in b"\n" for file in files))
    if any(mostly and file.count(b"\r\n") < file.count(b"\n") for file, mostly in zip(files, crlf, strict=True)):
        crlf = [False] * 3  # mixed endings stay as they are
    plain = [_plain(file, convert) for file, convert in zip(files, crlf, strict=True)]
    try:
        parts = _at_issue(merge(*plain), case)
    except UnreadableError:
        return None
    if not any(isinstance(part, Hunk) for part in parts):
        text = b"".join(part for part in parts if isinstance(part, bytes))
        decision = Proposal(resolver, "The sides changed different lines.", text, certain=True)
        parts = [Hunk(plain[0], plain[1], plain[2], decision)]
    _trim(parts, range(len(parts)), lambda text: text.removeprefix(b"\n"))
    if unended:
        _trim(parts, reversed(range(len(parts))), lambda text: text.removesuffix(b"\n"))
    if changed(*crlf):
        parts = [_rewritten(part, lambda text: text.replace(b"\n", b"\r\n")) for part in parts]
    if bom:
        parts[0] = _rewritten(parts[0], lambda text: bom + text)
    return tuple(part for part in parts if part)


def _plain(file: bytes, crlf: bool) -> bytes:
    text = (file.replace(b"\r\n", b"\n") if crlf else file).removeprefix(BOM_UTF8)
    return text and b"\n" + text.removesuffix(b"\n") + b"\n"


def _at_issue(parts: Parts, case: Case) -> list[bytes | Hunk]:
    """A lone change that git merged by itself needs no hunk."""
    hunks = case.conflict.hunks
    conflicted = {
        line.strip() for hunk in hunks for line in lines(hunk.base + b"\n" + hunk.fork + b"\n" + hunk.upstream)
    }

    def fold(part: bytes | Hunk) -> bytes | Hunk:
        if isinstance(part, bytes) or not part.decision or len({part.base, part.fork, part.upstream}) == 3:
            return part
        touched = {line.strip() for line in set(lines(part.base)) ^ set(lines(part.decision.text))}
        return part if any(line and line in conflicted for line in touched) else part.decision.text

    joined: list[bytes | Hunk] = []
    for is_text, group in groupby(map(fold, parts), lambda part: isinstance(part, bytes)):
        run = list(group)
        joined += [b"".join(part for part in run if isinstance(part, bytes))] if is_text else run
    return joined


def _trim(parts: list[bytes | Hunk], order: Iterable[int], cut: Callable[[bytes], bytes]) -> None:
    """Cut at the file's edge, which is in the first part that leaves any text."""
    for index in order:
        part = parts[index]
        parts[index] = _rewritten(part, cut)
        if part.decision.text if isinstance(part, Hunk) and part.decision else part:
            return


def _rewritten(part: bytes | Hunk, rewrite: Callable[[bytes], bytes]) -> bytes | Hunk:
    if isinstance(part, bytes):
        return rewrite(part)
    decision = part.decision and replace(part.decision, text=rewrite(part.decision.text))
    suggestions = tuple(replace(proposal, text=rewrite(proposal.text)) for proposal in part.suggestions)
    return Hunk(rewrite(part.base), rewrite(part.fork), rewrite(part.upstream), decision, suggestions, part.note)
