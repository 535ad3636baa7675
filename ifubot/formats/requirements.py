"""pip's requirements files, as lines that keep their bytes. `demands` says what the lines ask for."""

import os
import re
from codecs import BOM_UTF8
from collections import defaultdict
from collections.abc import Iterable
from functools import cache

from msgspec import Struct
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from ifubot.text.diff import lines

MAX_REQUIREMENT_BYTES = 2_000  # a longer line is kept as text
_COMMENT = re.compile(rb"(?:^|\s)#")
_OPTIONS = re.compile(r"\s(?=--[a-z])")
# Nearly every line is this plain, and then `packaging` need not read it unless the sides disagree on it.
_CLAUSE = r"(?:[<>]=?|[=!]=) *[0-9]{1,9}(?:\.[0-9]{1,9})*"
_PLAIN = re.compile(rf"([A-Za-z0-9]+(?:[._-][A-Za-z0-9]+)*) *(?:{_CLAUSE}(?:, *{_CLAUSE})*)?")
_LINK = re.compile(r"(?:-e\s*|--editable[\s=]+)?([a-zA-Z][\w+]*://\S+)")
_EGG = re.compile(r"[#&]egg=([\w.-]+)")
_WHEEL = re.compile(r"/([\w.]+)-[^/]+\.whl(?:$|[#?])")
_REVISION = re.compile(r"(://[^/]+/[^@#]*).*")


class Line(Struct, frozen=True, gc=False):
    """One logical line: a requirement, an option, a comment or a blank."""

    number: int
    text: bytes  # as written, with its continuation lines and its ending
    code: bytes  # without the comment and the blanks around it
    name: str  # of the package, normalised; of a link that names none, its address without the revision
    asked: str  # the requirement; empty for a bare link, as for all that is no requirement
    options: str  # such as --hash; all of a bare link

    @property
    def requirement(self) -> Requirement | None:
        return _requirement(self.asked)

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
        if not line.endswith((b"\\\n", b"\\\r\n")) or number == len(physical) or _COMMENT.search(line):
            whole = b"".join(pending)
            found.append(Line(number + 1 - len(pending), whole, *_read(whole)))
            pending = []
    return found


@cache  # the versions of a file share most of their lines
def _read(text: bytes) -> tuple[bytes, str, str, str]:
    """A line's code, name, requirement and options."""
    code = _COMMENT.split(text, maxsplit=1)[0].rstrip()
    statement = os.fsdecode(_COMMENT.split(text.removeprefix(BOM_UTF8), maxsplit=1)[0])
    statement = statement.replace("\\\r\n", "").replace("\\\n", "").strip()
    asked, *options = _OPTIONS.split(statement)
    if len(asked) > MAX_REQUIREMENT_BYTES:
        return code, "", "", ""
    if link := _LINK.match(statement):
        named = _EGG.search(link[1]) or _WHEEL.search(link[1])
        return code, canonicalize_name(named[1]) if named else _REVISION.sub(r"\1", link[1]), "", statement
    if plain := _PLAIN.fullmatch(asked):
        name = plain[1]
    elif requirement := _requirement(asked):
        name = requirement.name
    else:
        return code, "", "", ""
    return code, canonicalize_name(name), asked, " ".join(option.strip() for option in options)


@cache
def _requirement(text: str) -> Requirement | None:
    try:
        return Requirement(text)
    except (ValueError, SyntaxError, RecursionError):
        return None


def by_package(parsed: Iterable[Line]) -> dict[str, list[Line]]:
    packages = defaultdict(list)
    for line in parsed:
        if line.name:
            packages[line.name].append(line)
    return dict(packages)
