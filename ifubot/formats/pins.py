"""Files that pin other projects: `related_commits`, `.gitmodules` and one-line pins."""

import os
import re
from codecs import BOM_UTF8

from msgspec import Struct

from ifubot.text.diff import lines

_SECTION = re.compile(rb'\s*\[\s*submodule\s+"(.*)"\s*\]', re.IGNORECASE)
_SETTING = re.compile(rb'\s*([A-Za-z][\w-]*)\s*=((?:"[^"]*"|[^"#;]+)*+)')


class Related(Struct, frozen=True):
    """A row of `related_commits`."""

    os: str
    source: str
    project: str
    branch: str
    commit: str
    url: str


class Submodule(Struct, frozen=True):
    name: str  # need not be the path
    path: str
    url: str


def _content(line: bytes) -> bytes:
    """Empty for a blank line or a comment."""
    text = line.removeprefix(BOM_UTF8).strip()
    return b"" if text.startswith(b"#") else text


def related_row(line: bytes) -> Related | None:
    fields = [field.strip() for field in os.fsdecode(_content(line)).split("|")]
    return Related(*fields) if len(fields) == len(Related.__struct_fields__) else None


def related_commits(text: bytes) -> list[tuple[int, Related | None]]:
    """Each line that is no blank or comment, by number; None where it lacks the six fields."""
    return [(number, related_row(line)) for number, line in enumerate(lines(text), 1) if _content(line)]


def single_pin(text: bytes) -> str | None:
    """The commit id, tag or version of a file that holds one word and, at most, comments."""
    words = [word for line in lines(text) for word in _content(line).split()]
    return os.fsdecode(words[0]) if len(words) == 1 else None


def section_name(line: bytes) -> str | None:
    found = _SECTION.match(line.removeprefix(BOM_UTF8))
    return os.fsdecode(found[1]) if found else None


def setting(line: bytes) -> tuple[str, str] | None:
    """A `key = value` line of `.gitmodules`."""
    found = _SETTING.match(line)
    return (found[1].decode().lower(), os.fsdecode(found[2].strip().replace(b'"', b""))) if found else None


def submodules(text: bytes) -> dict[str, Submodule]:
    """The sections of `.gitmodules`, by path."""
    sections: dict[str, dict[str, str]] = {}
    current: dict[str, str] = {}
    for line in lines(text):
        if _content(line).startswith(b"["):
            current = sections.setdefault(name, {}) if (name := section_name(line)) else {}
        elif pair := setting(line):
            current[pair[0]] = pair[1]
    found = (
        Submodule(name, given.get("path", "").rstrip("/"), given.get("url", "")) for name, given in sections.items()
    )
    return {module.path: module for module in found if module.path}
