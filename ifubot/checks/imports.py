"""Python code of one side that uses a module or name which the other side removed or moved."""

import posixpath
import re
from collections.abc import Collection, Iterator, Sequence

from ifubot.checks.candidate import extra_lines
from ifubot.checks.contents import placed
from ifubot.checks.python_modules import Modules, Reference, references
from ifubot.checks.python_moves import Moves
from ifubot.checks.python_syntax import bindings
from ifubot.checks.snapshot import Trees
from ifubot.model import SIDES, Finding, Side
from ifubot.text.diff import words

_MAY_REFER = re.compile(rb"import|\w\.\w|^\s*+\w[\w\s,]*+\)?\s*(?:#|$)")

Importer = tuple[str, Sequence[bytes], bytes]  # a path, its renderings, and the other side's version


def review(trees: Trees) -> Iterator[Finding]:
    head = Modules(trees.head)
    tracked = {file.path: file for file in trees.files}
    reported: set[tuple[str, Reference]] = set()
    for side, importers in zip(SIDES, (_forks(trees), _upstreams(trees)), strict=True):
        parent = Modules(trees.parents[side])
        moves = Moves(trees, parent, "upstream" if side == "fork" else "fork")
        for path, found in _broken(trees, head, parent, list(importers), side).items():
            findings = [
                Finding(path, line, "broken-import", True, f"`{used}` no longer exists{moves.account(path, used)}.")
                for used, line in found.items()
                if (path, used) not in reported
            ]
            reported.update((path, used) for used in found)
            yield from placed(tracked[path], findings) if path in tracked else findings


def _forks(trees: Trees) -> Iterator[Importer]:
    for file in trees.files:
        if file.path.endswith(".py") and file.texts and file.renderings and file.entries.head != file.entries.upstream:
            yield file.path, file.renderings, file.texts.upstream


def _upstreams(trees: Trees) -> Iterator[Importer]:
    """Upstream changes hundreds of files, so read them only if the merge lacks something that upstream has."""
    gone = {
        _module_name(p).encode(errors="replace")
        for p, c in trees.differing["upstream"].items()
        if not c.new and p.endswith(".py")
    }
    renderings = {file.path: file.renderings for file in trees.files}
    for file in trees.files:
        if file.path.endswith(".py") and file.texts and file.renderings:
            merged = file.renderings[-1]
            dropped = extra_lines(file.texts.upstream, merged)
            if suspects := {(indent, word) for indent, word in bindings(b"\n".join(dropped)) if len(indent) <= 4}:
                gone.update(word for _, word in suspects - bindings(merged))
    if not (gone := gone - {b"as"}):
        return
    changes = {path: change for path, change in trees.differing["fork"].items() if change.new and path.endswith(".py")}
    blobs = trees.blobs({entry for change in changes.values() for entry in (change.old, change.new)})
    for path, change in changes.items():
        text, before = blobs.get(change.new, b""), blobs.get(change.old, b"")
        new_words = words(b"\n".join(extra_lines(text, before)))
        if gone & new_words and (versions := renderings.get(path, [text])):
            yield path, versions, before


def _module_name(path: str) -> str:
    return posixpath.basename(path.removesuffix(".py").removesuffix("/__init__"))


def _own_lines(renderings: Sequence[bytes], other: bytes) -> set[int]:
    """The numbers of the lines that the other side has not, and that are in no open hunk."""
    has_star = b"import *" in renderings[0]
    own = {line for line in extra_lines(renderings[-1], other) if has_star or _MAY_REFER.search(line)}
    return {number for number, line in enumerate(renderings[0].split(b"\n"), 1) if line in own} if own else set()


def _broken(
    trees: Trees, head: Modules, parent: Modules, importers: Collection[Importer], side: Side
) -> dict[str, dict[Reference, int]]:
    """References that held in their own side's tree, do not in the head, and are not the other side's too."""
    changed = [path for path in trees.differing[side] if path.endswith(".py")]
    if not changed:
        return {}
    names = {"", *(name for path in changed for name in path.removesuffix(".py").split("/"))}
    used: dict[str, dict[Reference, int]] = {}
    for path, renderings, other in importers:
        if lines := _own_lines(renderings, other):
            found = references(path, renderings[0], lines).items()
            used[path] = {r: line for r, line in found if any(m.rpartition(".")[2] in names for m in r.modules)}
    trees.head.read({file for path in used for reference in used[path] for file in head.files_for(path, reference)})
    missing = {path: [r for r in used[path] if head.has(path, r) is False] for path in used}
    trees.parents[side].read({file for path in used for r in missing[path] for file in parent.files_for(path, r)})
    broken = {}
    for path, _, other in importers:
        if lost := [reference for reference in missing.get(path, ()) if parent.has(path, reference)]:
            shared = references(path, other, range(len(other) + 1))
            broken[path] = {r: used[path][r] for r in lost if r not in shared and not _follows_from(r, lost)}
    return broken


def _follows_from(reference: Reference, lost: Collection[Reference]) -> bool:
    """A module that is gone is one finding, however many of its attributes are used."""
    return any(Reference(reference.modules, reference.names[:size]) in lost for size in range(len(reference.names)))
