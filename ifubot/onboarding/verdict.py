"""One line of the doctor's answer."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from ifubot.errors import IfubotError


class Verdict(NamedTuple):
    check: str
    status: Literal["ok", "fix", "note"]
    detail: str  # for `fix`, with the remedy


def expect(check: str, holds: bool | None, fine: str, remedy: str, unknown: str = "") -> Verdict:
    if holds is None:
        return Verdict(check, "note", unknown)
    return Verdict(check, "ok", fine) if holds else Verdict(check, "fix", remedy)


def guarded(check: str, verdicts: Iterator[Verdict]) -> Iterator[Verdict]:
    """A failure ends one examination, and the others go on."""
    try:
        yield from verdicts
    except IfubotError as error:
        yield Verdict(check, "fix", str(error))
