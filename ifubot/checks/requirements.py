"""Packages that a requirements file asks for twice, or in ways that no version satisfies."""

from collections.abc import Iterator

from ifubot.checks.source import Problem, Source

CONTRADICTING = "contradicting-requirement"


def find(source: Source) -> Iterator[Problem]:
    from ifubot.formats.demands import clashes

    for name, line, kind in clashes(source.content):
        if kind == "doubled":
            yield Problem("doubled-requirement", name, line, f"`{name}` is required twice.")
        else:
            yield Problem(CONTRADICTING, name, line, f"No version of `{name}` meets all its requirements.")
