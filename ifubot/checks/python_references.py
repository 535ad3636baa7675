"""What a Python file takes from other modules, and what it offers them."""

import ast
import builtins
import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from ifubot.checks.python_syntax import BLOCKS, DEFINITIONS, IMPORTS
from ifubot.checks.source import source_of

_DOTTED = re.compile(r"(?<![\w.])\w+(?:\.\w+)+")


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
        if enter_scopes or not isinstance(node, DEFINITIONS):
            for block in BLOCKS:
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
        if not isinstance(node, IMPORTS):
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


def top_level(module: ast.Module) -> tuple[set[str], list[str]]:
    """The names that a module binds, and the modules that it takes everything from."""
    names, stars = set(), []
    for node in _statements(module, enter_scopes=False):
        if isinstance(node, DEFINITIONS):
            names.add(node.name)
        elif isinstance(node, IMPORTS):
            names.update(alias.asname or alias.name.partition(".")[0] for alias in node.names)
            stars += [_origin(node)] if isinstance(node, ast.ImportFrom) and node.names[0].name == "*" else []
        elif isinstance(node, ast.Assign | ast.AnnAssign | ast.For | ast.With):
            targets = (name for name in ast.walk(node) if isinstance(name, ast.Name))
            names.update(name.id for name in targets if isinstance(name.ctx, ast.Store))
    return names, stars
