"""Requirements that contradict those of a file included with `-r` or `-c`."""

import os
import posixpath
import re
from collections.abc import Iterator

from ifubot.checks.requirements import CONTRADICTING, find
from ifubot.checks.snapshot import Snapshot, Trees
from ifubot.checks.source import Source
from ifubot.model import Finding
from ifubot.text.languages import language_of
from ifubot.text.markers import MARKER

_INCLUDE = re.compile(rb"^[ \t]*(?:-[rc][ \t]*|--(?:requirement|constraint)[ \t=]+)(\S+)", re.MULTILINE)


def review(trees: Trees) -> Iterator[Finding]:
    changed = [{path for path in paths if language_of(path) == "requirements"} for paths in trees.differing.values()]
    if not all(changed):
        return
    for path, text in sorted(trees.head.read(set.union(*changed)).items()):
        if not _INCLUDE.search(text) or not (new := _contradicted(trees.head, path)):
            continue
        new -= {problem.key for problem in find(Source(path, text)) if problem.kind == CONTRADICTING}
        for name in sorted(new.difference(*(_contradicted(parent, path) for parent in trees.parents.values()))):
            message = f"No version of `{name}` suits both this file and those that it includes."
            yield Finding(path, 0, CONTRADICTING, True, message)


def _contradicted(tree: Snapshot, path: str) -> set[str]:
    texts: dict[str, bytes] = {}
    wanted = {path}
    while found := tree.read(wanted - texts.keys()):
        texts |= found
        included = (
            posixpath.normpath(posixpath.join(posixpath.dirname(name), os.fsdecode(other)))
            for name, text in found.items()
            for other in _INCLUDE.findall(Source(name, text).text)
        )
        wanted = {other for other in included if not other.startswith(("/", ".."))}
    settled = (Source(name, text).text for name, text in sorted(texts.items()) if not MARKER.search(text))
    return {problem.key for problem in find(Source(path, b"\n".join(settled))) if problem.kind == CONTRADICTING}
