"""Shell and CMake functions that a file defines twice at its top level."""

import re
from collections.abc import Iterator

from ifubot.checks.source import LineCounter, Problem, Source, shown

_DEFINITION = {
    "shell": re.compile(rb"^(?:function[ \t]+(?=[\w-])|(?=[\w-]++[ \t]*\(\)))([\w-]+)", re.MULTILINE),
    "cmake": re.compile(rb"^(?:function|macro)[ \t]*\(\s*(\w+)", re.MULTILINE | re.IGNORECASE),
}


def find(source: Source) -> Iterator[Problem]:
    seen, counter = set(), LineCounter(source.code)
    for found in _DEFINITION[source.language].finditer(source.code):
        if (name := shown(found[1])) in seen:
            yield Problem("redefined", name, counter.at(found.start()), f"`{name}` is defined twice.")
        seen.add(name)
