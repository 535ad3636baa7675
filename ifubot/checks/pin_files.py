"""Rows of `related_commits` that are malformed or doubled, and doubled sections of `.gitmodules`."""

from collections.abc import Iterator

from ifubot.checks.source import Problem, Source
from ifubot.formats import pins


def find(source: Source) -> Iterator[Problem]:
    named: list[tuple[int, str | None]] = []
    if source.path == ".gitmodules":
        named = list(enumerate(map(pins.section_name, source.text.split(b"\n")), 1))
    elif source.path.rpartition("/")[2] == "related_commits":
        for line, row in pins.related_commits(source.text):
            if row:
                named.append((line, f"{row.os}|{row.source}|{row.project}"))
            else:
                yield Problem("syntax", "", line, "A row of `related_commits` does not have its six fields.")
    seen = set()
    for line, name in named:
        if name and name in seen:
            yield Problem("doubled-key", name, line, f"`{name}` is listed twice.")
        seen.add(name)
