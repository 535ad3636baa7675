"""Boolean conditions with version tests in them: parse, simplify, print."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from typing import Literal, NamedTuple

from msgspec import Struct

Number = tuple[int, ...]
Scale = Literal["rocm", "hip"]
MAX_DEPTH = 40  # of brackets; anything deeper is one opaque term
_VARIABLE = re.compile(r"(?i)ROCM_INT|(ROCM|HIP|TORCH_HIP)_VERSION(_DEV)?(_INT|_MAJOR|_MINOR|_PATCH)?")
MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "==": "==", "!=": "!="}


class Test(Struct, frozen=True):
    """`version OPERATOR bound`. The version counts to as many places as the bound has."""

    text: str
    scale: Scale
    operator: str
    bound: Number  # empty for a test of the minor or patch number alone, which no floor decides

    def at(self, version: Number) -> bool:
        own = (*version, 0, 0)[: len(self.bound)]
        return ("<" if own < self.bound else ">" if own > self.bound else "==") in _HOLDS[self.operator]

    def from_floor(self, floor: Number | None) -> bool | None:
        """Its value, if that is the same for every version from the floor up."""
        if floor is None or not self.bound:
            return None
        own = (*floor, 0, 0)[: len(self.bound)]
        settled = own > self.bound or (own == self.bound and self.operator in ("<", ">="))
        return self.at(floor) if settled else None


_HOLDS = {"<": ("<",), "<=": ("<", "=="), ">": (">",), ">=": (">", "=="), "==": ("==",), "!=": ("<", ">")}


class Platform(Struct, frozen=True):
    """True in ROCm builds, and in no others."""

    text: str


class Operation(Struct, frozen=True):
    operator: Literal["and", "or", "not"]
    terms: tuple[Condition, ...]


Leaf = Test | Platform | str  # a string is a term that says nothing about ROCm
Condition = bool | Leaf | Operation


class Spelling(NamedTuple):
    conjunction: str
    disjunction: str
    negation: str
    true: str
    false: str
    group: str = "({})"
    ranked: bool = True  # `and` binds tighter than `or`


def number(text: str) -> Number:
    return tuple(int(part[:9]) for part in re.findall(r"\d+", text))[:3]


def dotted(text: str) -> Number:
    return (*number(text), 0, 0)[:3]


def decode(name: str, value: int) -> Number:
    """The version that an integer stands for, when a variable of this name is compared with it."""
    name = name.upper()
    if name.endswith(("MINOR", "PATCH")):
        return ()
    if name.endswith("MAJOR"):
        return (value,)
    if "HIP" not in name:
        return value // 10_000, value // 100 % 100, value % 100
    if "TORCH" in name or value < 10_000:  # before ROCm 4.2, HIP_VERSION was written this way too
        return divmod(value, 100)
    return value // 10**7, value // 10**5 % 100, value % 10**5


def comparison(text: str, left: str, operator: str, right: str) -> Condition:
    """A test, if one operand is a version's variable and the other a number; otherwise just the text."""
    for name, sign, value in ((left, operator, right), (right, MIRRORED[operator], left)):
        if _VARIABLE.fullmatch(name) and re.fullmatch(r"[0-9]{1,12}(\.[0-9]{1,9}){0,2}", value):
            encoded = value.isdigit() and (len(value) > 2 or name.upper().endswith(("MAJOR", "MINOR", "PATCH")))
            return Test(text, scale_of(name), sign, decode(name, int(value)) if encoded else dotted(value))
    return text


def scale_of(name: str) -> Scale:
    return "rocm" if "rocm" in name.lower() else "hip"


def join(operator: Literal["and", "or"], *terms: Condition) -> Condition:
    decisive = operator == "or"
    if any(term is decisive for term in terms):
        return decisive
    flat = (term.terms if isinstance(term, Operation) and term.operator == operator else (term,) for term in terms)
    kept = tuple(dict.fromkeys(term for some in flat for term in some if not isinstance(term, bool)))
    return Operation(operator, kept) if len(kept) > 1 else kept[0] if kept else not decisive


def negate(term: Condition) -> Condition:
    if isinstance(term, Operation) and term.operator == "not":
        return term.terms[0]
    return not term if isinstance(term, bool) else Operation("not", (term,))


def substitute(condition: Condition, value: Callable[[Leaf], bool | None]) -> Condition:
    """Put in the values that are known, and simplify."""
    if isinstance(condition, Operation):
        terms = [substitute(term, value) for term in condition.terms]
        return negate(terms[0]) if condition.operator == "not" else join(condition.operator, *terms)
    known = condition if isinstance(condition, bool) else value(condition)
    return condition if known is None else known


def leaves(condition: Condition) -> Iterator[Leaf]:
    if isinstance(condition, Operation):
        for term in condition.terms:
            yield from leaves(term)
    elif not isinstance(condition, bool):
        yield condition


def tests(condition: Condition) -> list[Test]:
    return [leaf for leaf in leaves(condition) if isinstance(leaf, Test)]


def spell(condition: Condition, spelling: Spelling) -> str:
    if isinstance(condition, bool):
        return spelling.true if condition else spelling.false
    if not isinstance(condition, Operation):
        return condition if isinstance(condition, str) else condition.text
    terms = []
    for term in condition.terms:
        text = spell(term, spelling)
        compound = isinstance(term, Operation) and term.operator != "not"
        tight = condition.operator == "not" and spelling.negation == "!" and re.search("[<>=&|+*-]", text)
        terms.append(spelling.group.format(text) if compound or tight else text)
    if condition.operator == "not":
        return spelling.negation + terms[0]
    return f" {spelling.conjunction if condition.operator == 'and' else spelling.disjunction} ".join(terms)


def parse(text: str, spelling: Spelling, leaf: Callable[[str], Condition], depth: int = 0) -> Condition:
    """Read an infix condition. `leaf` reads whatever stands between its operators."""
    text = text.strip()
    if depth > MAX_DEPTH:
        return text
    found = _outermost(text, spelling)
    lowest = [mark for mark in found if mark[0] == spelling.disjunction] or found
    if lowest:
        cuts = lowest if spelling.ranked else found[-1:]
        bounds = zip((0, *(mark.end() for mark in cuts)), (*(mark.start() for mark in cuts), len(text)), strict=True)
        terms = (parse(text[start:end], spelling, leaf, depth + 1) for start, end in bounds)
        return join("or" if cuts[0][0] == spelling.disjunction else "and", *terms)
    if negation := re.match(r"NOT\b" if spelling.negation == "NOT " else "!", text):
        return negate(parse(text[negation.end() :], spelling, leaf, depth + 1))
    if spelling.ranked and text.startswith("(") and closing_bracket(text, 0) == len(text) - 1:
        return parse(text[1:-1], spelling, leaf, depth + 1)
    return leaf(text)


def _outermost(text: str, spelling: Spelling) -> list[re.Match[str]]:
    operators = (rf"\b{word}\b" if word.isalpha() else re.escape(word) for word in spelling[:2])
    found, depth = [], 0
    for mark in re.finditer(r'"[^"]*"|[][(){}]|' + "|".join(operators), text):
        depth += (mark[0] in "([{") - (mark[0] in ")]}")
        if not depth and mark[0] in spelling[:2]:
            found.append(mark)
    return found


_BRACKET = re.compile(r'"[^"]*"|[()]')


def closing_bracket(text: str, opening: int) -> int:
    """The length of the text, if the bracket is never closed."""
    depth = 0
    for mark in _BRACKET.finditer(text, opening):
        depth += (mark[0] == "(") - (mark[0] == ")")
        if not depth:
            return mark.start()
    return len(text)
