"""Brackets and blocks that do not pair up: `#if`, CMake's `if()` and the shell's `if`, with their kin."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from ifubot.checks.candidate import Candidate
from ifubot.checks.source import LineCounter, Problem, Source
from ifubot.text.languages import language_of
from ifubot.text.tallies import differing_stretch


class _Blocks(NamedTuple):
    word: re.Pattern[bytes]
    closers: Mapping[str, str]  # of each opening word
    middles: Mapping[str, str]  # the closer of the block that each may stand in
    spelling: str = "{}"


_PREPROCESSOR = _Blocks(
    re.compile(rb"\n[ \t]*+#[ \t]*+(if|elif|else|endif)(?:n?def)?\b"),
    {"if": "endif"},
    {"elif": "endif", "else": "endif"},
    "#{}",
)
_BLOCKS = {
    "c++": _PREPROCESSOR,
    "braces": _PREPROCESSOR,
    "cmake": _Blocks(
        re.compile(rb"\n[ \t]*+((?:end|else)?(?:if|foreach|while|function|macro|block)|else)[ \t]*\(", re.IGNORECASE),
        {word: f"end{word}" for word in ("if", "foreach", "while", "function", "macro", "block")},
        {"elseif": "endif", "else": "endif"},
        "{}()",
    ),
    "shell": _Blocks(
        re.compile(
            rb"(?:[\n;&|(){]|(?<=\bthen|\belse) |(?<=\bdo) )[ \t]*+(if|elif|else|fi|case|esac|do|done)(?![^\s;)])"
        ),
        {"if": "fi", "case": "esac", "do": "done"},
        {"elif": "fi", "else": "fi"},
    ),
}
_BRACKETS = {"c++": ("{}", "()", "[]"), "braces": ("{}", "()", "[]"), "cmake": ("()",), "shell": ("{}",)}


def may_cross(candidate: Candidate) -> bool:
    """Blocks can only pair up wrongly anew where a line that opens or closes one differs from upstream's."""
    word = _BLOCKS[language_of(candidate.path)].word
    stretches = differing_stretch(b"\n" + candidate.merged, b"\n" + candidate.upstream)
    return not candidate.is_sum or any(map(word.search, stretches))


def find_blocks(source: Source) -> Iterator[Problem]:
    blocks, code = _BLOCKS[source.language], b"\n" + source.code
    counter = LineCounter(code)
    stack: list[tuple[str, int, bool]] = []  # the opening word, its line, and whether `else` has come

    def problem(word: str, line: int, fault: str) -> Problem:
        return Problem("syntax", f"{word} {fault}", line, f"`{blocks.spelling.format(word)}` {fault}.")

    for found in blocks.word.finditer(code):
        word, line = found[1].decode().lower(), counter.at(found.start(1)) - 1
        if word in blocks.closers:
            stack.append((word, line, False))
        elif not stack or blocks.closers[stack[-1][0]] != blocks.middles.get(word, word):
            yield problem(word, line, "has no block to belong to")
        elif word not in blocks.middles:
            stack.pop()
        elif stack[-1][2]:
            yield problem(word, line, "follows the block's last branch")
        else:
            stack[-1] = (*stack[-1][:2], word == "else")
    for word, line, _ in stack:
        yield problem(word, line, "is never closed")


def find_brackets(source: Source) -> Iterator[Problem]:
    for opening, closing in map(tuple, _BRACKETS[source.language]):
        if not (excess := source.code.count(opening.encode()) - source.code.count(closing.encode())):
            continue
        counter = LineCounter(source.code)
        unclosed, unopened = [], []
        for found in re.finditer(f"\\{opening}|\\{closing}".encode(), source.code):
            if found[0].decode() == opening:
                unclosed.append(counter.at(found.start()))
            elif unclosed:
                unclosed.pop()
            else:
                unopened.append(counter.at(found.start()))
        message = f"A `{opening}` is never closed." if excess > 0 else f"A `{closing}` closes nothing."
        for line in (unclosed if excess > 0 else unopened)[: abs(excess)]:
            yield Problem("syntax", message, line, message)
