"""Read the tables of cuda_to_hip_mappings.py, in any of its three shapes, without running it."""

import ast
import re
import warnings
from functools import lru_cache
from typing import NamedTuple

from msgspec import Struct

from ifubot.text.prose import PYTHON_STRING

FILE_NAME = "cuda_to_hip_mappings.py"
# In v1 these tags limit an entry to some sources; hipify ignores all others.
SCOPE_TAGS = frozenset({"API_CAFFE2", "API_PYTORCH", "API_SPARSE", "API_SPECIAL"})

_GAP = rb"(?:\s++|#[^\n]*+)*+"
# A backslash is stepped over with what follows, or each escaped quote of an unclosed string would start a new search.
_OPENING = re.compile(
    rb"#[^\n]*|\\.|%s|(?:^|(?<=\xef\xbb\xbf))(?P<name>\w++)[ \t]*+(?::[^=\n]*+)?=\s*+" % PYTHON_STRING
    + rb"(?P<call>(?:collections\.)?(?:OrderedDict|dict)\s*+\(%s)?(?P<bracket>(?(call)[\[{]|\{))" % _GAP,
    re.MULTILINE | re.DOTALL,
)
_LINE_END = re.compile(rb"(?:[ \t]*+(?:#[^\n]*+)?\r?\n)?")
_LEAD = re.compile(rb"(?:[ \t\r]*+(?:#[^\n]*+)?\n)*+")
_CLOSING = re.compile(rb"\s*+[\]}](?:%s,?%s\))?" % (_GAP, _GAP) + _LINE_END.pattern)
_TOKEN = re.compile(rb"#[^\n]*|\\.|%s|[][(){},]" % PYTHON_STRING, re.DOTALL)
_COMMENT = re.compile(rb"\\.|%s|(#[^\r\n]*)" % PYTHON_STRING, re.DOTALL)
# Nearly every entry is plain, and a pattern reads those ten times faster than `ast` does.
_KEY = rb'"([^"\\\n]*+)"'
_VALUE = rb'(?P<tuple>\(\s*+)?"([^"\\\n]*+)"(?(tuple)((?:\s*+,\s*+[A-Za-z_]\w*+)*+)\s*+,?\s*+\))'
_PLAIN = {
    b"[": re.compile(rb"[ \t]*+\(\s*+%s\s*+,\s*+%s\s*+,?\s*+\)(?=[ \t]*+,)" % (_KEY, _VALUE)),
    b"{": re.compile(rb"[ \t]*+%s\s*+:\s*+%s(?=[ \t]*+,)" % (_KEY, _VALUE)),
}
_COMMA = re.compile(rb"(?P<comma>%s,)?" % _GAP + _LINE_END.pattern)


class Mapping(NamedTuple):
    """One entry of a table. `lead + code + tail` is its text."""

    key: str
    target: str  # the HIP name, or an expression in normal form
    tags: tuple[str, ...]  # CONV_*, API_* and the unsupported flag; none in v2
    computed: bool  # `target` is an expression
    line: int
    lead: bytes  # the comments and blank lines above it
    code: bytes  # from its indentation to its last bracket or quote
    tail: bytes  # its comma, a comment and the line's end, as far as it has them

    @property
    def targets(self) -> tuple[str, ...]:
        """Every HIP name that the key may become."""
        if not self.computed:
            return (self.target,)
        nodes = ast.walk(ast.parse(self.target, mode="eval"))
        return tuple(node.value for node in nodes if isinstance(node, ast.Constant) and isinstance(node.value, str))

    @property
    def remarks(self) -> tuple[bytes, ...]:
        """The comments inside it and at its end."""
        text = self.code + self.tail
        return tuple(filter(None, _COMMENT.findall(text))) if b"#" in text else ()


class MappingTable(Struct, frozen=True):
    name: str
    opening: bytes
    entries: tuple[Mapping, ...]
    footer: bytes  # comments after the last entry
    closing: bytes
    pairs: bool  # a list of pairs, as against a dict literal


