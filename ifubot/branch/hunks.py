"""Where each hunk of a conflict is in the file as it stands, so that one can be read or replaced alone."""

from bisect import bisect_right
from collections.abc import Mapping

from msgspec import Struct

from ifubot.branch.masking import Masks
from ifubot.conflicts.resolutions import Span, lay_out, resolutions
from ifubot.model import Hunk, Parts
from ifubot.text import markers
from ifubot.text.diff import Edit, edits, lines, newline, widen


class Place(Struct, frozen=True):
    text: bytes  # what is there now; without a span, changed lines around it are included
    marked: bool
    span: Span | None  # in the masked file, if the hunk can be told from what is around it


class CurrentFile:
    def __init__(self, parts: Parts, content: bytes) -> None:
        self._parts, self._masks = parts, Masks()
        self._hunks = [part for part in parts if isinstance(part, Hunk)]
        self._lines = lines(self._masks.hide(content))
        self.places = self._narrow(self._locate(newline(content)))

    def _text(self, span: Span) -> bytes:
        return self._masks.reveal(b"".join(self._lines[span[0] : span[1]]))

    def _locate(self, ending: bytes) -> list[Place]:
        """Lay the file out with every hunk in markers: each is still there, or lies within one edit."""
        template, spans = lay_out(self._parts, lambda hunk: self._masks.line_for(markers.marked(hunk, ending)))
        changes = [Edit(0, 0, 0, 0), *edits(template, self._lines)]
        places = []
        for hunk, (at, _) in zip(self._hunks, spans, strict=True):
            edit = changes[bisect_right(changes, at, key=lambda edit: edit.start) - 1]
            start = edit.new_end + at - edit.end
            span = (edit.new_start, edit.new_end) if at < edit.end else (start, start + 1)
            text = self._text(span)
            marked = bool(markers.MARKER.search(text)) and not markers.MARKER.search(hunk.fork + hunk.upstream)
            alone = at >= edit.end or (marked and edit.end - edit.start == 1 and _only_hunk(hunk, text))
            places.append(Place(text, marked or at >= edit.end, span if alone else None))
        return places

    def _narrow(self, places: list[Place]) -> list[Place]:
        """Find the exact answer to each hunk that has no markers left."""
        if all(place.marked for place in places):
            return places
        # With the hunks that are still marked as plain text, only the others are asked about.
        found = iter(places)
        parts = tuple(
            self._masks.hide(place.text) if isinstance(part, Hunk) and (place := next(found)).marked else part
            for part in self._parts
        )
        answers = resolutions(parts, b"".join(self._lines))
        known = iter(answers)
        template, spans = lay_out(parts, lambda hunk: next(known) or b"")
        changes = edits(template, self._lines)
        exact = zip(answers, (widen(changes, *span) for span in spans), strict=True)
        return [place if place.marked else self._answered(place, *next(exact)) for place in places]

    def _answered(self, place: Place, answer: bytes | None, span: Span) -> Place:
        return place if answer is None else Place(answer, False, span if self._text(span) == answer else None)

    def changed_elsewhere(self) -> bool:
        """Whether the file differs from git's merge in more than its hunks."""
        texts = (place.text for place in self.places)
        return markers.render(self._parts, lambda hunk: next(texts)) != self._text((0, len(self._lines)))

    def with_answers(self, answers: Mapping[int, bytes]) -> bytes:
        """The file with these hunks replaced, by index; each must have a span."""
        pieces, at = [], 0
        for index, answer in sorted(answers.items()):
            span = self.places[index].span
            assert span
            pieces += [self._text((at, span[0])), answer]
            at = span[1]
        rest = self._text((at, len(self._lines)))
        if rest and pieces and pieces[-1][-1:] not in b"\n":  # a side's last line, after which people added more
            pieces.append(newline(rest))
        return b"".join([*pieces, rest])


def _only_hunk(hunk: Hunk, text: bytes) -> bool:
    """Whether these are the hunk's own lines in another style of markers, with nobody's edits among them."""
    own = {line.rstrip() for side in (hunk.base, hunk.fork, hunk.upstream) for line in lines(side)}
    return all(line.rstrip() in own or line.startswith(markers.SIGNS) for line in lines(text))
