"""Which of a text's layout has meaning, and what is left of the text without the rest."""

import re
from functools import lru_cache

from ifubot.text.diff import lines, words
from ifubot.text.languages import language_of
from ifubot.text.prose import STRING, prose

_CODE_TOKEN = re.compile(STRING + rb"|(?<=define )\w+\(|\w+|\+\+|--|&&|\S")
# Outside code a blank separates words, so `a=b` is not `a = b`.
_WORD_TOKEN = re.compile(rb"""(?:%s|[^\s()])++|\S""" % STRING)
_FREE_FORM = ("c++", "c++ fragment", "braces", "json")
_ENDS_STATEMENTS_AT_NEWLINES = (".js", ".m", ".groovy", ".gradle")
_VERBATIM = (".patch", ".diff", ".md", ".rst", ".csv", ".tsv", ".expect")
_ENDS_AT_NEWLINE = re.compile(rb"^\s*#|//|\s#")
_COMMENT = re.compile(rb"(%s)|(?:(?<!\S)#(?!\s*(?:if|el[si]|endif|include|define|pragma))|(?<!:)//).*" % STRING)


def _is_free_form(path: str) -> bool:
    return language_of(path) in _FREE_FORM and not path.lower().endswith(_ENDS_STATEMENTS_AT_NEWLINES)


def is_indented(path: str) -> bool:
    """Whether indentation may have meaning: in any file that is not known to be free-form."""
    return not (_is_free_form(path) or language_of(path) == "cmake")


def essence(path: str, text: bytes) -> tuple[bytes, ...]:
    """Tokens, with those line ends and indents that count. Two texts with one essence differ in layout alone."""
    if path.endswith(_VERBATIM):
        return tuple(text.splitlines())
    found: list[bytes] = []
    indented, python, depth = is_indented(path), language_of(path) == "python", 0
    token = _CODE_TOKEN if python or _is_free_form(path) else _WORD_TOKEN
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


def code_words(text: bytes) -> set[bytes]:
    return words(without_comments(text))


def _literals(path: str, file: bytes) -> frozenset[bytes]:
    """The strings, here-documents and YAML blocks that span lines. Every blank in them counts."""
    found = (match[0] for match in prose(language_of(path)).finditer(file.replace(b"\r\n", b"\n")))
    return frozenset(text for text in found if b"\n" in text and not text.startswith(b"/"))


def differ_in_a_literal(path: str, files: tuple[bytes, bytes], texts: tuple[bytes, bytes]) -> bool:
    """Whether two texts, each from its file, differ in a line of a literal."""
    one, other = (text.splitlines() for text in texts)
    differing = {*one} ^ {*other} or {b""} & {*one}
    return one != other and not differing.isdisjoint(_in_changed_literals(path, files))


@lru_cache(maxsize=4)  # every hunk of a file asks
def _in_changed_literals(path: str, files: tuple[bytes, bytes]) -> set[bytes]:
    changed = _literals(path, files[0]) ^ _literals(path, files[1])
    return {line for literal in changed for line in literal.splitlines()[1:]}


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
