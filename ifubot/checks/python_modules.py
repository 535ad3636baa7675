"""What a Python file takes from other modules, and whether a tree's modules have it."""

import ast
import builtins
import posixpath
import re
import sys
from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import cached_property
from typing import NamedTuple

from ifubot.checks.snapshot import Snapshot
from ifubot.checks.source import source_of

_SCOPES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_IMPORTS = (ast.Import, ast.ImportFrom)
_DOTTED = re.compile(r"(?<![\w.])\w+(?:\.\w+)+")
_MAX_STARS = 20  # modules followed through `import *` for one name


class Reference(NamedTuple):
    """`names` is a path of modules and then perhaps an attribute, from one of `modules`."""

    modules: tuple[str, ...]  # as written, leading dots included; several after `import *`
    names: tuple[str, ...]

    @property
    def steps(self) -> list["Reference"]:
        """The module, and then each name in turn."""
        return [Reference(self.modules, self.names[:size]) for size in range(len(self.names) + 1)]

    def __str__(self) -> str:
        return (
            self.modules[0] + ("" if self.modules[0].endswith(".") else ".") * bool(self.names) + ".".join(self.names)
        )


def _statements(module: ast.Module, enter_scopes: bool) -> Iterator[ast.AST]:
    pending: list[ast.AST] = list(module.body)
    while pending:
        yield (node := pending.pop())
        if enter_scopes or not isinstance(node, _SCOPES):
            for block in ("body", "orelse", "finalbody", "handlers", "cases"):
                pending += getattr(node, block, ())


def _origin(node: ast.ImportFrom) -> str:
    return "." * node.level + (node.module or "")


def references(path: str, content: bytes, lines: Collection[int]) -> dict[Reference, int]:
    """What these lines take from other modules, each with its first line."""
    source = source_of(path, content)
    if b"import" not in content or not isinstance(source.python, ast.Module):
        return {}
    found: list[tuple[int, Reference]] = []
    aliases: dict[str, Reference] = {}
    stars = []
    for node in _statements(source.python, enter_scopes=True):
        if not isinstance(node, _IMPORTS):
            continue
        for alias in node.names:
            if isinstance(node, ast.Import):
                reference, first = Reference((alias.name,), ()), alias.name.partition(".")[0]
                aliases[alias.asname or first] = reference if alias.asname else Reference((first,), ())
            else:
                reference = Reference((_origin(node),), () if alias.name == "*" else (alias.name,))
                aliases[alias.asname or alias.name] = reference
                stars += [_origin(node)] * (alias.name == "*")
            if alias.lineno in lines or node.lineno in lines:
                found.append((alias.lineno, reference))
    for number, text in enumerate(source.code.decode(errors="replace").split("\n"), 1):
        if number in lines and not text.lstrip().startswith(("import ", "from ")):
            for first, *rest in (dotted.split(".") for dotted in _DOTTED.findall(text)):
                if start := aliases.get(first):
                    found.append((number, Reference(start.modules, (*start.names, *rest))))
    if stars:
        free = _free_names(source.python, aliases)
        found += [(name.lineno, Reference(tuple(stars), (name.id,))) for name in free if name.lineno in lines]
    return {reference: line for line, reference in sorted(found, reverse=True)}


def _free_names(module: ast.Module, imported: Collection[str]) -> list[ast.Name]:
    loaded, bound = [], {*imported, *dir(builtins)}
    for node in ast.walk(module):
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load):
            loaded.append(node)
        elif not isinstance(node, ast.keyword):
            bound.update(getattr(node, field, "") for field in ("id", "name", "arg"))
    return [name for name in loaded if name.id not in bound]


def _top_level(module: ast.Module) -> tuple[set[str], list[str]]:
    """The names that a module binds, and the modules that it takes everything from."""
    names, stars = set(), []
    for node in _statements(module, enter_scopes=False):
        if isinstance(node, _SCOPES):
            names.add(node.name)
        elif isinstance(node, _IMPORTS):
            names.update(alias.asname or alias.name.partition(".")[0] for alias in node.names)
            stars += [_origin(node)] if isinstance(node, ast.ImportFrom) and node.names[0].name == "*" else []
        elif isinstance(node, ast.Assign | ast.AnnAssign | ast.For | ast.With):
            targets = (name for name in ast.walk(node) if isinstance(name, ast.Name))
            names.update(name.id for name in targets if isinstance(name.ctx, ast.Store))
    return names, stars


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
            self._bindings[path] = _top_level(module) if isinstance(module, ast.Module) else None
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
