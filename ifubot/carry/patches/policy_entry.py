"""List a patch in a policy without disturbing the file's comments or layout."""

import re
import sys
from collections.abc import Mapping

import yaml

from ifubot.errors import InputError
from ifubot.policy.reading import read_document
from ifubot.text.diff import newline

Fields = Mapping[str, str | Mapping[str, str]]
_PLAIN = re.compile(r"(?!(?i:null)$)[A-Za-z0-9_][\w ./'()+-]*(?<! )")


def with_entry(name: str, policy: bytes, entry: Fields) -> bytes:
    """The policy's text with one more item at the end of `patches`."""
    read_document(name, policy)
    text = policy.decode("utf-8-sig", "replace")
    root = yaml.compose(text, yaml.BaseLoader)
    if not (policy.endswith(text.encode()) and (insertion := _insertion(text, root, entry))):
        raise InputError(f"{name} is not a UTF-8 file with a key a line. Add the patch to it by hand.")
    at, added = insertion
    rest = text[at:].encode()
    edited = policy.removesuffix(rest) + added.encode().replace(b"\n", newline(policy)) + rest
    read_document(name, edited)
    return edited


def _insertion(text: str, root: yaml.Node | None, entry: Fields) -> tuple[int, str] | None:
    """Where the item goes, and its text in the style of what is there."""
    pairs = root.value if isinstance(root, yaml.MappingNode) else []
    key, series = next(((key, value) for key, value in pairs if key.value == "patches"), (None, None))
    if series and getattr(series, "flow_style", False):
        if series.value:
            return series.value[-1].end_mark.index, f", {_flow(entry)}"
        return series.start_mark.index + 1, _flow(entry)
    if getattr(root, "flow_style", False):
        return None
    margin = " " * (pairs[0][0].start_mark.column if pairs else 0)
    heading, indent = "", f"{margin}  "
    if series and series.value:
        at, indent = _line_end(text, _last_index(series)), " " * series.start_mark.column
    elif key:
        at = _line_end(text, key.end_mark.index)
    else:
        at, heading = len(text), f"\n{margin}patches:\n" if text.strip() else "patches:\n"
    line_break = "\n" if at and text[at - 1] != "\n" else ""
    fields = f"\n{indent}  ".join(f"{field}: {_flow(value)}" for field, value in entry.items())
    return at, f"{line_break}{heading}{indent}- {fields}\n"


def _flow(value: str | Fields) -> str:
    if not isinstance(value, str):
        return "{" + ", ".join(f"{key}: {_flow(item)}" for key, item in value.items()) + "}"
    if re.search(r"[\ud800-\udfff]", value):
        raise InputError(f"'{value}' is not UTF-8, as a policy must be. Give another --name, --reason or --target.")
    if _PLAIN.fullmatch(value):
        return value
    return yaml.dump(value, default_style='"', allow_unicode=True, width=sys.maxsize).rstrip("\n")


def _last_index(node: yaml.Node) -> int:
    """Where a node's own text ends. A block's end mark lies past the comments that follow it."""
    if isinstance(node, yaml.CollectionNode) and not node.flow_style:
        return _last_index(node.value[-1][1] if isinstance(node, yaml.MappingNode) else node.value[-1])
    return int(node.end_mark.index) - 1


def _line_end(text: str, index: int) -> int:
    return text.find("\n", index) + 1 or len(text)
