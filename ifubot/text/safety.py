"""Keep copied text inert, and secrets out of it."""

import html
import os
import re

_UNPRINTABLE = (
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]"  # slow to compile, and seldom needed
)
_WORKFLOW_COMMAND = re.compile(r"^([^\S\n]*:)(?=:)|(#)(?=#\[)", re.MULTILINE)
_URL_CREDENTIALS = re.compile(r"(?<=://)[^/\s]+@")
TOKEN_VARIABLES = ("GITHUB_TOKEN", "GH_TOKEN")
ZERO_WIDTH_SPACE = "\u200b"


def printable(text: str) -> str:
    """Spell out control characters, direction overrides and bytes that are not UTF-8. Keeps tabs and newlines."""
    if text.isprintable() or text.replace("\n", "").replace("\t", "").isprintable():
        return text
    return re.sub(_UNPRINTABLE, lambda found: ascii(found[0])[1:-1].replace("udc", "x"), text)


def escape(text: str) -> str:
    """As text in HTML, outside an attribute."""
    return html.escape(text, quote=False)


def for_terminal(text: str) -> str:
    """Printable, with no secret in it and nothing that Actions would take for a command."""
    for token in filter(None, (os.environ.get(name, "").strip() for name in TOKEN_VARIABLES)):
        text = text.replace(token, "***")
    text = printable(_URL_CREDENTIALS.sub("***@", text))
    return _WORKFLOW_COMMAND.sub(lambda found: found[0] + ZERO_WIDTH_SPACE, text)
