"""Read one policy file strictly. Scalars stay as typed, so 7.10 is not 7.1, and every error names its line."""

import difflib
import re
from collections.abc import Iterable
from typing import Any, NoReturn

import msgspec.inspect as shapes
import yaml

from ifubot.errors import InputError
from ifubot.limits import MAX_POLICY_BYTES, MAX_POLICY_DEPTH
from ifubot.policy.matching import compile_globs, compile_regex
from ifubot.policy.schema import Document

_BOOLEANS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_MAX_VALUES = 200_000  # with aliases expanded


def nearest(word: str, valid: Iterable[str]) -> str:
    """The advice for a misspelt name."""
    valid = list(valid)
    close = difflib.get_close_matches(word.lower(), valid, n=1, cutoff=0.5)
    return f"Did you mean '{close[0]}'?" if close else f"Use one of: {', '.join(valid)}."


class _Reader:
    def __init__(self, name: str) -> None:
        self.name = name
        self.values = 0

    def fail(self, node: yaml.Node | yaml.Event, problem: str) -> NoReturn:
        raise InputError(f"{self.name}:{node.start_mark.line + 1 if node.start_mark else 1}: {problem}")

    def compose(self, content: bytes) -> yaml.Node | None:
        depth = 0
        try:
            for event in yaml.parse(content, yaml.CBaseLoader):
                depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
                if depth > MAX_POLICY_DEPTH:
                    self.fail(event, f"nested more than {MAX_POLICY_DEPTH} deep.")
            node: yaml.Node | None = yaml.compose(content, yaml.CBaseLoader)
        except yaml.MarkedYAMLError as error:
            line = error.problem_mark.line + 1 if error.problem_mark else 1
            hint = (
                " Put a pattern that starts with * in quotes." if "alias" in f"{error.context}{error.problem}" else ""
            )
            raise InputError(f"{self.name}:{line}: not valid YAML: {error.problem}.{hint}") from None
        except yaml.YAMLError as error:
            raise InputError(f"{self.name}: not text ({str(error).splitlines()[0]}). Save it as UTF-8.") from None
        return node

    def value(self, node: yaml.Node, shape: shapes.Type, key: str) -> Any:
        self.values += 1
        if self.values > _MAX_VALUES:
            self.fail(node, f"more than {_MAX_VALUES:,} values once its aliases are expanded.")
        match shape, node:
            case shapes.Metadata(), _:
                return self.described(node, shape, key)
            case shapes.UnionType(), _:
                options = [option for option in shape.types if not isinstance(option, shapes.NoneType)]
                mappings = [option for option in options if isinstance(option, shapes.StructType)]
                return self.value(node, (mappings if mappings and node.id == "mapping" else options)[0], key)  # type: ignore[attr-defined]
            case shapes.StructType(), yaml.MappingNode():
                try:
                    return shape.cls(**self.fields(node, shape, key))
                except ValueError as error:
                    self.fail(node, f"{error}.")
            case shapes.DictType(), yaml.MappingNode():
                return {name: self.value(item, shape.value_type, name) for name, _, item in self.pairs(node)}
            case shapes.StructType() | shapes.DictType(), _:
                self.fail(node, f"'{key}' takes keys and values.")
            case shapes.VarTupleType(), yaml.SequenceNode():
                return tuple(self.value(item, shape.item_type, key) for item in node.value)
            case shapes.VarTupleType(), _:
                self.fail(node, f"'{key}' takes a list. Write [a, b], or an item a line after '- '.")
            case _, yaml.ScalarNode():
                return self.scalar(node, shape, key)
        self.fail(node, f"'{key}' takes a single value.")

    def described(self, node: yaml.Node, shape: shapes.Metadata, key: str) -> Any:
        value, about = self.value(node, shape.type, key), shape.extra_json_schema or {}
        pattern = getattr(shape.type, "pattern", None)
        try:
            if pattern and not re.search(pattern, value):
                self.fail(node, f"'{key}' takes {about['description']}, not '{value}'.")
            if about.get("title") == "regex":
                compile_regex(value)
            elif about.get("title") == "glob":
                compile_globs((value,))
        except ValueError as error:
            self.fail(node, f"'{key}' takes {about['description']}: {error}.")
        return value

    def scalar(self, node: yaml.ScalarNode, shape: shapes.Type, key: str) -> Any:
        text: str = node.value.strip()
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

    def pairs(self, node: yaml.MappingNode) -> Iterable[tuple[str, yaml.Node, yaml.Node]]:
        seen = set()
        for key, item in node.value:
            if not isinstance(key, yaml.ScalarNode):
                self.fail(key, "a key must be a name.")
            if key.value in seen:
                self.fail(key, f"'{key.value}' is given twice. Keep one.")
            seen.add(key.value)
            yield key.value, key, item

    def fields(self, node: yaml.MappingNode, shape: shapes.StructType, key: str) -> dict[str, Any]:
        known = {field.encode_name: field for field in shape.fields}
        given = {}
        for name, name_node, item in self.pairs(node):
            if name not in known:
                self.fail(name_node, f"unknown key '{name}' in {key}. {nearest(name, known)}")
            if item.value != "":  # a key with all its items commented out
                given[known[name].name] = self.value(item, known[name].type, name)
            elif not isinstance(known[name].type, shapes.VarTupleType | shapes.StructType) or name in (
                "paths",
                "kinds",
            ):
                self.fail(name_node, f"'{name}' has no value. Give one, or remove the key.")
        if missing := [name for name, field in known.items() if field.required and field.name not in given]:
            self.fail(node, f"an item of '{key}' needs '{missing[0]}'.")
        if key == "the policy":
            self.refuse_repeated_rules(node)
        return given

    def refuse_repeated_rules(self, document: yaml.MappingNode) -> None:
        seen = set()
        for rule in next((item.value for name, _, item in self.pairs(document) if name == "rules"), ()):
            name = next(item for key, _, item in self.pairs(rule) if key == "id")
            if name.value in seen:
                self.fail(name, f"two rules have the id '{name.value}'. Rename one.")
            seen.add(name.value)


def read_document(name: str, content: bytes) -> dict[str, Any]:
    """The keys that a policy file gives, with checked values."""
    if len(content) > MAX_POLICY_BYTES:
        raise InputError(f"{name} is larger than {MAX_POLICY_BYTES:,} bytes, the limit for a policy.")
    reader = _Reader(name)
    node = reader.compose(content)
    if node is None or node.value == "":
        return {}
    if not isinstance(node, yaml.MappingNode):
        reader.fail(node, "a policy is a set of keys and values, such as 'extends: default'.")
    shape = shapes.type_info(Document)
    assert isinstance(shape, shapes.Metadata | shapes.StructType)
    return reader.fields(node, getattr(shape, "type", shape), "the policy")  # type: ignore[arg-type]
