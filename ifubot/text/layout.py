"""What is left of a text once the layout that has no meaning is taken away."""

import re

_STRING = rb"""("(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+')"""
_TOKEN = re.compile(_STRING + rb"|(\w+|\S)")
_FREE_FORM = re.compile(r"\.(c|cc|cpp|cxx|h|hh|hpp|hxx|cu|cuh|hip|inl|java|json|td|proto|cmake)$|CMakeLists\.txt$")
_ENDS_AT_NEWLINE = re.compile(rb"^\s*#|//|\s#")


def is_indented(path: str) -> bool:
    """Whether indentation may have meaning: in any file that is not known to be free-form."""
    return not _FREE_FORM.search(path)


def essence(path: str, text: bytes) -> tuple[bytes, ...]:
    """Tokens, with those line ends and indents that count. Two texts with one essence differ in layout alone."""
    found: list[bytes] = []
    indented, python, depth = is_indented(path), path.endswith((".py", ".pyi")), 0
    for line in text.replace(b"\\\r\n", b" ").replace(b"\\\n", b" ").split(b"\n"):
        tokens = [string or other for string, other in _TOKEN.findall(line)]
        if tokens and ((indented and not depth) or tokens[0] == b"#"):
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
