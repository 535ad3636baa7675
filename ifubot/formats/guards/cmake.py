"""Version tests in CMake."""

import re
from collections.abc import Iterator

from ifubot.formats.guards import condition as logic
from ifubot.formats.guards.condition import Condition, Spelling
from ifubot.formats.guards.guard import Guard, Keyword, line_finder, with_blocks
from ifubot.text.prose import blanked, prose

_SPELLING = Spelling("AND", "OR", "NOT ", "TRUE", "FALSE")
_COMMAND = re.compile(r"^[ \t]*+(if|elseif|else|endif)[ \t]*+\(", re.MULTILINE | re.IGNORECASE)
_ROLES = {"elseif": "elif", "endif": "end"}
_OPERATORS = {"LESS": "<", "LESS_EQUAL": "<=", "GREATER": ">", "GREATER_EQUAL": ">=", "EQUAL": "=="}
_COMPARISON = re.compile(r"(\S+) (VERSION_|STR(?=EQUAL))?(LESS|GREATER|EQUAL|LESS_EQUAL|GREATER_EQUAL) (\S+)")


def _leaf(text: str) -> Condition:
    if not (found := _COMPARISON.fullmatch(text)):
        return text
    return logic.comparison(text, found[1].strip('"${}'), _OPERATORS[found[3]], found[4].strip('"${}'))


def find(content: bytes) -> Iterator[Guard]:
    code = blanked(content, prose("cmake"), b"#").decode(errors="replace")
    line_of = line_finder(code)
    guards, keywords, end = {}, [], 0
    while found := _COMMAND.search(code, end):
        end, command = logic.closing_bracket(code, found.end() - 1), found[1].lower()
        lines = range(line_of(found.start()), line_of(end) + 1)
        keywords.append(Keyword(_ROLES.get(command, command), lines))
        written = " ".join(code[found.end() : end].split())
        if command in ("if", "elseif") and logic.tests(condition := logic.parse(written, _SPELLING, _leaf)):
            guards[lines.start] = Guard(lines.start + 1, written, condition, _SPELLING)
    return with_blocks(guards, keywords)
