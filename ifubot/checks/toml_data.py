"""TOML that does not parse, or has a key or table twice."""

import re
from collections.abc import Iterator

from ifubot.checks.source import TOO_DEEP, Problem, Source, shown

_PLACE = re.compile(r" \(at (?:line (\d+), column \d+|end of document)\)$")
_LONG_KEY = re.compile(rb"^[ \t\[]*+(?:[\w\"' -]++\.){200}", re.MULTILINE)  # costs the parser quadratic memory


def find(source: Source) -> Iterator[Problem]:
    import tomllib

    if _LONG_KEY.search(source.text):
        yield TOO_DEEP
        return
    try:
        tomllib.loads(source.text.decode(errors="replace"))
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
