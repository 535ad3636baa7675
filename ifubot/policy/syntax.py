"""A policy file as a tree of YAML nodes, refused before it is built if it would grow past the limits."""

from typing import NoReturn

import yaml

from ifubot.errors import InputError
from ifubot.limits import MAX_POLICY_BYTES, MAX_POLICY_DEPTH, MAX_POLICY_VALUES

_QUOTE_IT = "Put a value that starts with * or ! in quotes."
_HINTS = {"alias": _QUOTE_IT, "tag": _QUOTE_IT, "single document": "A policy is one document: remove the `---`."}


def refuse(name: str, place: yaml.Node | yaml.Event, problem: str) -> NoReturn:
    raise InputError(f"{name}:{place.start_mark.line + 1 if place.start_mark else 1}: {problem}")


def compose(name: str, content: bytes) -> yaml.Node | None:
    """Scalars stay as typed, so 7.10 is not 7.1. None for a file with only comments."""
    if len(content) > MAX_POLICY_BYTES:
        raise InputError(f"{name} is larger than {MAX_POLICY_BYTES:,} bytes, the limit for a policy.")
    try:
        _measure(name, content)
        node: yaml.Node | None = yaml.compose(content, yaml.CBaseLoader)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line if error.problem_mark else 0
        problem = ", ".join(filter(None, (error.context, error.problem)))
        hint = next((hint for word, hint in _HINTS.items() if word in problem), "")
        if any(blank in b"".join(content.splitlines()[line : line + 1]) for blank in (b"\t", "\xa0".encode())):
            hint = "Use plain spaces, not tabs or no-break spaces."
        raise InputError(f"{name}:{line + 1}: not valid YAML: {problem}. {hint}".rstrip()) from None
    except yaml.reader.ReaderError as error:
        line = content.count(b"\n", 0, error.position)
        raise InputError(f"{name}:{line + 1}: not text ({error.reason}). Save it as UTF-8.") from None
    return node


def _measure(name: str, content: bytes) -> None:
    """Count values and their bytes as they would be with every alias expanded."""
    values = size = 0
    anchored: dict[str | None, tuple[int, int]] = {}
    opened: list[tuple[str | None, int, int]] = []
    for event in yaml.parse(content, yaml.CBaseLoader):
        if tag := getattr(event, "tag", None):
            refuse(name, event, f"a policy has no tags, such as '{tag}'. {_QUOTE_IT}")
        match event:
            case yaml.CollectionStartEvent():
                opened.append((event.anchor, values, size))
                values += 1
            case yaml.CollectionEndEvent():
                anchor, values_before, size_before = opened.pop()
                anchored[anchor] = values - values_before, size - size_before
            case yaml.ScalarEvent():
                anchored[event.anchor] = 1, len(event.value)
                values, size = values + 1, size + len(event.value)
            case yaml.AliasEvent():
                if event.anchor not in anchored:
                    refuse(name, event, f"'*{event.anchor}' names no value that ends before it. {_QUOTE_IT}")
                values, size = values + anchored[event.anchor][0], size + anchored[event.anchor][1]
        if len(opened) > MAX_POLICY_DEPTH:
            refuse(name, event, f"nested more than {MAX_POLICY_DEPTH} deep.")
        if values > MAX_POLICY_VALUES or size > MAX_POLICY_BYTES:
            limits = f"{MAX_POLICY_VALUES:,} values or {MAX_POLICY_BYTES:,} bytes"
            refuse(name, event, f"more than {limits} with its aliases expanded, the limit for a policy.")
