"""Version tests in C, C++, CUDA and HIP."""

import re
from collections.abc import Iterator
from math import prod

from ifubot.formats.guards import condition as logic
from ifubot.formats.guards.condition import Condition, Platform, Spelling, Test
from ifubot.formats.guards.guard import Guard, Keyword, line_finder, with_blocks
from ifubot.text.prose import blanked, prose

_SPELLING = Spelling("&&", "||", "!", "1", "0")
# A pattern that starts with a literal is found several times faster than one that starts with ^.
_DIRECTIVE = re.compile(r"\n[ \t]*+#[ \t]*+(if|ifn?def|elif|elifn?def|else|endif)\b((?:[^\n\\]++|\\\r?\n|\\)*+)")
_ROLES = {"ifdef": "if", "ifndef": "if", "elifdef": "elif", "elifndef": "elif", "endif": "end"}
_NAME = r"(?:ROCM|HIP|TORCH_HIP)_VERSION(?:_MAJOR|_MINOR|_PATCH)?"
_OPERATOR, _INTEGER = r"[<>]=?|[=!]=", r"\d[\d']{0,14}+[uUlL]*+"
_SUM = rf"{_INTEGER}(?:\s*+[*+]\s*+{_INTEGER}){{0,6}}+"  # such as 6 * 10000 + 100
_BOUND = rf"({_SUM}|\(\s*{_SUM}\s*\))"
_TEST = re.compile(
    rf"\b({_NAME})\s*({_OPERATOR})\s*{_BOUND}(?![\w.]|\s*[-+*/%])|(?<![\w.']){_BOUND}\s*({_OPERATOR})\s*({_NAME})\b"
)
_PLATFORM = re.compile(
    rf"(defined\s*)?\(?\s*(USE_ROCM|__HIP_PLATFORM_(AMD|HCC)__|{_NAME})\s*\)?|AT_ROCM_ENABLED\s*\(\s*\)"
)


def _leaf(text: str) -> Condition:
    if found := _TEST.fullmatch(re.sub(r"\(\s*(\w+)\s*\)", r"\1", text)):
        name, operator, value = found.group(1, 2, 3) if found[1] else (found[6], logic.MIRRORED[found[5]], found[4])
        bound = sum(prod(map(int, re.findall(r"\d+", term))) for term in value.replace("'", "").split("+"))
        return Test(text, logic.scale_of(name), operator, logic.decode(name, bound))
    if text in ("0", "1"):
        return text == "1"
    return Platform(text) if _PLATFORM.fullmatch(text) else text


def _tests_in(code: str) -> Iterator[re.Match[str]]:
    """Only the statements that name a version are searched, as the pattern is slow."""
    end = 0
    while (name := code.find("_VERSION", end)) >= 0:
        start, end = code.rfind(";", 0, name) + 1, code.find(";", name) + 1 or len(code)
        yield from _TEST.finditer(code, start, end)


def find(content: bytes) -> Iterator[Guard]:
    code = blanked(content, prose("c++")).decode(errors="replace")
    line_of = line_finder(code)
    guards, keywords = {}, []
    for found in _DIRECTIVE.finditer(f"\n{code}"):
        lines = range(line_of(found.start()), line_of(found.end() - 1) + 1)
        keywords.append(Keyword(_ROLES.get(found[1], found[1]), lines))
        if found[1] in ("if", "elif") and "_VERSION" in found[2]:
            written = " ".join(found[2].replace("\\", " ").split())
            if logic.tests(condition := logic.parse(written, _SPELLING, _leaf)):
                guards[lines.start] = Guard(lines.start + 1, written, condition, _SPELLING, preprocessed=True)
    yield from with_blocks(guards, keywords)
    read = {line for keyword in keywords if keyword.lines.start in guards for line in keyword.lines}
    for found in _tests_in(code):  # in a macro's body or in plain code
        if (line := line_of(found.start())) not in read:
            written = " ".join(found[0].split())
            yield Guard(line + 1, written, _leaf(written), _SPELLING, preprocessed=True)
