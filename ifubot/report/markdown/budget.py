"""Fit a document under a limit by leaving out its least important pieces."""

from collections.abc import Sequence

from msgspec import Struct

_NOTICE = "\n_Shortened to fit. The full report is in `report.html`, which `ifubot report` writes._\n"


class Piece(Struct, frozen=True):
    rank: int  # the lowest go in first
    text: str


class Section(Struct, frozen=True):
    """Appears only if one of its pieces does."""

    head: str
    pieces: Sequence[Piece]
    foot: str = ""

    def text(self, kept: Sequence[Piece]) -> str:
        left_out = _left_out(len(self.pieces) - len(kept)) if len(kept) < len(self.pieces) else ""
        return f"{self.head}{''.join(piece.text for piece in kept)}{left_out}{self.foot}\n" if kept else ""


def _left_out(count: int) -> str:
    return f"\n_{count:,} more not shown._\n"


def fit(sections: Sequence[Section], limit: int | None) -> str:
    whole = "".join(section.text(section.pieces) for section in sections)
    if limit is None or len(whole) <= limit:
        return whole
    room = limit - len(_NOTICE)
    kept: list[list[int]] = [[] for _ in sections]
    order = sorted((p.rank, at, index) for index, s in enumerate(sections) for at, p in enumerate(s.pieces))
    for _, at, index in order:
        section = sections[index]
        frame = 0 if kept[index] else len(section.head + _left_out(len(section.pieces)) + section.foot) + 1
        cost = frame + len(section.pieces[at].text)
        if cost <= room:
            room -= cost
            kept[index].append(at)
    text = "".join(s.text([s.pieces[at] for at in sorted(ats)]) for s, ats in zip(sections, kept, strict=True))
    return text + _NOTICE if room >= 0 else ""
