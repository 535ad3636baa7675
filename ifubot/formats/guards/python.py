"""Version tests in Python. Only the statements that name a version are parsed, so the rest may be broken."""

import ast
import re
import warnings
from collections.abc import Iterator
from itertools import pairwise

from ifubot.formats.guards import condition as logic
from ifubot.formats.guards.condition import Condition, Number, Spelling, Test
from ifubot.formats.guards.guard import Block, Guard, line_finder
from ifubot.text.prose import PYTHON_STRING

_SPELLING = Spelling("and", "or", "not ", "True", "False")
_MARK = re.compile(rf"#[^\n]*|{PYTHON_STRING.decode()}|\\\r?.|[][(){{}}\n]", re.DOTALL)
_SIGN = re.compile(r"(?:rocm|hip)_?ver|version\.hip", re.IGNORECASE)
_NAME = re.compile(
    r"(?:\w+\.)*_*(?:get_?)?(?:torch_|installed_|current_)?(?:rocm|hip)_?version(?:_tuple|_major|_minor)?"
    r"|torch\.version\.hip",
    re.IGNORECASE,
)
_PREDICATE = re.compile(r"(?:rocm|hip)_?ver(?:sion)?_?(less_?than|at_?least|greater_?than)", re.IGNORECASE)
_PREDICATES = {"lessthan": "<", "atleast": ">=", "greaterthan": ">"}
_OPERATORS = {ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">=", ast.Eq: "==", ast.NotEq: "!="}
_CONVERSIONS = ("parse", "Version", "LooseVersion", "TorchVersion", "tuple", "float", "int")


def _statements(text: str) -> Iterator[tuple[int, int]]:
    """The offsets of each logical line that has code in it."""
    start = depth = 0
    for mark in _MARK.finditer(text + "\n"):
        if (token := mark[0]) in "([{":
            depth += 1
        elif token in ")]}":
            depth -= depth > 0
        elif token == "\n" and not depth:
            if text[start : mark.start()].lstrip()[:1] not in ("", "#"):
                yield start, mark.start()
            start = mark.end()


def _parse(statement: str) -> ast.Module | None:
    source = re.sub(r"^(?:@|el(?=if\b)|else\s*:\s*)", "", statement.strip())
    for ending in ("", "\n pass"):
        try:
            with warnings.catch_warnings(action="ignore"):
                return ast.parse(source + ending)
        except (SyntaxError, ValueError, MemoryError):
            continue
    return None


def _unwrapped(node: ast.expr) -> ast.expr:
    match node:
        case ast.Call(ast.Name(name) | ast.Attribute(attr=name), [inner]) if name in _CONVERSIONS:
            return _unwrapped(inner)
    return node


def _variable(node: ast.expr) -> str | None:
    match node := _unwrapped(node):
        case ast.Call(inner, []) | ast.Subscript(inner, ast.Slice(lower=None | ast.Constant(0))):
            return _variable(inner)
        case ast.Subscript(inner, ast.Constant(int(index))) if name := _variable(inner):
            return name + ("_minor" if index else "_major")
        case ast.Name() | ast.Attribute() if _NAME.fullmatch(name := ast.unparse(node)):
            return name
    return None


def _bound(name: str, node: ast.expr) -> Number | None:
    match _unwrapped(node):
        case ast.Tuple(parts) | ast.List(parts) if re.fullmatch(
            r"(\d+ ){1,3}", text := "".join(f"{ast.unparse(part)} " for part in parts)
        ):
            return logic.number(text)
        case ast.Constant(int(value)) if value > 99 or name.lower().endswith(("major", "minor")):
            return logic.decode(name, value)
        case ast.Constant(value) if re.fullmatch(r"\d+(\.\d+){0,2}", str(value)):
            return logic.number(str(value))
    return None