class Mappings(Struct, frozen=True):
    pieces: tuple[bytes | MappingTable, ...]  # the whole file, in order
    unreadable: tuple[str, ...]  # tables that hold something other than entries; they stay text

    @property
    def tables(self) -> list[MappingTable]:
        return [piece for piece in self.pieces if isinstance(piece, MappingTable)]


def is_mappings(path: str) -> bool:
    return path.rpartition("/")[2] == FILE_NAME


@lru_cache(maxsize=8)  # the resolver, the checks and the drift audit read the same few versions
def parse(text: bytes) -> Mappings:
    pieces: list[bytes | MappingTable] = []
    unreadable = []
    at = done = 0
    line = 1
    while found := _OPENING.search(text, at):
        at = found.end()
        if not found["name"]:
            continue
        start_line = line + text.count(b"\n", done, found.start())
        table, at = _table(text, found, start_line)
        if table:
            pieces += [text[done : found.start()], table]
            done, line = at, start_line + text.count(b"\n", found.start(), at)
        else:
            unreadable.append(found["name"].decode())
    return Mappings((*pieces, text[done:]), tuple(unreadable))


def _end(pattern: re.Pattern[bytes], text: bytes, at: int) -> int:
    found = pattern.match(text, at)
    return found.end() if found else at


def _table(text: bytes, opening: re.Match[bytes], line: int) -> tuple[MappingTable | None, int]:
    """The table, if it can be read, and the offset at which reading stopped."""
    bracket = opening["bracket"]
    at = _end(_LINE_END, text, opening.end())
    head = text[opening.start() : at]
    line += head.count(b"\n")
    entries: list[Mapping] = []
    while True:
        start = _end(_LEAD, text, at)
        lead = text[at:start]
        if plain := _PLAIN[bracket].match(text, start):
            end = plain.end()
            key, _, target, tags = plain.groups(b"")
            fields = key.decode(errors="replace"), target.decode(errors="replace"), _tags(tags), False
        elif closing := _CLOSING.match(text, start):
            table = MappingTable(opening["name"].decode(), head, tuple(entries), lead, closing[0], bracket == b"[")
            return table, closing.end()
        else:
            end = _item_end(text, start)
            if not (read := _read_item(text[start:end], bracket)):
                return None, end
            fields = read
        after = _end(_COMMA, text, end)
        entries.append(Mapping(*fields, line + lead.count(b"\n"), lead, text[start:end], text[end:after]))
        line += text.count(b"\n", at, after)
        at = after


@lru_cache(maxsize=1024)
def _tags(text: bytes) -> tuple[str, ...]:
    return tuple(text.decode().replace(",", " ").split())


def _item_end(text: bytes, start: int) -> int:
    """Where the code before the next comma or closing bracket of the table ends."""
    depth, at, end = 0, start, start
    for token in _TOKEN.finditer(text, start):
        if between := text[at : token.start()].rstrip():
            end = at + len(between)
        mark, at = token[0][:1], token.end()
        if not depth and mark in b",)]}":
            return end
        depth += (mark in b"([{") - (mark in b")]}")
        if mark != b"#":
            end = at
    return len(text)


def _read_item(code: bytes, bracket: bytes) -> tuple[str, str, tuple[str, ...], bool] | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            item = ast.parse(f"{{{code.decode(errors='replace')}}}", mode="eval").body
        match item:
            case ast.Dict([ast.Constant(str(key))], [value]) if bracket == b"{":
                pass
            case ast.Set([ast.Tuple([ast.Constant(str(key)), value])]) if bracket == b"[":
                pass
            case _:
                return None
        target, *rest = value.elts if isinstance(value, ast.Tuple) else [value]
        tags = tuple(map(ast.unparse, rest))
        if isinstance(target, ast.Constant) and isinstance(target.value, str):
            return key, target.value, tags, False
        return key, ast.unparse(target), tags, True
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None
