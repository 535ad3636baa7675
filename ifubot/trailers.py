"""The `Ifubot-*` trailers, in which commits keep ifubot's state."""

import json
import re
from collections.abc import Iterable

from ifubot.errors import InputError

FORMAT = "1"
_TRAILER = re.compile(r"^Ifubot-([A-Za-z-]+): (.*?)\r?$", re.MULTILINE)
_BLANK_LINE = re.compile(r"\n[ \t\r]*(?=\n)")
_PLAIN = re.compile(r"[\w./+=~-]+( [\w./+=~-]+)*", re.ASCII)


def quote(value: str) -> str:
    """As it is if that is safe on one line, else as a JSON string."""
    return value if _PLAIN.fullmatch(value) else json.dumps(value)


def with_trailers(message: str, trailers: Iterable[tuple[str, str]]) -> str:
    lines = [f"Ifubot-{key}: {quote(value)}\n" for key, value in (("Format", FORMAT), *trailers)]
    return f"{message.rstrip()}\n\n{''.join(lines)}"


def read_trailers(message: str, key: str) -> list[str]:
    """The values of one key, from the last paragraph alone, so that quoted text can supply none."""
    found = _TRAILER.findall(_BLANK_LINE.split(message.rstrip())[-1])
    if any(name == "Format" and value != FORMAT for name, value in found):
        raise InputError("A commit on this branch was made by a newer ifubot. Upgrade ifubot to read it.")
    return [_unquote(value) for name, value in found if name == key]


def _unquote(value: str) -> str:
    try:
        return str(json.loads(value)) if value.startswith('"') else value
    except ValueError:
        return value
