"""Python that its own parser refuses."""

import ast
import re
from collections.abc import Iterator

from ifubot.checks.candidate import Candidate
from ifubot.checks.source import Problem, Source, shown
from ifubot.text.diff import words

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
DEFINITIONS = (*FUNCTIONS, ast.ClassDef)
IMPORTS = (ast.Import, ast.ImportFrom)
BLOCKS = ("body", "orelse", "finalbody", "handlers", "cases")  # the fields of a statement that hold others
_BINDING = re.compile(
    rb"\n[ \t]*+(?:(?:async def|def|class) +(\w+)|(\w++) *[:=]"
    rb"|(?:from \S+ )?import (.*)|([\w, ]++)\)?[ \r]*+(?:#|$))",
    re.MULTILINE,
)


def bindings(text: bytes) -> set[bytes]:
    """Without parsing: every name that these lines might bind."""
    return words(b" ".join(map(b" ".join, _BINDING.findall(b"\n" + text))))


def needs_parser(candidate: Candidate) -> bool:
    """Ruff parses every file. Python's own parser is stricter only about what it finds in neighbouring lines."""
    return candidate.has_seam or b"\t" in candidate.merged


def find(source: Source) -> Iterator[Problem]:
    if isinstance(error := source.python, SyntaxError):
        cause = error.msg.partition(" on line ")[0].partition(" (detected at")[0]
        place = f" at `{shown(error.text.encode(errors='replace'))}`" if error.text and error.text.strip() else ""
        yield Problem("syntax", "", error.lineno or 0, f"Python cannot parse the file: {cause}{place}.")
