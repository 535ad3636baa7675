"""ROCm versions and ranges of them, as people type them."""

import operator
import re

from ifubot.errors import InputError

_COMPARISONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge, "==": operator.eq}


def rocm_version(text: str, flag: str = "--rocm") -> str:
    if version := re.fullmatch(r"(?:rocm[- ]?|v)?([0-9]{1,2}(?:\.[0-9]{1,2}(?:\.[0-9]{1,6})?)?)", text.strip().lower()):
        return version[1]
    raise InputError(f"{flag} '{text}' is not a version. Write it as 6.4 or 7.0.2.")


def dotted(version: str) -> tuple[int, ...]:
    return tuple(map(int, version.split(".")))


def in_range(version: str, versions: str | None) -> bool:
    """A bound holds as many digits as it gives, so 6.3.1 is both `==6.3` and `<=6.3`."""
    have = (*dotted(version), 0, 0)
    return all(
        _COMPARISONS.get(sign, operator.ne)(have[: len(dotted(bound))], dotted(bound))
        for sign, bound in re.findall(r"([<>=!]+)\s*([\d.]+)", versions or "")
    )
