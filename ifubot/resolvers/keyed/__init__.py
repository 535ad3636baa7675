"""Resolvers that know a format and merge it by key. A rule's `resolve` names the module."""

from importlib import import_module

from ifubot.conflicts.case import Case
from ifubot.model import Parts

_FORMATS = ("requirements", "hipify", "pins")


def keyed_parts(case: Case) -> Parts | None:
    """The file cut anew, into text and a hunk for every key at issue; None for a file that no format can read."""
    if case.rule.method not in _FORMATS:
        return None
    parts: Parts | None = import_module(f"{__name__}.{case.rule.method}").merge(case)  # most merges need none
    return parts
