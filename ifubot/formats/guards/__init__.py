"""Find ROCm and HIP version tests in C, C++, CUDA, CMake, shell and Python."""

from codecs import BOM_UTF8

import re2

from ifubot.formats.guards import c, cmake, python, shell
from ifubot.formats.guards.guard import Floors, Guard
from ifubot.text.languages import language_of

__all__ = ["Floors", "Guard", "find_guards", "may_have_guards", "mentions"]

_FINDERS = {
    "c++": c.find,
    "c++ fragment": c.find,
    "cmake": cmake.find,
    "python": python.find,
    "shell": shell.find,
    "docker": shell.find,
    "yaml": shell.find,
}
_SIGN = re2.compile(rb"(?i)rocm_?ver|rocm_int|hip_?ver|version\.hip")  # many times faster than `re` over a tree


def may_have_guards(path: str) -> bool:
    return language_of(path) in _FINDERS


def mentions(content: bytes) -> list[bytes]:
    """The lines that name a version, each with the next: while these stay the same, so do a file's tests."""
    found, end = [], 0
    while sign := _SIGN.search(content, end):
        end = content.find(b"\n", sign.end()) + 1 or len(content)
        found.append(content[content.rfind(b"\n", 0, sign.start()) + 1 : content.find(b"\n", end) + 1 or None])
    return found


def find_guards(path: str, content: bytes) -> list[Guard]:
    if not (_SIGN.search(content) and (find := _FINDERS.get(language_of(path)))):
        return []
    return sorted(find(content.removeprefix(BOM_UTF8)), key=lambda guard: guard.line)
