"""A review that cannot read what it needs says so, and costs no merge."""

from collections.abc import Iterator

from ifubot.errors import ExternalError
from ifubot.model import Finding, Table
from ifubot.review import Remarks


def or_unchecked(subject: str, remarks: Remarks, blocking: bool = False) -> Iterator[Finding | Table]:
    """`remarks` must be lazy. What they gave before the failure stands."""
    try:
        yield from remarks
    except ExternalError as error:
        yield Finding("", 0, "unchecked", blocking, f"Not checked: {subject}. {error}")
