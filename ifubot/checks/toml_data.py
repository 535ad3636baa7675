"""TOML that does not parse, has a key or table twice, or lists requirements that clash."""

import re
from collections.abc import Iterator
from typing import Any

from ifubot.checks import requirements
from ifubot.checks.source import TOO_DEEP, LineCounter, Problem, Source, shown

_PLACE = re.compile(r" \(at (?:line (\d+), column \d+|end of document)\)$")
_LONG_KEY = re.compile(rb"^[ \t\[]*+(?:[\w\"' -]++\.){200}", re.MULTILINE)  # costs the parser quadratic memory


def find(source: Source) -> Iterator[Problem]:
    import tomllib

    if _LONG_KEY.search(source.text):
        yield TOO_DEEP
        return
    try:
        document = tomllib.loads(source.text.decode(errors="replace"))
    except RecursionError:
        yield TOO_DEEP
    except ValueError as error:
        lines = source.text.split(b"\n")
        place, cause = _PLACE.search(str(error)), _PLACE.sub("", str(error))
        line = int(place[1]) if place and place[1] else len(lines)
        if "overwrite" in cause or "twice" in cause:
            start = next((text for text in reversed(lines[:line]) if b"=" in text or text.startswith(b"[")), b"")
            key = shown(start.partition(b"=")[0])
            yield Problem("doubled-key", key, line, f"`{key}` is defined twice.")
        else:
            yield Problem("syntax", "", line, f"The file is not valid TOML: {cause}.")
    else:
        for listed in _requirement_lists(document) if source.path.endswith("pyproject.toml") else ():
            for problem in requirements.find(Source(source.path, "\n".join(listed).encode())):
                at = source.text.find("".join(listed[problem.line - 1 : problem.line]).encode())
                yield problem._replace(line=LineCounter(source.text).at(at) if at >= 0 else 0)


def _requirement_lists(document: dict[str, Any]) -> Iterator[list[str]]:
    def within(value: object, *keys: str) -> object:
        for key in keys:
            value = value.get(key) if isinstance(value, dict) else None
        return value

    lists = [within(document, "project", "dependencies"), within(document, "build-system", "requires")]
    for groups in (within(document, "project", "optional-dependencies"), within(document, "dependency-groups")):
        lists += groups.values() if isinstance(groups, dict) else ()
    return ([item for item in each if isinstance(item, str)] for each in lists if isinstance(each, list))
