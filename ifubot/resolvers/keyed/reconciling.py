"""Find the lines that give one package what both sides ask for, in every environment."""

import os
import re
from collections.abc import Sequence

from msgspec import Struct
from packaging.specifiers import SpecifierSet

from ifubot.formats.demands import (
    Demand,
    Environment,
    applies,
    demand,
    environments,
    lowest,
    marker,
    same,
    satisfiable,
    within,
)
from ifubot.formats.requirements import Line, parse
from ifubot.model import Side
from ifubot.resolvers.keyed.verdicts import changed
from ifubot.text.diff import squeeze

_PIECES = re.compile(rb"(\s*)([\w.-]+)(\s*\[[^\]]*\]|)(\s*)([^;]*?)(\s*;.*|)", re.DOTALL)


class Agreement(Struct, frozen=True):
    text: bytes
    reason: str
    side: Side | None  # whose lines these are, if either's


class Disagreement(Struct, frozen=True):
    note: str
    likelier: Side


def reconcile(name: str, base: list[Line], fork: list[Line], upstream: list[Line]) -> Agreement | Disagreement:
    places = environments([*base, *fork, *upstream])
    if places is None:
        return Disagreement(f"The markers of {name} are too many, or too odd, to compare.", "upstream")
    asked = [[demand(lines, place) for lines in (base, fork, upstream)] for place in places]
    wanted: list[Demand | None] = []
    contested = False
    for place, (old, own, new) in zip(places, asked, strict=True):
        if same(own, new) or same(old, new) or same(old, own):
            wanted.append(new if same(old, own) else own)
        elif both := own and new and _intersection(old, own, new):
            wanted.append(both)
            contested = True
        else:
            return _disagreement(name, own, new, _where(place, [*fork, *upstream]))
    own_text, new_text = _shown(fork), _shown(upstream)
    fits = [all(same(row[column], want) for row, want in zip(asked, wanted, strict=True)) for column in (1, 2)]
    side: Side | None = None
    lines: Sequence[Line] | None
    if all(fits):
        side = "upstream" if _codes(fork) == _codes(base) else "fork"
        lines, reason = (fork if side == "fork" else upstream), f"Both sides ask the same of {name}."
    elif fits[0]:
        side, lines = "fork", fork
        reason = f"The fork's {own_text} satisfies upstream's {new_text} in every environment."
        reason = reason if contested else f"Only the fork changed what is asked of {name}."
    elif fits[1]:
        side, lines = "upstream", upstream
        reason = f"Upstream's {new_text} satisfies the fork's {own_text} in every environment."
        reason = reason if contested else f"Only upstream changed what is asked of {name}."
    else:
        lines = _cover([*fork, *upstream], places, wanted)
        reason = f"This is what the fork's {own_text} and upstream's {new_text} both allow."
        reason = reason if contested else f"The sides changed {name} for different environments."
    if not lines:
        return Disagreement(f"The sides split {name} by markers that do not line up.", "upstream")
    return Agreement(_dressed(lines, base, fork, upstream), reason, side)


def _codes(lines: Sequence[Line]) -> list[bytes]:
    return [line.code for line in lines]


def _shown(lines: Sequence[Line]) -> str:
    """Without markers and options."""
    return " or ".join(dict.fromkeys(os.fsdecode(squeeze(re.split(rb";|\s--", code)[0])) for code in _codes(lines)))


def _where(place: Environment, lines: Sequence[Line]) -> str:
    markers = " ".join(str(marker(line)) for line in lines)
    named = ", ".join(f"{key} {value}" for key, value in place.items() if key in markers)
    return f" with {named}" if named else ""


def _intersection(base: Demand | None, fork: Demand, upstream: Demand) -> Demand | None:
    versions = fork.versions & upstream.versions
    if base and base.versions in (fork.versions, upstream.versions):  # that side changed only extras
        versions = changed(base.versions, fork.versions, upstream.versions)
    if fork.source != upstream.source or not satisfiable(versions):  # a link or a hash stands for one version
        return None
    extras = (fork.extras & upstream.extras) | ((fork.extras | upstream.extras) - (base.extras if base else set()))
    return Demand(versions, extras, fork.source)


