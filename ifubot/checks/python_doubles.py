"""Python names that one block binds twice: functions, classes, imports, constants, enum members and exports."""

import ast
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ifubot.checks.candidate import Candidate
from ifubot.checks.python_syntax import BLOCKS, DEFINITIONS, FUNCTIONS, IMPORTS, bindings
from ifubot.checks.source import Problem, Source
from ifubot.text.tallies import extra_lines

_ENUM = re.compile(rb"(?:Enum|Flag)\):")
_LOCAL = re.compile(rb" {8,}+[a-z_]\w*+ *=")
_FOREIGN_NAME = re.compile(rb"[\w\s]*+[\x80-\xff]")  # which the other patterns would cut short
_QUOTED = re.compile(rb"[\"'](\w+)[\"']")
_REDEFINING_DECORATORS = ("overload", "register", "setter", "getter", "deleter", "dispatch")


class _Binding(NamedTuple):
    name: str
    position: int  # in its block
    node: ast.stmt


def may_bind_twice(candidate: Candidate) -> bool:
    """A name can only be doubled anew if the file binds it more often than either parent does."""
    if candidate.has_seam or any(map(_FOREIGN_NAME.match, candidate.beyond_upstream)):
        return True
    if not (own := _names_in(candidate.beyond_upstream)):
        return False
    if _ENUM.search(candidate.merged):
        return True
    own -= _names_in(extra_lines(candidate.upstream, candidate.merged))
    return bool(own & (_names_in(candidate.beyond_fork) - _names_in(extra_lines(candidate.fork, candidate.merged))))


def _names_in(lines: Counter[bytes]) -> Counter[bytes]:
    """Deeper in, only a definition, an import or a constant can be a double; other assignments are to locals."""
    shallow = (line for line in lines.elements() if not _LOCAL.match(line))
    return Counter(name for line in shallow for name in bindings(line).union(_QUOTED.findall(line)))


def find(source: Source) -> Iterator[Problem]:
    if not isinstance(source.python, ast.Module):
        return
    pending: list[tuple[ast.AST, ast.AST, str]] = [(source.python, source.python, "")]
    while pending:
        node, scope, prefix = pending.pop()
        if isinstance(node, DEFINITIONS):
            scope, prefix = node, f"{prefix}{node.name}."
        for field in BLOCKS:
            if block := getattr(node, field, None):
                yield from _rebound(block, scope, prefix)
                pending += [
                    (inner, scope, prefix) for inner in block if hasattr(inner, "body") or hasattr(inner, "cases")
                ]
        if isinstance(node, ast.ClassDef) and _is_enum(node):
            yield from _shared_values(node)
    yield from _doubled_exports(source.python)


def _targets(node: ast.stmt) -> list[str]:
    targets = node.targets if isinstance(node, ast.Assign) else [node.target] if isinstance(node, ast.AnnAssign) else []
    return [target.id for target in targets if isinstance(target, ast.Name)]


def _names(node: ast.stmt, scope: ast.AST) -> list[str]:
    if isinstance(node, DEFINITIONS):
        return [node.name]
    if isinstance(node, IMPORTS):
        return [alias.asname or alias.name for alias in node.names]
    if isinstance(scope, FUNCTIONS):
        return []
    return [name for name in _targets(node) if name.isupper() or isinstance(scope, ast.ClassDef)]


def _rebound(block: Sequence[ast.stmt], scope: ast.AST, prefix: str) -> Iterator[Problem]:
    bound: dict[str, _Binding] = {}
    for position, node in enumerate(block):
        for name in _names(node, scope):
            first, second = bound.get(name), _Binding(name, position, node)
            bound[name] = second
            if first and name not in ("_", "*") and not _is_deliberate(first, second, block, scope):
                yield _problem(prefix + name, first.node, node, scope)


def _is_deliberate(first: _Binding, second: _Binding, block: Sequence[ast.stmt], scope: ast.AST) -> bool:
    decorators = [mark for binding in (first, second) for mark in getattr(binding.node, "decorator_list", ())]
    if any(word in _last_name(mark) for mark in decorators for word in _REDEFINING_DECORATORS):
        return True
    if isinstance(scope, FUNCTIONS):  # a function may use one helper, then define the next under the same name
        return second.position > first.position + 1 and not isinstance(second.node, IMPORTS)
    return bool(_targets(second.node)) and any(
        isinstance(node, ast.Name) and node.id == second.name and isinstance(node.ctx, ast.Load)
        for node in ast.walk(second.node)
    )


def _problem(name: str, first: ast.stmt, second: ast.stmt, scope: ast.AST) -> Problem:
    if isinstance(first, IMPORTS) and isinstance(second, IMPORTS):
        return Problem("doubled-import", name, second.lineno, f"`{name}` is imported twice.", False)
    if isinstance(scope, ast.ClassDef) and _is_enum(scope) and _targets(second):
        return Problem("doubled-enum-value", name, second.lineno, f"`{name}` is in its enum twice.")
    if _targets(second) and ast.dump(first) == ast.dump(second):
        return Problem("doubled-constant", name, second.lineno, f"`{name}` is defined twice, alike.", False)
    return Problem("redefined", name, second.lineno, f"`{name}` is defined twice, and the second hides the first.")


def _last_name(node: ast.expr) -> str:
    named = node.func if isinstance(node, ast.Call) else node
    return str(getattr(named, "attr", getattr(named, "id", "")))


def _is_enum(node: ast.ClassDef) -> bool:
    return any(_last_name(base).endswith(("Enum", "Flag")) for base in node.bases)


def _shared_values(enum: ast.ClassDef) -> Iterator[Problem]:
    owners: dict[object, str] = {}
    for node in enum.body:
        if isinstance(value := getattr(node, "value", None), ast.Constant):
            for name in _targets(node)[:1]:
                if (owner := owners.setdefault(value.value, name)) != name:
                    message = f"`{name}` and `{owner}` have the same value in `{enum.name}`."
                    yield Problem("doubled-enum-value", f"{enum.name}.{name}", node.lineno, message)


def _doubled_exports(module: ast.Module) -> Iterator[Problem]:
    for node in module.body:
        if "__all__" in _targets(node):
            seen = set()
            for item in getattr(getattr(node, "value", None), "elts", ()):
                if isinstance(item, ast.Constant) and isinstance(name := item.value, str):
                    if name in seen:
                        yield Problem("doubled-export", name, item.lineno, f"`__all__` lists `{name}` twice.")
                    seen.add(name)
