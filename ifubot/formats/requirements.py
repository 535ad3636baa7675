"""pip's requirements files, as lines that keep their bytes. `demands` says what the lines ask for."""

import os
import re
from codecs import BOM_UTF8
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache

from msgspec import Struct
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from ifubot.text.diff import lines

MAX_REQUIREMENT_BYTES = 2_000  # a longer line is kept as text
_COMMENT = re.compile(rb"(?:^|\s)#")
_OPTIONS = re.compile(r"\s(?=--[a-z])")
_LINK = re.compile(r"(?:-e\s*|--editable[\s=]+)?([a-zA-Z][\w+]*://\S+)")
_EGG = re.compile(r"[#&]egg=([\w.-]+)")
_WHEEL = re.compile(r"/([\w.]+)-[^/]+\.whl(?:$|[#?])")
_REVISION = re.compile(r"(://[^/]+/[^@#]*).*")


class Line(Struct, frozen=True):
    """One logical line: a requirement, an option, a comment or a blank."""

    number: int
    text: bytes  # as written, with its continuation lines and its ending
    name: str = ""  # of the package, normalised; of a link that names none, its address without the revision
    requirement: Requirement | None = None  # None for a bare link, as for all that is no requirement
    options: str = ""  # such as --hash; all of a bare link

    @property
    def code(self) -> bytes:
        """Without the comment and the blanks around it."""
        return _COMMENT.split(self.text, maxsplit=1)[0].rstrip()

    @property
    def comment(self) -> bytes:
        """With the blanks before it."""
        return self.text[len(self.code) :].rstrip()


def parse(text: bytes) -> list[Line]:
    """Every line of a file; joined, their texts give it back."""
    found: list[Line] = []
    pending: list[bytes] = []
    physical = lines(text)
    for number, line in enumerate(physical, 1):
        pending.append(line)
        if number == len(physical) or not line.rstrip(b"\r\n").endswith(b"\\") or _COMMENT.search(line):
            whole = b"".join(pending)
            found.append(Line(number + 1 - len(pending), whole, *_read(whole)))
            pending = []
    return found


@lru_cache(maxsize=4096)  # the versions of a file share most of their lines
def _read(text: bytes) -> tuple[str, Requirement | None, str]:
    code = _COMMENT.split(text.removeprefix(BOM_UTF8), maxsplit=1)[0]
    statement = re.sub(r"\\\r?\n", "", os.fsdecode(code)).strip()
    written, *options = _OPTIONS.split(statement)
    if not written or len(written) > MAX_REQUIREMENT_BYTES:
        return "", None, ""
    if link := _LINK.match(statement):
        named = _EGG.search(link[1]) or _WHEEL.search(link[1])
        return canonicalize_name(named[1]) if named else _REVISION.sub(r"\1", link[1]), None, statement
    try:
        requirement = Requirement(written)
    except (ValueError, SyntaxError, RecursionError):
        return "", None, ""
    return canonicalize_name(requirement.name), requirement, " ".join(option.strip() for option in options)


def by_package(parsed: Iterable[Line]) -> dict[str, list[Line]]:
    packages = defaultdict(list)
    for line in parsed:
        if line.name:
            packages[line.name].append(line)
    return dict(packages)
