"""Find where a hunk belongs. Its lines must match exactly, and in a place that cannot be mistaken for another."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from msgspec.structs import replace

from ifubot.carry.patches.patch_file import PatchHunk
from ifubot.model import PatchStatus
from ifubot.text.diff import lines, newline

_HEADING = re.compile(rb"[A-Za-z_$]")  # git's own idea of a line that starts a function
_HEADING_BYTES = 80
_LONGEST_SECTION = 2_000


class MismatchError(Exception):
    """A patch does not fit."""

    def __init__(self, detail: str, hunk: str = "", status: PatchStatus = "failed") -> None:
        super().__init__(detail)
        self.hunk, self.status = hunk, status


class Place(NamedTuple):
    start: int
    end: int
    done: bool  # the text there is the hunk's result already


class Text:
    def __init__(self, path: str, content: bytes, preimage: str = "") -> None:
        self.path, self.lines, self.ending = path, lines(content), newline(content)
        blob_id = hashlib.sha1(b"blob %d\0%s" % (len(content), content), usedforsecurity=False).hexdigest()
        self.is_source = bool(preimage) and blob_id.startswith(preimage)  # the very file that the patch was made from
        self.numbers: dict[bytes, list[int]] = defaultdict(list)
        for number, line in enumerate(self.lines):
            self.numbers[line].append(number)

    def patched(self, hunks: Sequence[PatchHunk], strict: bool = False) -> bytes:
        """With every hunk in. Those that are in already stay as they are, or with `strict` are refused."""
        pieces: list[bytes] = []
        at = 0
        for hunk, place in self.places(hunks):
            if place.start < at or (strict and place.done):
                raise MismatchError(f"{self.path} no longer has the lines that this hunk changes.", hunk.text)
            if not place.done:
                pieces += [*self.lines[at : place.start], *hunk.new]
                at = place.end
        return b"".join((*pieces, *self.lines[at:]))

    def places(self, hunks: Sequence[PatchHunk]) -> Iterator[tuple[PatchHunk, Place]]:
        shift = 0
        for hunk in map(self._with_own_endings, hunks):
            place = self._place(hunk, hunk.start + shift)
            shift = place.end - hunk.start - len(hunk.old)
            yield hunk, place

    def _with_own_endings(self, hunk: PatchHunk) -> PatchHunk:
        endings = {newline(line) for line in (*hunk.old, *hunk.new) if line.endswith(b"\n")}
        if len(endings) != 1 or self.ending in endings or all(line in self.numbers for line in hunk.old):
            return hunk
        theirs = endings.pop()
        old, new = (tuple(line.replace(theirs, self.ending) for line in side) for side in (hunk.old, hunk.new))
        return replace(hunk, old=old, new=new)

    def _place(self, hunk: PatchHunk, expected: int) -> Place:
        to_do, done = (self._matches(hunk, expected, done) for done in (False, True))
        if self.is_source and (stated := Place(expected, expected + len(hunk.old), False)) in to_do:
            return stated
        longer, shorter = (done, to_do) if len(hunk.new) >= len(hunk.old) else (to_do, done)
        covered = {number for place in longer for number in range(place.start, place.end + 1)}
        found = longer + [place for place in shorter if not {place.start, place.end} <= covered]
        if all(place.start != expected for place in found):  # in a run of equal lines, the longer side fits nearby
            found += [place for place in shorter if place.start == expected and len(set(hunk.old)) < len(hunk.old)]
        if not found:
            raise MismatchError(f"{self.path} no longer has the lines that this hunk changes.", hunk.text)
        if len(found) > 1 or found[0].start != expected:
            sections = self._sections.get(hunk.heading, [])
            found = [place for place in found if any(place.start in section for section in sections)] or found
            found = [place for place in found if place.start == expected] or found
            rivals = sections or [range(max(expected - 3, 0), expected + 4)]
            if len(found) > 1 or self._is_look_alike(hunk, found[0], rivals):
                raise MismatchError(f"{self.path} has look-alike blocks, so this hunk has no sure place.", hunk.text)
        return found[0]

    def _matches(self, hunk: PatchHunk, expected: int, done: bool) -> list[Place]:
        wanted = list(hunk.new if done else hunk.old)
        starts = [expected] if expected <= len(self.lines) else []
        if wanted:
            rarest = min(range(len(wanted)), key=lambda index: len(self.numbers.get(wanted[index], ())))
            starts = [number - rarest for number in self.numbers.get(wanted[rarest], ()) if number >= rarest]
        return [
            Place(start, end, done)
            for start in starts
            if self.lines[start : (end := start + len(wanted))] == wanted
            and not (hunk.at_top and start)
            and not (hunk.at_end and end < len(self.lines))
        ]

    @cached_property
    def _sections(self) -> dict[bytes, list[range]]:
        """For each heading, the lines at which git would give it to a hunk."""
        headings = [number for number, line in enumerate(self.lines) if _HEADING.match(line)]
        sections = defaultdict(list)
        for number, following in pairwise([*headings, len(self.lines)]):
            sections[self.lines[number][:_HEADING_BYTES].strip()].append(range(number + 1, following + 1))
        return sections

    def _is_look_alike(self, hunk: PatchHunk, place: Place, rivals: Sequence[range]) -> bool:
        """Whether an edited form of the block stands where the hunk was expected, away from the exact match."""
        if any(place.start in rival for rival in rivals):
            return False
        wanted = {line.strip() for line in hunk.old if re.search(rb"\w", line)}
        for rival in rivals:
            numbers = range(rival.start, min(rival.stop + len(hunk.old), rival.start + _LONGEST_SECTION))
            there = {self.lines[n].strip() for n in numbers if n < len(self.lines) and not place.start <= n < place.end}
            if 2 * len(wanted & there) > len(wanted):
                return True
        return False
