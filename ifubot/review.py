"""What checks and audits are given, and what they give back."""

from collections.abc import Iterable

from msgspec import Struct

from ifubot.model import Finding, Merge, PatchOutcome, Table
from ifubot.plan import Plan


class Merged(Struct, frozen=True):
    plan: Plan
    merge: Merge
    head: str  # the commit under review: the bot's last, or one with people's work on top
    patches: tuple[PatchOutcome, ...] = ()


Remarks = Iterable[Finding | Table]
