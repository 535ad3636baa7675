"""Share out the lines that set the fork apart from upstream among the commits that wrote them."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from posixpath import basename

from msgspec import Struct

from ifubot.carry.ledger.footprints import LAYOUT, Footprint, Footprints, Lines, Place, take
from ifubot.model import Commit

_NAME = re.compile(rb"[A-Za-z_]\w{7,}")
_DISTINCTIVE = 20  # a line this long is recognised in another file
_MOST_FILES = 200  # in which one line is looked for
_RARE = 2  # lines of a file that may have a name which is to tell a line

_Unclaimed = dict[Place, dict[bytes, int]]


class _Strays(Struct, frozen=True):
    """Lines of one commit and file that do not stand where the commit left them."""

    tally: Counter[str]  # the commit's surviving lines, by path
    place: Place
    lines: Lines


def surviving(commits: Sequence[Commit], prints: Footprints, standing: Footprint) -> dict[str, Counter[str]]:
    """Each commit's part of the fork's present diff, by path. The newest commit that wrote a line has it."""
    unclaimed = {place: dict(lines) for place, lines in standing.items()}
    differing = {path for path, _ in standing}
    tallies: dict[str, Counter[str]] = {commit.id: Counter() for commit in commits}
    strays = []
    for commit in commits:
        tally = tallies[commit.id]
        for place, lines in prints.of_commit(commit).items():
            path, free = place[0], unclaimed.get(place, {})
            if LAYOUT in lines:
                tally.update({path} & differing)
                continue
            if found := lines.keys() & free.keys():
                tally[path] += sum(take(free, text, lines[text]) for text in found)
                lines = {text: count for text, count in lines.items() if text not in found}
            strays.append(_Strays(tally, place, lines))
    _claim_moved(strays, unclaimed)
    _claim_reshaped(strays, unclaimed)
    return tallies


def _claim_moved(strays: Sequence[_Strays], unclaimed: _Unclaimed) -> None:
    """The file was renamed, or the code moved."""
    homes: dict[bool, dict[bytes, list[str]]] = {False: defaultdict(list), True: defaultdict(list)}
    for (path, added), lines in unclaimed.items():
        for text in lines:
            homes[added][text].append(path)
    for stray in strays:
        path, added = stray.place
        for text in sorted(stray.lines.keys() & homes[added].keys()):
            wanted = stray.lines[text]
            for home in homes[added][text][:_MOST_FILES]:
                recognised = len(text) >= _DISTINCTIVE or basename(home) == basename(path)
                if recognised and (taken := take(unclaimed[home, added], text, wanted)):
                    stray.tally[home] += taken
                    wanted -= taken


def _claim_reshaped(strays: Sequence[_Strays], unclaimed: _Unclaimed) -> None:
    """A merge reshaped the line, but it has the same rare names."""
    rare = {place: _by_rare_name(unclaimed[place]) for place in unclaimed.keys() & {stray.place for stray in strays}}
    for stray in strays:
        if not (by_name := rare.get(stray.place)):
            continue
        for names in map(_NAME.findall, stray.lines):
            for line in [line for name in names for line in by_name.get(name, ())]:
                if _alike(names, set(_NAME.findall(line))) and take(unclaimed[stray.place], line, 1):
                    stray.tally[stray.place[0]] += 1
                    break


def _alike(names: Sequence[bytes], others: set[bytes]) -> bool:
    return 2 * len(others.intersection(names)) >= min(len(others), len(names))


def _by_rare_name(lines: Lines) -> dict[bytes, list[bytes]]:
    by_name = defaultdict(list)
    for line in lines:
        for name in _NAME.findall(line):
            by_name[name].append(line)
    return {name: having for name, having in by_name.items() if len(having) <= _RARE}
