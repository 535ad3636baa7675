"""The comments and strings of each language. A pattern is compiled only when a merge touches its language."""

import re
from functools import cache

# Closed on its own line, in any language. An escaped quote opens none, or each would start a search of the whole line.
STRING = rb""""(?<!\\")(?:[^"\\\n]|\\.)*+"|'(?<!\\')(?:[^'\\\n]|\\.)*+'"""
PYTHON_STRING = rb'"{3}(?:[^\\]|\\.)*?"{3}|' + rb"'{3}(?:[^\\]|\\.)*?'{3}|" + STRING
_LONG_STRING = rb'"(?:[^"\\]|\\.)*+"?'
_C = (
    rb'//(?:[^\n\\]++|\\\r?\n|\\)*+|/\*.*?(?:\*/|\Z)|"(?<=R")(\w{0,16})\(.*?(?:\)\1"|\Z)'
    rb"""|"(?:[^"\\\n]|\\.)*+"?|'(?:[^'\\\n]|\\.\w{0,8})'"""
)
_HERE_DOCUMENT = rb"""(?<!<)<<-?[ \t]*['"]?([A-Za-z_]\w*+).*?(?:\n[ \t]*+\1\b|\Z)"""
_PATTERNS = {
    "python": rb"""#[^\n]*|("{3}|'{3}|"|')(?:[^\\"']++|\\.|["'])*?(?:\1|\\?\Z)""",
    "toml": rb"""("{3}|'{3}).*?(?:\1|\Z)""",
    "cmake": rb"#?\[(=*+)\[.*?(?:\]\1\]|\Z)|#[^\n]*|\\.|" + _LONG_STRING,
    "shell": _HERE_DOCUMENT + rb"|(?<!\S)#[^\n]*|'[^']*'?|\\.|" + _LONG_STRING,
    "yaml": rb"(?m:^)([ -]*+)[^\n]*[|>][+\-\d]*[ \r]*+\n(?:\1[ ][^\n]*\n|[ \r]*+\n)*+",  # only blocks of text
}


@cache
def prose(language: str) -> re.Pattern[bytes]:
    """C's serve for a language that has none of its own."""
    return re.compile(_PATTERNS.get(language, _C), re.DOTALL)


def blanked(content: bytes, pattern: re.Pattern[bytes], opening: bytes = b"") -> bytes:
    """The text without what the pattern finds, if that has this opening. Every line keeps its number."""

    def blank(found: re.Match[bytes]) -> bytes:
        return b" " + b"\n" * found[0].count(b"\n") if found[0].startswith(opening) else found[0]

    return pattern.sub(blank, content)
