"""Conflict markers, whole or a single stray line."""

import re
from collections.abc import Iterator

from ifubot.checks.source import Problem, Source, shown
from ifubot.text.markers import ANY_MARKER, SIGNS

_RULE = b"======="
_TITLE = re.compile(rb"[A-Z][\w :]*")


def find(source: Source) -> Iterator[Problem]:
    if not any(sign in source.text for sign in SIGNS):
        return
    lines = source.text.split(b"\n")
    inside = False  # a whole hunk is one problem
    for index, line in enumerate(lines):
        if not ANY_MARKER.fullmatch(line) or (line.startswith(_RULE) and _is_underline(source, lines, index)):
            continue
        if line.startswith(b"<") or not inside:
            message = f"The conflict marker `{shown(line)}` is left in the file."
            yield Problem("conflict-marker", shown(line), index + 1, message)
        inside = line.startswith(b"<") or (inside and not line.startswith(b">"))


def _is_underline(source: Source, lines: list[bytes], index: int) -> bool:
    before, title, after, closing = (
        lines[at].strip() if 0 <= at < len(lines) else b"" for at in (index - 2, index - 1, index + 1, index + 2)
    )
    name = source.path.lower().rpartition("/")[2]
    fits = 0 < len(title.decode(errors="replace")) <= len(_RULE)
    if name.endswith((".md", ".markdown", ".mdx")):
        return bool(title) and (fits or not before)
    if name.endswith(".rst"):
        return fits or (bool(after) and closing == _RULE)
    has_prose = source.language == "python" or name.endswith(".txt") or "." not in name
    return has_prose and len(title) == len(_RULE) and bool(_TITLE.fullmatch(title))
