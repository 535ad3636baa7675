"""Read the `/ifubot` commands in a comment."""

import argparse
import posixpath
import re
import shlex
from collections.abc import Callable, Iterator
from typing import Literal, NoReturn

from ifubot.branch import resolving
from ifubot.branch.gate import assess
from ifubot.branch.state import State
from ifubot.errors import InputError
from ifubot.text.safety import ZERO_WIDTH_SPACE

MAX_ORDERS = 50
USAGE = {
    "accept": "[PATH] [--hunk N] [--suggestion K]",
    "take": "fork|upstream|both PATH [--hunk N]",
    "done": "PATH",
    "waive": "KIND PATH --reason TEXT [--line N]",
    "refresh": "",
    "update": "",
}
Order = Callable[[State], resolving.Step] | Literal["refresh", "update"]

_COMMAND = re.compile(r" {0,3}/ifubot(?:\s+|$)(.*)", re.IGNORECASE)
_FENCE = re.compile(r"\s*(`{3,}(?!.*`)|~{3,})(.*)")
_HIDDEN = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_TYPOGRAPHY = str.maketrans({"“": '"', "”": '"', "\xa0": " ", ZERO_WIDTH_SPACE: None, "\ufeff": None})


def command_lines(comment: str) -> Iterator[str]:
    """What follows `/ifubot` at the start of a line. Quotations, code and hidden text command nothing."""
    fence = ""
    for line in re.split(r"\r\n?|\n", _HIDDEN.sub("", comment.translate(_TYPOGRAPHY))):
        mark = _FENCE.match(line)
        if fence:
            fence = "" if mark and mark[1].startswith(fence) and not mark[2].strip() else fence
        elif mark:
            fence = mark[1]
        elif found := _COMMAND.match(line):
            yield found[1].strip()


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message[:1].upper()}{message[1:]}.")


def _path(text: str) -> str:
    return posixpath.normpath(text[1:-1] if re.fullmatch("`.+`", text) else text)


def read_order(line: str) -> Order:
    try:
        # A phone turns two hyphens into a dash.
        verb, *words = (re.sub(r"^[–—](?=[a-z])", "--", word) for word in shlex.split(line) or [""])
    except ValueError:
        raise InputError("A quotation mark is not closed. Put a path with spaces in a pair of them.") from None
    parser = _Parser(add_help=False, allow_abbrev=False)
    match verb.lower():
        case "accept":
            parser.add_argument("path", nargs="?", type=_path)
            parser.add_argument("--hunk", type=int)
            parser.add_argument("--suggestion", type=int)
            given = vars(parser.parse_args(words))
            return lambda state: resolving.accept(state, **given)
        case "take":
            parser.add_argument("choice", type=str.lower, choices=("fork", "upstream", "both"), metavar="side")
            parser.add_argument("path", type=_path)
            parser.add_argument("--hunk", type=int)
            given = vars(parser.parse_args(words))
            return lambda state: resolving.take(state, **given)
        case "done":
            parser.add_argument("path", type=_path)
            given = vars(parser.parse_args(words))
            return lambda state: resolving.done(state, **given)
        case "waive":
            parser.add_argument("kind")
            parser.add_argument("path", type=_path)
            parser.add_argument("--reason", required=True)
            parser.add_argument("--line", type=int)
            given = vars(parser.parse_args(words))
            return lambda state: resolving.waive(state, assess(state), **given)
        case "refresh" | "update" as plain:
            parser.parse_args(words)
            return "update" if plain == "update" else "refresh"
    raise InputError(f"'{verb}' is not a command." if verb else "A command is missing.")