def _comparison(left: ast.expr, operator: ast.cmpop, right: ast.expr) -> Condition:
    text = ast.unparse(ast.Compare(left, [operator], [right]))
    if isinstance(operator, ast.In | ast.NotIn) and isinstance(right, ast.Tuple | ast.List | ast.Set):
        choices = [_comparison(left, ast.Eq(), choice) for choice in right.elts]
        if choices and all(isinstance(choice, Test) for choice in choices):
            among = logic.join("or", *choices)
            return among if isinstance(operator, ast.In) else logic.negate(among)
    if symbol := _OPERATORS.get(type(operator)):
        for variable, value, sign in ((left, right, symbol), (right, left, logic.MIRRORED[symbol])):
            if (name := _variable(variable)) and (bound := _bound(name, value)) is not None:
                return Test(text, logic.scale_of(name), sign, bound)
    return text


def _condition(node: ast.expr) -> Condition:
    match node:
        case ast.BoolOp(operator, values):
            return logic.join("and" if isinstance(operator, ast.And) else "or", *map(_condition, values))
        case ast.UnaryOp(ast.Not(), operand):
            return logic.negate(_condition(operand))
        case ast.Compare(left, operators, rest):
            pairs = zip(pairwise((left, *rest)), operators, strict=True)
            return logic.join("and", *(_comparison(one, operator, other) for (one, other), operator in pairs))
        case ast.Call(ast.Name(name) | ast.Attribute(attr=name), given, named) if kind := _PREDICATE.search(name):
            values = [*given, *(keyword.value for keyword in named)]
            if values and (bound := _bound(name, values[0]) if len(given) < 2 else _bound(name, ast.Tuple(given))):
                sign = _PREDICATES[kind[1].lower().replace("_", "")]
                return Test(ast.unparse(node), logic.scale_of(name), sign, bound)
    return f"({ast.unparse(node)})" if isinstance(node, ast.IfExp | ast.Lambda) else ast.unparse(node)


def _conditions(node: ast.AST) -> Iterator[tuple[ast.expr, Condition]]:
    """The outermost expressions that test the version."""
    if isinstance(node, ast.BoolOp | ast.UnaryOp | ast.Compare | ast.Call) and logic.tests(found := _condition(node)):
        yield node, found
    else:
        for child in ast.iter_child_nodes(node):
            yield from _conditions(child)


def _block(statements: list[tuple[range, str]], index: int) -> Block | None:
    def indent(at: int) -> int:
        return len(statements[at][1]) - len(statements[at][1].lstrip())

    def suite_end(header: int) -> int:
        deeper = range(header + 1, len(statements))
        return next((at for at in deeper if indent(at) <= indent(header)), len(statements))

    end = suite_end(index)
    header, stop = statements[index][0], statements[end - 1][0].stop
    following = statements[end][1].lstrip() if end < len(statements) and indent(end) == indent(index) else ""
    if end == index + 1 or re.match(r"elif\b|else\s*:\s*[^#\s]", following):
        return None
    if not re.match(r"else\b", following):
        return Block(range(header.start, stop), range(header.stop, stop), range(0))
    split, stop = statements[end][0], statements[suite_end(end) - 1][0].stop
    return Block(range(header.start, stop), range(header.stop, split.start), range(split.stop, stop))


def find(content: bytes) -> Iterator[Guard]:
    text = content.decode(errors="replace")
    line_of = line_finder(text)
    statements = [(range(line_of(start), line_of(end) + 1), text[start:end]) for start, end in _statements(text)]
    for index, (lines, source) in enumerate(statements):
        try:
            if not (_SIGN.search(source) and (tree := _parse(source)) and tree.body):
                continue
            opens = tree.body[0].test if isinstance(tree.body[0], ast.If) and source.lstrip()[0] == "i" else None
            for node, condition in _conditions(tree):
                block = _block(statements, index) if node is opens else None
                yield Guard(lines.start + node.lineno, ast.unparse(node), condition, _SPELLING, block=block)
        except RecursionError:  # nested more deeply than any condition that a person writes
            continue
