"""YAML that does not parse, or has a key twice. Only events are read, so no alias is ever expanded."""

import re
from collections.abc import Iterator

import yaml
from msgspec import Struct

from ifubot.checks.candidate import Candidate
from ifubot.checks.source import TOO_DEEP, LineCounter, Problem, Source, shown

_MAX_DEPTH = 200
_ANCHOR = re.compile(rb"&(?<=[\s\[{,]&)\w")
_NAMED_ITEM = re.compile(rb"\n- (?:func|name|id): *([^\n]+)")


class _Collection(Struct):
    is_mapping: bool
    keys: set[str] = set()
    nodes: int = 0


def has_new_item(candidate: Candidate) -> bool:
    """The items of a top-level list parse on their own, so those that a parent has need no second look."""
    merged, fork, upstream = (text.split(b"\n- ") for text in (candidate.merged, candidate.fork, candidate.upstream))
    is_list = all(line[:1] in b"#- \r" for line in merged[0].split(b"\n"))
    return not is_list or bool(set(merged).difference(fork, upstream) or _ANCHOR.search(candidate.base))


def find(source: Source) -> Iterator[Problem]:
    stack = [_Collection(is_mapping=False)]
    anchors = set()
    try:
        for event in yaml.parse(source.text.decode(errors="replace"), yaml.CSafeLoader):
            if isinstance(event, yaml.CollectionEndEvent):
                stack.pop()
            if not isinstance(event, yaml.NodeEvent):
                continue
            line, parent = event.start_mark.line + 1 if event.start_mark else 0, stack[-1]
            if isinstance(event, yaml.AliasEvent) and event.anchor not in anchors:
                yield Problem("undefined-name", str(event.anchor), line, f"The alias `{event.anchor}` has no anchor.")
            anchors.add(event.anchor)
            if parent.is_mapping and parent.nodes % 2 == 0 and isinstance(event, yaml.ScalarEvent):
                if event.value in parent.keys and event.value != "<<":
                    message = f"The key `{event.value}` is in one mapping twice."
                    yield Problem("doubled-key", event.value, line, message)
                parent.keys.add(event.value)
            parent.nodes += 1
            if isinstance(event, yaml.CollectionStartEvent):
                stack.append(_Collection(isinstance(event, yaml.MappingStartEvent)))
            if len(stack) > _MAX_DEPTH:
                yield TOO_DEEP
                return
    except yaml.YAMLError as error:
        mark, cause = getattr(error, "problem_mark", None), getattr(error, "problem", "it has a control character")
        invalid = Problem("syntax", "", mark.line + 1 if mark else 0, f"The file is not valid YAML: {cause}.")
        yield TOO_DEEP if "nesting depth" in cause else invalid


def find_doubled_items(source: Source) -> Iterator[Problem]:
    """Items of a top-level list, such as PyTorch's operators, go by their first field."""
    text = b"\n" + source.text
    seen, counter = set(), LineCounter(text)
    for item in _NAMED_ITEM.finditer(text):
        if item[1] in seen:
            name = shown(item[1])
            yield Problem("doubled-key", name, counter.at(item.start()), f"The list has the item `{name}` twice.")
        seen.add(item[1])
