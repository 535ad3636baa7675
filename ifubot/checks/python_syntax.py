"""Python that its own parser refuses."""

from collections.abc import Iterator

from ifubot.checks.source import Problem, Source, shown


def find(source: Source) -> Iterator[Problem]:
    if isinstance(error := source.python, SyntaxError):
        cause = error.msg.partition(" on line ")[0].partition(" (detected at")[0]
        place = f" at `{shown(error.text.encode(errors='replace'))}`" if error.text and error.text.strip() else ""
        yield Problem("syntax", "", error.lineno or 0, f"Python cannot parse the file: {cause}{place}.")
