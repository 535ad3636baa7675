"""Resolvers that know a format and merge it by key. A rule's `resolve` names them."""

from collections.abc import Callable

from ifubot.conflicts.case import Case
from ifubot.model import Parts
from ifubot.resolvers.keyed import hipify, pins, requirements

# Each cuts the file anew, into text and a hunk for every key at issue; None declines a file that it cannot read.
KEYED: dict[str, Callable[[Case], Parts | None]] = {
    "requirements": requirements.merge,
    "hipify": hipify.merge,
    "pins": pins.merge,
}
