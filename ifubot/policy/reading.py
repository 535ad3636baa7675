"""Read one policy file strictly against the schema. Every error names its line."""

import difflib
import re
from collections.abc import Callable, Iterable
from functools import cache
from typing import Any, NamedTuple, NoReturn

import msgspec.inspect as shapes
import yaml
from msgspec import Struct

from ifubot.policy.matching import check_glob, compile_regex
from ifubot.policy.schema import Document
from ifubot.policy.syntax import compose, refuse

_BOOLEANS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_CHECKS: dict[str, Callable[[str], object]] = {"regex": compile_regex, "glob": check_glob}  # by the schema's title
_NEVER_BLANK = ("paths", "kinds")  # left out, they match everything
_Pairs = dict[str, tuple[yaml.Node, yaml.Node]]


class Given(NamedTuple):
    """What one file says. A section is a dict of the keys that it gives, so a default can override too."""

    values: dict[str, Any]
    lines: dict[str, int]


def nearest(word: str, valid: Iterable[str]) -> str:
    """The advice for a misspelt name."""
    valid = list(valid)
    close = difflib.get_close_matches(word.lower(), valid, n=1, cutoff=0.5)
    return f"Did you mean '{close[0]}'?" if close else f"Use one of: {', '.join(valid)}."


def read_document(name: str, content: bytes) -> Given:
    node = compose(name, content)
    if node is None or _is_null(node):
        return Given({}, {})
    if not isinstance(node, yaml.MappingNode):
        refuse(name, node, "a policy is a set of keys and values, such as 'extends: default'.")
    reader = _Reader(name)
    values = reader.fields(node, _document_shape(), "the policy", reader.section)
    pairs = reader.pairs(node)
    if "rules" in values:
        reader.refuse_repeated_ids(pairs["rules"][1])
    return Given(values, {key: place.start_mark.line + 1 for key, (place, _) in pairs.items()})


@cache
def _document_shape() -> shapes.StructType:
    shape = shapes.type_info(Document)
    assert isinstance(shape, shapes.StructType)
    return shape


def _is_null(node: yaml.Node) -> bool:
    return isinstance(node, yaml.ScalarNode) and not node.style and node.value.lower() in ("", "~", "null")


class _Reader(Struct, frozen=True):
    name: str

    def fail(self, node: yaml.Node, problem: str) -> NoReturn:
        refuse(self.name, node, problem)

    def section(self, node: yaml.Node, shape: shapes.Type, key: str) -> Any:
        if isinstance(shape, shapes.StructType) and isinstance(node, yaml.MappingNode):
            return self.fields(node, shape, key, self.value)
        return self.value(node, shape, key)

    def value(self, node: yaml.Node, shape: shapes.Type, key: str) -> Any:
        match shape, node:
            case shapes.UnionType(includes_none=True), _ if _is_null(node) and node.value:
                return None
            case _ if _is_null(node):
                self.fail(node, f"'{key}' has no value. Give one, or remove the key.")
            case shapes.UnionType(), _:
                records = [option for option in shape.types if isinstance(option, shapes.StructType)]
                return self.value(node, ((isinstance(node, yaml.MappingNode) and records) or shape.types)[0], key)
            case shapes.Metadata(), _:
                return self.described(node, shape, key)
            case shapes.StructType(), yaml.MappingNode():
                try:
                    return shape.cls(**self.fields(node, shape, key, self.value))
                except ValueError as error:
                    self.fail(node, f"{error}.")
            case shapes.DictType(), yaml.MappingNode():
                return {name: self.value(item, shape.value_type, name) for name, (_, item) in self.pairs(node).items()}
            case shapes.StructType() | shapes.DictType(), _:
                self.fail(node, f"'{key}' takes keys and values.")
            case shapes.VarTupleType(), yaml.SequenceNode():
                return tuple(self.value(item, shape.item_type, key) for item in node.value)
            case shapes.VarTupleType(), _:
                self.fail(node, f"'{key}' takes a list. Write [a, b], or an item a line after '- '.")
            case _, yaml.ScalarNode():
                return self.scalar(node, shape, key)
        self.fail(node, f"'{key}' takes a single value. Put one that starts with [ or {{ in quotes.")

    def described(self, node: yaml.Node, shape: shapes.Metadata, key: str) -> Any:
        value, about = self.value(node, shape.type, key), shape.extra_json_schema or {}
        if not re.search(getattr(shape.type, "pattern", None) or "", value, re.ASCII):
            self.fail(node, f"'{key}' takes {about['description']}, not '{value}'.")
        try:
            _CHECKS.get(about.get("title", ""), str)(value)
        except ValueError as error:
            self.fail(node, f"'{key}' takes {about['description']}: {error}.")
        return value

    def scalar(self, node: yaml.ScalarNode, shape: shapes.Type, key: str) -> Any:
        text: str = node.value.strip()
        if "\0" in text:
            self.fail(node, f"'{key}' has a NUL character. To write a backslash, use single quotes.")
        if isinstance(shape, shapes.IntType):
            if not re.fullmatch("[0-9]{1,18}", text):
                self.fail(node, f"'{key}' takes a whole number, not '{text}'.")
            return int(text)
        if isinstance(shape, shapes.BoolType | shapes.LiteralType):
            valid = _BOOLEANS if isinstance(shape, shapes.BoolType) else {str(v): v for v in shape.values}
            if text.lower() not in valid:
                self.fail(node, f"'{text}' is no value for '{key}'. {nearest(text, valid)}")
            return valid[text.lower()]
        return text if node.style in (">", "|") else node.value

    def pairs(self, node: yaml.Node) -> _Pairs:
        """By name, each key and its value, with those that `<<` brings in."""
        if not isinstance(node, yaml.MappingNode):
            self.fail(node, "'<<' takes keys and values, or a list of such.")
        own: _Pairs = {}
        for key, item in node.value:
            if not isinstance(key, yaml.ScalarNode):
                self.fail(key, "a key must be a name.")
            if key.value in own:
                self.fail(key, f"'{key.value}' is given twice. Keep one.")
            own[key.value] = key, item
        if "<<" in own:
            merged = own.pop("<<")[1]
            for source in merged.value if isinstance(merged, yaml.SequenceNode) else [merged]:
                own = self.pairs(source) | own
        return own

    def fields(
        self, node: yaml.Node, shape: shapes.StructType, key: str, read: Callable[[yaml.Node, shapes.Type, str], Any]
    ) -> dict[str, Any]:
        known = {field.encode_name: field for field in shape.fields}
        given = {}
        for name, (place, item) in self.pairs(node).items():
            if name not in known:
                self.fail(place, f"unknown key '{name}' in {key}. {nearest(name, known)}")
            holds_items = isinstance(known[name].type, shapes.VarTupleType | shapes.StructType | shapes.DictType)
            if not (_is_null(item) and holds_items and name not in _NEVER_BLANK):  # its items are commented out
                given[known[name].name] = read(item, known[name].type, name)
        if missing := [name for name, field in known.items() if field.required and field.name not in given]:
            self.fail(node, f"an item of '{key}' needs '{missing[0]}'.")
        return given

    def refuse_repeated_ids(self, rules: yaml.Node) -> None:
        seen = set()
        for rule in rules.value:
            name = self.pairs(rule)["id"][1].value
            if name in seen:
                self.fail(rule, f"two rules have the id '{name}'. Rename one.")
            seen.add(name)
