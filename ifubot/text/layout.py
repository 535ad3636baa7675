"""Which of a text's layout has meaning, and what is left of the text without the rest."""

import re
from functools import lru_cache

from ifubot.text.diff import lines

_STRING = rb""""(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'"""
_CODE_TOKEN = re.compile(_STRING + rb"|(?<=define )\w+\(|\w+|\+\+|--|&&|\S")
# Outside code a blank separates words, so `a=b` is not `a = b`.
_WORD_TOKEN = re.compile(rb"""(?:%s|[^\s()])++|\S""" % _STRING)
_BRACES = re.compile(r"\.(c|cc|cpp|cxx|h|hh|hpp|hxx|cu|cuh|hip|inl|java|json|td|proto)$")
_CMAKE = re.compile(r"\.cmake$|CMakeLists\.txt$")
_PYTHON = (".py", ".pyi", ".bzl")
_VERBATIM = (".patch", ".diff", ".md", ".rst", ".csv", ".tsv", ".expect")
_ENDS_AT_NEWLINE = re.compile(rb"^\s*#|//|\s#")
_COMMENT = re.compile(rb"(%s)|(?:(?<!\S)#(?!\s*(?:if|el[si]|endif|include|define|pragma))|(?<!:)//).*" % _STRING)
_HEREDOC = rb"""<<-?\s*["']?(?P<end>\w+)\b.*?(?:\n\s*(?P=end)\b|\Z)"""
_LITERALS = {
    _PYTHON: rb"#[^\n]*|(\"\"\"|''').*?(?:\1|\Z)|" + _STRING,
    (".yaml", ".yml"): rb"(?m:^)([ -]*+)[^\n]*[|>][+\-\d]*[ \r]*+\n(?:\1[ ][^\n]*\n|[ \r]*+\n)*+",
    (".sh", ".bash"): rb"""(?<!\S)#[^\n]*|\\.|"(?:[^"\\]|\\.)*+"|'[^']*+'|""" + _HEREDOC,
    (".cmake", "CMakeLists.txt"): rb"""#[^\n]*|"(?:[^"\\]|\\.)*+\"""",
    (".toml",): rb"(\"\"\"|''').*?(?:\1|\Z)",
    ("",): rb"""\bR"(\w*)\(.*?(?:\)\1"|\Z)""",
}


def is_indented(path: str) -> bool:
    """Whether indentation may have meaning: in any file that is not known to be free-form."""
    return not (_BRACES.search(path) or _CMAKE.search(path))


def essence(path: str, text: bytes) -> tuple[bytes, ...]:
    """Tokens, with those line ends and indents that count. Two texts with one essence differ in layout alone."""
    if path.endswith(_VERBATIM):
        return tuple(text.splitlines())
    found: list[bytes] = []
    indented, python, depth = is_indented(path), path.endswith(_PYTHON), 0
    token = _CODE_TOKEN if python or _BRACES.search(path) else _WORD_TOKEN
    for line in text.replace(b"\\\r\n", b" ").replace(b"\\\n", b" ").split(b"\n"):
        tokens = token.findall(line)
        if tokens and ((indented and not depth) or tokens[0].startswith(b"#")):
            found.append(b"\n" + (indent(line) if indented and not depth else b""))
        found += tokens
        if python:
            code = tokens[: tokens.index(b"#")] if b"#" in tokens else tokens
            depth = max(0, depth + sum((token in b"([{") - (token in b")]}") for token in code))
        if _ENDS_AT_NEWLINE.search(line):
            found.append(b"\r")
    return tuple(found)


def indent(line: bytes) -> bytes:
    return line[: len(line) - len(line.lstrip(b" \t"))]


def without_comments(text: bytes) -> bytes:
    return _COMMENT.sub(rb"\1", text)


@lru_cache(maxsize=4)
def literals(path: str, file: bytes) -> frozenset[bytes]:
    """The strings, here-documents and YAML blocks that span lines. Every blank in them counts."""
    pattern = next(pattern for suffixes, pattern in _LITERALS.items() if path.endswith(suffixes))
    found = (match[0] for match in re.finditer(pattern, file.replace(b"\r\n", b"\n"), re.DOTALL))
    return frozenset(literal for literal in found if b"\n" in literal)


def differ_in_a_literal(path: str, files: tuple[bytes, bytes], texts: tuple[bytes, bytes]) -> bool:
    """Whether two texts, each from its file, differ in a line of a literal."""
    one, other = (text.splitlines() for text in texts)
    differing = {*one} ^ {*other} or {b""} & {*one}
    changed = literals(path, files[0]) ^ literals(path, files[1]) if one != other else ()
    return any(not differing.isdisjoint(literal.splitlines()[1:]) for literal in changed)


def with_endings(text: bytes, base: bytes, fork: bytes, upstream: bytes) -> bytes:
    """A merged text with the line ending and last newline that the three versions, merged, call for."""
    versions = [version for version in (base, fork, upstream) if version]
    kinds = [{line.endswith(b"\r\n") for line in lines(version) if line.endswith(b"\n")} for version in versions]
    if not (text and versions):
        return text
    known = [kind.pop() for kind in kinds if kind] if all(len(kind) < 2 for kind in kinds) else []
    ending = b"\r\n" if (_merged(known) if known else b"\r\n" in text) else b"\n"
    if known:
        text = re.sub(rb"\r?\n", ending, text)
    if _merged([version.endswith(b"\n") for version in versions]):
        return text if text.endswith(b"\n") else text + ending
    return text.removesuffix(ending)


def _merged(values: list[bool]) -> bool:
    """The value that a side changed to, where there are three; else the first."""
    return next((value for value in values[1:] if value != values[0]), values[0]) if len(values) == 3 else values[0]
