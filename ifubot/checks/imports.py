"""Python code of one side that uses a module or name which the other side removed or moved."""

import os
import posixpath
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence

from ifubot.checks.contents import placed
from ifubot.checks.python_modules import Modules
from ifubot.checks.python_moves import Moves
from ifubot.checks.python_references import Reference, references
from ifubot.checks.python_syntax import bindings
from ifubot.checks.snapshot import Trees
from ifubot.git.streaming import read_each
from ifubot.model import SIDES, Finding, Side
from ifubot.text.diff import word_runs, words
from ifubot.text.tallies import extra_lines

_BODY = re.compile(rb"(\n(?:async def|def|class) \w+).*(?:\n(?![A-Za-z_@]).*)*+")
_IMPORT = re.compile(rb"\n[ \t]*+(?:from \S++ )?import (?:\([^()]*+|(?:.*\\\r?\n)*+.*)")
_ATTRIBUTE = re.compile(rb"\.(\w+)")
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
    if not (gone := _gone(trees)):
        return
    renderings = {file.path: file.renderings for file in trees.files}
    changes = {path: change for path, change in trees.differing["fork"].items() if change.new and path.endswith(".py")}
    texts = {
        path: text
        for path, text in read_each(trees.repo, ((path, change.new) for path, change in changes.items()))
        if text and not gone.keys().isdisjoint(word_runs(text))
    }
    earlier = trees.repo.contents({changes[path].old for path in texts})
    for path, text in texts.items():
        before = earlier.get(changes[path].old, b"")
        new_lines = b"\n".join(extra_lines(text, before))
        if not (suspects := gone.keys() & words(new_lines)):
            continue
        imported = words(b" ".join(_IMPORT.findall(b"\n" + text)))
        if b"from ." in text:
            imported.update(os.fsencode(path).split(b"/"))
        within_reach = imported | set(_ATTRIBUTE.findall(new_lines))
        named = (word for word in suspects if word in within_reach or b"import *" in text)
        if any(gone[word] & within_reach for word in named) and (versions := renderings.get(path, [text])):
            yield path, versions, before


def _gone(trees: Trees) -> dict[bytes, set[bytes]]:
    """The modules and top-level names that upstream has and the head may lack, each with its module's name."""
    gone: dict[bytes, set[bytes]] = defaultdict(set)
    for path, change in trees.differing["upstream"].items():
        if path.endswith(".py") and not change.new:
            gone[_module_name(path)].add(_module_name(path))
    for file in trees.files:
        if not (file.path.endswith(".py") and file.texts and file.renderings):
            continue
        versions = (file.texts.upstream, file.renderings[-1])
        if bindings(b"\n".join(extra_lines(*versions))):
            had, has = (bindings(_BODY.sub(rb"\1", b"\n" + text)) for text in versions)
            for name in had - has - {b"as"}:
                gone[name].add(_module_name(file.path))
    return gone


def _module_name(path: str) -> bytes:
    return os.fsencode(posixpath.basename(path.removesuffix(".py").removesuffix("/__init__")))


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
    broken: dict[str, dict[Reference, int]] = defaultdict(dict)
    for path, renderings, other in importers:
        if not (lost := [reference for reference in missing.get(path, ()) if parent.has(path, reference)]):
            continue
        either_way, others = (_steps_in(path, text) for text in (renderings[-1], other))
        for reference in sorted(lost, key=used[path].__getitem__):
            step = next(step for step in reference.steps if head.has(path, step) is False)
            if reference in either_way and step not in others:
                named = Reference(step.modules, step.names or reference.names[:1])  # not each attribute beyond it
                broken[path].setdefault(named, used[path][reference])
    return broken


def _steps_in(path: str, text: bytes) -> set[Reference]:
    return {step for reference in references(path, text, range(len(text) + 1)) for step in reference.steps}
