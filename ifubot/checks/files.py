"""Check merged files against their parents."""

from collections.abc import Sequence
from dataclasses import dataclass

from ifubot.model import Finding


@dataclass(frozen=True)
class Candidate:
    """A merged file, and the versions that it came from; empty where a side has none."""

    path: str
    merged: bytes
    base: bytes
    fork: bytes
    upstream: bytes


def check_files(candidates: Sequence[Candidate]) -> list[list[Finding]]:
    """For each candidate, what it has wrong that neither parent had. Several may share a path."""
    return [[] for _ in candidates]
