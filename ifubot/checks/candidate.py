"""A merged file beside its parents, and cheap tests of whether the two sides' work meets in it."""

from dataclasses import dataclass
from functools import cached_property

from ifubot.model import SIDES, Side
from ifubot.text.diff import words

_SEAM_LINES = 4


def _windows(lines: list[bytes]) -> set[tuple[bytes, ...]]:
    padded = [b""] * _SEAM_LINES + list(filter(None, lines)) + [b""] * _SEAM_LINES
    return set(zip(*(padded[start:] for start in range(_SEAM_LINES)), strict=False))


@dataclass(frozen=True)
class Candidate:
    """A merged file, and the versions that it came from; empty where a side has none."""

    path: str
    merged: bytes
    base: bytes
    fork: bytes
    upstream: bytes

    @cached_property
    def lines(self) -> dict[str, list[bytes]]:
        """Each version's lines, without their margins."""
        versions = {"merged": self.merged, "base": self.base, "fork": self.fork, "upstream": self.upstream}
        return {name: list(map(bytes.strip, text.split(b"\n"))) for name, text in versions.items()}

    @cached_property
    def added(self) -> dict[Side, set[bytes]]:
        """The lines that each side has and the base has not."""
        base = set(self.lines["base"])
        return {side: set(self.lines[side]) - base for side in SIDES}

    def has_seam(self) -> bool:
        """Whether some few lines follow each other as they do in neither parent."""
        return bool(_windows(self.lines["merged"]) - _windows(self.lines["upstream"]) - _windows(self.lines["fork"]))

    def shares_new_word(self) -> bool:
        """Whether both sides brought in the same name, as they must to define it twice."""
        fork, upstream = (words(b"\n".join(self.added[side])) for side in SIDES)
        return bool((shared := fork & upstream) and shared - words(self.base))
