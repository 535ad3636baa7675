"""C++ of one side that includes a header which the other side removed or moved."""

import os
import posixpath
import re
from collections.abc import Iterator

from ifubot.checks.snapshot import Trees
from ifubot.checks.source import LineCounter
from ifubot.model import SIDES, Finding
from ifubot.text import markers
from ifubot.text.languages import language_of

_INCLUDE = re.compile(rb'^[ \t]*+#[ \t]*+include[ \t]*+[<"]([^>"\n]+)', re.MULTILINE)
_HEADERS = (".h", ".hh", ".hpp", ".hxx", ".cuh", ".inl")


def _includes(text: bytes) -> dict[str, int]:
    if markers.SIGNS[0] in text:  # an open hunk is left to a person
        text = markers.render(markers.parse(text), lambda hunk: b"\n" * markers.marked(hunk).count(b"\n"))
    counter = LineCounter(text)
    return {os.fsdecode(found[1]): counter.at(found.start()) for found in _INCLUDE.finditer(text)}


def _names(path: str, includer: str, header: str) -> bool:
    beside = posixpath.normpath(posixpath.join(posixpath.dirname(includer), header))
    return path == beside or f"/{path}".endswith(f"/{header}")


def review(trees: Trees) -> Iterator[Finding]:
    for side, other in (SIDES, SIDES[::-1]):
        gone: dict[str, list[str]] = {}
        for path, change in trees.differing[side].items():
            if not change.new and path.endswith(_HEADERS):
                gone.setdefault(posixpath.basename(path), []).append(path)
        if not gone:
            continue
        moves = trees.sides.upstream_changes if side == "fork" else trees.sides.fork_changes
        doomed = {file.path for file in trees.files if file.is_waiting and not file.renderings}
        sources = [
            c for p, c in trees.differing[other].items() if c.new and language_of(p) == "c++" and p not in doomed
        ]
        blobs = trees.repo.contents({change.new for change in sources})
        for change in sources:
            for header, line in _includes(blobs.get(change.new, b"")).items():
                old = next(
                    (p for p in gone.get(posixpath.basename(header), ()) if _names(p, change.path, header)), None
                )
                if not old or any(_names(p.removesuffix(".in"), change.path, header) for p in trees.head.paths):
                    continue
                if header not in _includes(trees.repo.contents([change.old]).get(change.old, b"")):
                    moved = f": it is now `{moves[old].path}`" if old in moves and moves[old].new else ""
                    yield Finding(change.path, line, "broken-import", True, f"`{header}` no longer exists{moved}.")
