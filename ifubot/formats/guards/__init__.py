"""Find ROCm and HIP version tests in C, C++, CUDA, CMake, shell and Python."""

import re

import re2

from ifubot.formats.guards import c, cmake, python, shell
from ifubot.formats.guards.guard import Floors, Guard, Language

__all__ = ["Floors", "Guard", "find_guards", "language_of", "mentions"]

_LANGUAGES = (c.LANGUAGE, cmake.LANGUAGE, python.LANGUAGE, shell.LANGUAGE)
_LINE = re.compile(rb"rocm_?ver|rocm_int|hip_?ver|version\.hip")
_SIGN = re2.compile(b"(?i)" + _LINE.pattern)  # over a whole tree, RE2 is many times faster


def language_of(path: str) -> Language | None:
    name = path.rpartition("/")[2].lower().removesuffix(".in")
    return next((language for language in _LANGUAGES if language.files.search(name)), None)


def mentions(content: bytes) -> list[bytes]:
    """The lines that name a version, each with the next: while these stay the same, so do a file's tests."""
    if not _SIGN.search(content):
        return []
    rows = content.split(b"\n")
    return [b"".join(rows[at : at + 2]) for at, row in enumerate(content.lower().split(b"\n")) if _LINE.search(row)]


def find_guards(path: str, content: bytes) -> list[Guard]:
    if not (_SIGN.search(content) and (language := language_of(path))):
        return []
    return sorted(language.find(content.decode("utf-8-sig", "replace")), key=lambda guard: guard.line)
