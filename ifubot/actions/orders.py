"""Read the `/ifubot` commands in a comment."""

import argparse
import posixpath
import re
import shlex
from collections.abc import Callable, Iterator
from functools import partial
from typing import Literal, NoReturn

from ifubot.branch import resolving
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
_STEPS: dict[str, Callable[..., resolving.Step]] = {
    "accept": resolving.accept,
    "take": resolving.take,
    "done": resolving.done,
    "waive": resolving.waive,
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
    if (name := verb.lower()) not in USAGE:
        raise InputError(f"'{verb}' is not a command." if verb else "A command is missing.")
    parser = _Parser(add_help=False, allow_abbrev=False)
    if name == "take":
        parser.add_argument("choice", type=str.lower, choices=("fork", "upstream", "both"), metavar="side")
    if name == "waive":
        parser.add_argument("kind")
        parser.add_argument("--reason", required=True)
    if "PATH" in USAGE[name]:
        parser.add_argument("path", nargs="?" if "[PATH]" in USAGE[name] else None, type=_path)
    for option in re.findall(r"\[(--\w+)", USAGE[name]):
        parser.add_argument(option, type=int)
    given = vars(parser.parse_args(words))
    if name in _STEPS:
        return partial(_STEPS[name], **given)
    return "update" if name == "update" else "refresh"
