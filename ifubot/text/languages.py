"""The language of a file, by its name."""

import re
from functools import lru_cache

_SUFFIXES = {
    "python": "py pyi bzl",
    "c++": "c cc cpp cxx h hh hpp hxx cu cuh hip inl",
    "c++ fragment": "inc ipp tpp",  # need not parse on its own
    "braces": "java js proto fbs td mm m metal cl glsl groovy gradle",
    "cmake": "cmake",
    "shell": "sh bash",
    "docker": "dockerfile",
    "yaml": "yaml yml clang-format clang-tidy",
    "json": "json ipynb",
    "toml": "toml",
}
_LANGUAGES = {f".{suffix}": language for language, suffixes in _SUFFIXES.items() for suffix in suffixes.split()}
_REQUIREMENTS = re.compile(r"(?:requirements/|(?:requirements|constraints)[^/]*$)")


@lru_cache(maxsize=256)
def language_of(path: str) -> str:
    """`text` for any other file. A template such as `config.h.in` has the language of what it makes."""
    path = path.lower()
    name = path.rpartition("/")[2].removesuffix(".in")
    if name == "cmakelists.txt":
        return "cmake"
    if language := _LANGUAGES.get(name[name.rfind(".") :]):
        return language
    if path.endswith((".txt", ".in")) and _REQUIREMENTS.search(path):
        return "requirements"
    return "docker" if name.startswith("dockerfile") else "text"
