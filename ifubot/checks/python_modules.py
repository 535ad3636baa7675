"""Which modules and names a tree of Python files has."""

import ast
import posixpath
import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

from ifubot.checks.python_references import Reference, top_level
from ifubot.checks.snapshot import Snapshot
from ifubot.checks.source import source_of

_MAX_STARS = 20  # modules followed through `import *` for one name


class Modules:
    """The Python modules of one tree. Each answer is True, False, or None where the text cannot tell."""

    def __init__(self, tree: Snapshot) -> None:
        self._tree = tree
        self._bindings: dict[str, tuple[set[str], list[str]] | None] = {}

    @cached_property
    def _by_name(self) -> dict[str, set[str]]:
        """Modules and packages, as paths without a suffix, by their last name."""
        found: dict[str, set[str]] = defaultdict(set)
        for path in self._tree.paths:
            place = path.rpartition(".")[0] if path.endswith((".py", ".pyi", ".pyx")) else ""
            while place and place not in found[name := posixpath.basename(place)]:
                found[name].add(place)
                place = posixpath.dirname(place)
        return found

    def _exists(self, place: str) -> bool:
        return place in self._by_name.get(posixpath.basename(place), ())

    def _file(self, place: str) -> str | None:
        return next(filter(self._tree.paths.__contains__, (posixpath.join(place, "__init__.py"), f"{place}.py")), None)

    def locate(self, importer: str, module: str) -> str | None:
        name, directory = module.lstrip("."), posixpath.dirname(importer)
        tail = name.replace(".", "/")
        if level := len(module) - len(name):
            place = posixpath.normpath(posixpath.join(directory, *[".."] * (level - 1), tail))
            return place if self._exists(place) else None
        if name.partition(".")[0] in sys.stdlib_module_names:
            return None
        ranked = []
        for place in self._by_name.get(posixpath.basename(tail), ()):
            if not f"/{place}".endswith(f"/{tail}"):
                continue
            root = place.removesuffix(tail)
            is_above = importer.startswith(root)
            is_package = f"{root}{name.partition('.')[0]}/__init__.py" in self._tree.paths
            in_package = bool(root) and f"{root}__init__.py" in self._tree.paths
            if (is_package or (is_above and (self._file(place) or "." in name))) and not in_package:
                ranked.append((int(not is_above), -len(root) if is_above else len(root), place))
            elif root == f"{directory}/":  # as a script sees its neighbours
                ranked.append((2, 0, place))
        return min(ranked)[2] if ranked else None

    def files_for(self, importer: str, reference: Reference) -> Iterator[str]:
        """Those that `has` will read first."""
        for module in reference.modules:
            if (place := self.locate(importer, module)) and (rest := self._descend(place, reference.names))[1]:
                yield from filter(None, [self._file(rest[0])])

    def has(self, importer: str, reference: Reference) -> bool | None:
        places = [self.locate(importer, module) for module in reference.modules]
        answers = []
        for place, name in (self._descend(place, reference.names) for place in places if place):
            answers.append(self._binds(place, name, set()) if name else True)
        if any(answers):
            return True
        return None if None in answers or (answers and None in places) else False

    def _descend(self, place: str, names: tuple[str, ...]) -> tuple[str, str]:
        """The last module on the way, and the name that is asked of it."""
        for name in names:
            if not self._exists(f"{place}/{name}"):
                return place, name
            place = f"{place}/{name}"
        return place, ""

    def _binds(self, place: str, name: str, visited: set[str]) -> bool | None:
        if not (path := self._file(place)):
            return None if {f"{place}.pyi", f"{place}.pyx"} & self._tree.paths else False
        if (content := self._tree.read([path]).get(path)) is None:
            return None
        word = re.escape(name.encode())
        if re.search(rb"\n(?:def %s\(|class %s\b|%s = )" % (word, word, word), content):
            return True  # spares the parser
        if path not in self._bindings:
            module = source_of(path, content).python
            self._bindings[path] = top_level(module) if isinstance(module, ast.Module) else None
        if not (bindings := self._bindings[path]):
            return None if name.encode() in content or b"import *" in content else False
        names, stars = bindings
        if name in names:
            return True
        visited.add(place)
        others = [self.locate(path, star) for star in stars]
        if len(visited) > _MAX_STARS:
            return None
        answers = [self._binds(other, name, visited) if other else None for other in others if other not in visited]
        is_computed = re.search(rb"""["']%s["']|global [\w, ]{0,200}\b%s\b""" % (word, word), content)
        is_forwarded = "__getattr__" in names and b"import" in content.partition(b"def __getattr__")[2]
        return True if any(answers) else None if is_computed or is_forwarded or None in answers else False
