"""C++ as one build sees it, with a single branch of each `#if`."""

import re
from typing import NamedTuple

from ifubot.checks.source import Source

_CONDITIONAL = re.compile(rb"[ \t]*+#[ \t]*+(if|el|endif)")


class Branch(NamedTuple):
    start: int  # the row of its directive
    in_first: bool  # whether a build that takes each first branch has it
    in_last: bool


def branches_of(source: Source) -> list[Branch]:
    """The branch of the preprocessor that each line is in. A directive is in no build."""
    lines = source.code.split(b"\n")
    words = [found[1] if (found := _CONDITIONAL.match(line)) else None for line in lines]
    followed = set()
    opened: list[int] = []
    for row, word in enumerate(words):
        if word in (b"el", b"endif") and opened:
            followed.add((opened.pop(), word))
        if word in (b"if", b"el"):
            opened.append(row)
    stack, branches, continued = [Branch(-1, True, True)], [], False
    for row, word in enumerate(words):
        if word in (b"el", b"endif") and len(stack) > 1:
            stack.pop()
        if word in (b"if", b"el"):
            outer = stack[-1]
            stack.append(Branch(row, outer.in_first and word == b"if", outer.in_last and (row, b"el") not in followed))
        branches.append(Branch(row, False, False) if word or continued else stack[-1])
        continued = bool(word or continued) and lines[row].endswith(b"\\")
    return branches


def one_build(lines: list[bytes], branches: list[Branch], first: bool) -> bytes:
    """The grammar knows `#if` only between whole statements, and a fork puts it anywhere."""
    kept = (branch.in_first if first else branch.in_last for branch in branches)
    return b"\n".join(line if keep else b"" for line, keep in zip(lines, kept, strict=True))
