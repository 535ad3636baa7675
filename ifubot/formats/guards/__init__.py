"""Find ROCm and HIP version tests in C, C++, CUDA, CMake, shell and Python."""

from functools import cache

from ifubot.formats.guards.guard import Floors, Guard, Language

__all__ = ["Floors", "Guard", "find_guards", "language_of"]

_SIGNS = (b"rocm_ver", b"rocmver", b"rocm_int", b"hip_ver", b"hipver", b"version.hip")


@cache
def _languages() -> tuple[Language, ...]:
    from ifubot.formats.guards import c, cmake, python, shell  # a merge without a floor never needs them

    return c.LANGUAGE, cmake.LANGUAGE, python.LANGUAGE, shell.LANGUAGE


def language_of(path: str) -> Language | None:
    name = path.rpartition("/")[2].lower().removesuffix(".in")
    return next((language for language in _languages() if language.files.search(name)), None)


def find_guards(path: str, content: bytes) -> list[Guard]:
    lowered = content.lower()
    if not (any(sign in lowered for sign in _SIGNS) and (language := language_of(path))):
        return []
    return sorted(language.find(content.decode("utf-8-sig", "replace")), key=lambda guard: guard.line)
