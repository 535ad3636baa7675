"""Find ROCm and HIP version tests in C, C++, CUDA, CMake, shell and Python."""

import re2

from ifubot.formats.guards import c, cmake, python, shell
from ifubot.formats.guards.guard import Floors, Guard, Language

__all__ = ["Floors", "Guard", "find_guards", "language_of", "mentions"]

_LANGUAGES = (c.LANGUAGE, cmake.LANGUAGE, python.LANGUAGE, shell.LANGUAGE)
_SIGN = re2.compile(rb"(?i)rocm_?ver|rocm_int|hip_?ver|version\.hip")  # many times faster than `re` over a tree


def language_of(path: str) -> Language | None:
    name = path.rpartition("/")[2].lower().removesuffix(".in")
    return next((language for language in _LANGUAGES if language.files.search(name)), None)


def mentions(content: bytes) -> list[bytes]:
    """The lines that name a version, each with the next: while these stay the same, so do a file's tests."""
    found, end = [], 0
    while sign := _SIGN.search(content, end):
        end = content.find(b"\n", sign.end()) + 1 or len(content)
        found.append(content[content.rfind(b"\n", 0, sign.start()) + 1 : content.find(b"\n", end) + 1 or None])
    return found


def find_guards(path: str, content: bytes) -> list[Guard]:
    if not (_SIGN.search(content) and (language := language_of(path))):
        return []
    return sorted(language.find(content.decode("utf-8-sig", "replace")), key=lambda guard: guard.line)
