"""Lines of code as HTML, with syntax colours and the words that changed.

A hunk starts and ends anywhere, in a string or a comment too, so each line is coloured by itself.
"""

import keyword
import re
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from html import escape
from itertools import accumulate, groupby, pairwise
from pathlib import PurePosixPath

from ifubot.report.hunks import GAP, Row
from ifubot.report.markup import Element, tag
from ifubot.text.diff import edits, tokens

_STRING = r""""(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'"""
_C_WORDS = """alignas auto bool break case catch char class const constexpr continue decltype default delete do double
else enum explicit extern false float for friend goto if inline int long namespace new noexcept nullptr operator
override private protected public return short signed sizeof static static_assert static_cast struct switch template
this throw true try typedef typename union unsigned using virtual void volatile while __global__ __device__ __host__"""
_SCRIPT_WORDS = """case do done elif else elseif endforeach endfunction endif endmacro esac export false fi for foreach
function if in local macro return set then true while AND NOT OR ARG COPY ENV FROM RUN"""
_LANGUAGES = (  # suffixes or names; comments; what opens a directive; keywords
    (".py .pyi .pyx .bzl .bazel", "#.*", "@", " ".join(keyword.kwlist)),
    (
        ".c .cc .cpp .cxx .h .hh .hpp .cu .cuh .hip .inc .inl .m .mm .metal .cl .td .mlir .proto .java .js .ts .rs .go",
        r"//.*|/\*.*?(?:\*/|$)|(?:^|(?<=^ )|(?<=^   ))\*(?: .*|/|$)",
        "# *",
        _C_WORDS,
    ),
    (".sh .cmake .yml .yaml .toml .cfg .ini .txt .json .in dockerfile makefile", r"(?<!\S)#.*", r"\$", _SCRIPT_WORDS),
)
_ROW_CLASS = {"-": "del", "+": "ins", " ": "same", "F": "fork", "U": "upstream", GAP: "gap"}
_LEAST_SHARED = 0.35  # of a replaced stretch; with less in common, marking words is only noise
Span = tuple[int, int]


@cache
def _lexer(path: str) -> re.Pattern[str] | None:
    """Each group is named after its class in the style sheet."""
    file = PurePosixPath(path.lower())
    for names, comment, directive, words in _LANGUAGES:
        if {file.suffix, file.stem} & set(names.split()):
            keywords = rf"{directive}[\w.]+|\b(?:{'|'.join(words.split())})\b"
            return re.compile(
                rf"(?=\S)(?:(?P<c>{comment})|(?P<s>{_STRING})|(?P<k>{keywords})|\b(?:(?P<n>\d[\w.]*)|(?P<f>\w++)(?=\()))"
            )
    return None


def _colours(text: str, path: str) -> Iterator[tuple[int, int, str | None]]:
    """The whole line as stretches, each with its class or none."""
    at = 0
    lexer = _lexer(path)
    for found in lexer.finditer(text) if lexer else ():
        yield at, found.start(), None
        yield found.start(), found.end(), found.lastgroup
        at = found.end()
    yield at, len(text), None


def _changed_words(old: str, new: str) -> tuple[list[Span], list[Span]]:
    before, after = tokens(old.encode()), tokens(new.encode())
    old_at, new_at = ([0, *accumulate(len(token.decode()) for token in side)] for side in (before, after))
    found = edits(before, after)
    removed = [(old_at[edit.start], old_at[edit.end]) for edit in found if edit.end > edit.start]
    added = [(new_at[edit.new_start], new_at[edit.new_end]) for edit in found if edit.new_end > edit.new_start]
    shared = len("".join(old.split())) - sum(len("".join(old[start:end].split())) for start, end in removed)
    alike = shared >= _LEAST_SHARED * min(len("".join(side.split())) for side in (old, new))
    return (removed, added) if alike else ([], [])


def _masks(text: str, spans: Sequence[Span]) -> list[str]:
    """For each line, a "1" under every changed character. Changes that only a blank parts are joined."""
    mask = bytearray(b"0" * len(text))
    for (_, last), (start, end) in zip([(0, -2), *spans], spans, strict=False):
        start = last if last >= 0 and text[last:start] == " " else start
        mask[start:end] = b"1" * (end - start)
    starts = [0, *accumulate(len(line) + 1 for line in text.split("\n"))]
    return [mask[start : end - 1].decode() for start, end in pairwise(starts)]


def _marks(rows: Sequence[Row]) -> list[str]:
    groups = [(sign, [row.text for row in group]) for sign, group in groupby(rows, key=lambda row: row.sign)]
    masks = [[""] * len(texts) for _, texts in groups]
    for at in range(len(groups) - 1):
        if (groups[at][0], groups[at + 1][0]) == ("-", "+"):
            old, new = "\n".join(groups[at][1]), "\n".join(groups[at + 1][1])
            removed, added = _changed_words(old, new)
            masks[at], masks[at + 1] = _masks(old, removed), _masks(new, added)
    return [mask for group in masks for mask in group]


@lru_cache(maxsize=4096)  # context and answers repeat the lines of the sides
def _painted(text: str, mask: str, path: str) -> str:
    """Built as a string, since a large page has tens of thousands of lines."""
    pieces = []
    for start, end, kind in _colours(text, path):
        while start < end:
            marked = mask[start : start + 1] == "1"
            stop = end if (found := mask.find("0" if marked else "1", start, end)) < 0 else found
            piece = escape(text[start:stop], quote=False)
            piece = f"<span class={kind}>{piece}</span>" if kind else piece
            pieces.append(f"<mark>{piece}</mark>" if marked else piece)
            start = stop
    return "".join(pieces).replace("</mark><mark>", "")


def _line(row: Row, mask: str, path: str) -> str:
    indent = len(row.text) - len(row.text.lstrip(" "))
    hanging = f" style=--indent:{indent}" if indent else ""
    return (
        f"<div class={_ROW_CLASS[row.sign]}{hanging}>{_painted(row.text, mask, '' if row.sign == GAP else path)}</div>"
    )


def listing(rows: Sequence[Row], path: str, before: Sequence[Row] = (), after: Sequence[Row] = ()) -> Element:
    def lines(shown: Sequence[Row]) -> Element:
        return Element("".join(_line(row, mask, path) for row, mask in zip(shown, _marks(shown), strict=True)))

    around = [tag("div.context", lines(shown)) if shown else None for shown in (before, after)]
    return tag("div.code", around[0], lines(rows), around[1])