def _disagreement(name: str, fork: Demand | None, upstream: Demand | None, where: str) -> Disagreement:
    if not fork:
        return Disagreement(f"The fork dropped {name}{where} and upstream changed it.", "fork")
    if not upstream:
        return Disagreement(f"Upstream dropped {name}{where} and the fork changed it.", "upstream")
    if fork.source != upstream.source:
        return Disagreement(f"The sides take {name} from different links or with different options{where}.", "fork")
    note = (
        f"No version satisfies both the fork's {name}{fork.versions} and upstream's {name}{upstream.versions}{where}."
    )
    pinned = any(clause.operator == "==" for clause in upstream.versions)
    # Of two pins the newer is likelier; a range is a limit that upstream's code needs.
    return Disagreement(note, "fork" if pinned and lowest(fork.versions) > lowest(upstream.versions) else "upstream")


def _cover(lines: list[Line], places: list[Environment], wanted: list[Demand | None]) -> list[Line] | None:
    """Lines of either side, with new versions where need be, of which exactly one applies wherever one is wanted."""
    reach = [{index for index, place in enumerate(places) if applies(line, place)} for line in lines]
    needed = {index for index, want in enumerate(wanted) if want}
    for order in (range(len(lines)), reversed(range(len(lines)))):
        chosen, left = {}, set(needed)
        for index in order:
            first = min(reach[index], default=0)
            want = wanted[first]
            if want and reach[index] and reach[index] <= left and all(same(want, wanted[i]) for i in reach[index]):
                alike = (line for line, own in zip(lines, reach, strict=True) if own == reach[index])
                ready = next((line for line in alike if same(demand([line], places[first]), want)), None)
                if line := ready or _asking(lines[index], want):
                    chosen[index], left = line, left - reach[index]
        if not left:
            return [chosen[index] for index in sorted(chosen)]
    return None


def _asking(line: Line, want: Demand) -> Line | None:
    pieces = _PIECES.fullmatch(line.code)
    if not (pieces and line.requirement) or want.source or line.options or line.requirement.url:
        return None
    indent, name, extras, gap, versions, condition = pieces.groups()
    if want.extras != {extra.lower() for extra in line.requirement.extras}:
        extras = f"[{','.join(sorted(want.extras))}]".encode() if want.extras else b""
    versions = (b", " if b", " in versions else b",").join(clause.encode() for clause in _fewest(want.versions))
    return parse(indent + name + extras + gap + versions + condition + line.text[len(line.code) :])[0]


def _fewest(versions: SpecifierSet) -> list[str]:
    """Without the clauses that others imply; the floor first and the cap last."""
    clauses = sorted(map(str, versions), key=lambda clause: ("=~>!<".index(clause[0]), clause))
    for clause in clauses[::-1]:
        rest = [other for other in clauses if other != clause]
        if rest and within(SpecifierSet(",".join(rest)), versions):
            clauses = rest
    return clauses


def _dressed(lines: Sequence[Line], base: list[Line], fork: list[Line], upstream: list[Line]) -> bytes:
    """The chosen lines, with what the other side did to the name's spelling and to inline comments."""
    old, own, new = ([line.comment.strip() for line in side if line.comment] for side in (base, fork, upstream))
    present = {line.comment.strip() for line in lines}
    fresh = {c: line for line in (*fork, *upstream) if (c := line.comment.strip()) and c not in (*old, *present)}
    # A comment that went with a constraint stays while the constraint does.
    edited = [
        now for side, now in ((fork, own), (upstream, new)) if _codes(side) == _codes(base) or set(now) - set(old)
    ]
    gone = {comment for now in edited for comment in old if comment not in now}
    comments = [b"" if line.comment.strip() in gone else line.comment for line in lines]
    for source in fresh.values():
        comments[next((i for i, line in enumerate(lines) if marker(line) == marker(source)), 0)] += source.comment
    spellings = [side[0].requirement.name if side and side[0].requirement else "" for side in (base, fork, upstream)]
    texts = []
    for line, comment in zip(lines, comments, strict=True):
        code = line.code
        if line.requirement and line.requirement.name == spellings[0] and all(spellings):
            code = code.replace(spellings[0].encode(), changed(*spellings).encode(), 1)
        texts.append(code + comment + line.text[len(line.code + line.comment) :])
    return b"".join(texts)
