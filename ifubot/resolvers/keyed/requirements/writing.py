"""Write a package's merged lines, from those of either side and in their style."""

import re
from collections.abc import Sequence

from packaging.specifiers import SpecifierSet

from ifubot.formats.demands import Demand, Environment, applies, demand, marker, same, within
from ifubot.formats.requirements import Line, parse
from ifubot.resolvers.keyed.verdicts import changed

_PIECES = re.compile(rb"(\s*)([\w.-]+)(\s*\[[^\]]*\]|)(\s*)([^;]*?)(\s*;.*|)", re.DOTALL)


def codes(lines: Sequence[Line]) -> list[bytes]:
    return [line.code for line in lines]


def cover(lines: list[Line], places: list[Environment], wanted: list[Demand | None]) -> list[Line] | None:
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


def dressed(lines: Sequence[Line], base: list[Line], fork: list[Line], upstream: list[Line]) -> bytes:
    """The chosen lines, with what the other side did to the name's spelling and to inline comments."""
    old, own, new = ([line.comment.strip() for line in side if line.comment] for side in (base, fork, upstream))
    present = {line.comment.strip() for line in lines}
    fresh = {c: line for line in (*fork, *upstream) if (c := line.comment.strip()) and c not in (*old, *present)}
    # A comment that went with a constraint stays while the constraint does.
    edited = [now for side, now in ((fork, own), (upstream, new)) if codes(side) == codes(base) or set(now) - set(old)]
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
