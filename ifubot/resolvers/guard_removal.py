"""Do to the fork's lines what upstream did to the base's, if all it did was to take away dead guards."""

import re
from functools import lru_cache

from ifubot.conflicts.case import Case
from ifubot.formats.guards import Floors, Guard, find_guards
from ifubot.model import Hunk, Proposal
from ifubot.text.diff import Edit, edits, lines, squeeze
from ifubot.text.layout import indent

_MAX_PLACES = 50  # at which a hunk's text stands in the file
Rewrite = dict[int, tuple[bytes, str]]  # by line from 0: what it becomes, and the guard that is the cause


def answer(case: Case, hunk: Hunk) -> Proposal | None:
    floors = Floors.read(case.rocm.floor, case.rocm.hip_floor)
    if not (removal := _removal(case.path, case.base, case.fork, case.upstream, floors)):
        return None
    places = _places(case.fork, hunk.fork)
    if len(places) != 1 or not (starts := _places(case.base, hunk.base)):
        return None
    start = min(starts, key=lambda line: abs(_follow(removal.to_fork, line) - places[0]))
    old, own = lines(hunk.base), lines(hunk.fork)
    for dedent in (True, False):
        base, fork = removal.rewrites[dedent]
        causes = dict.fromkeys(base[line][1] for line in range(start, start + len(old)) if line in base)
        if not causes or _apply(base, old, start) != hunk.upstream:
            continue
        text = _apply(fork, own, places[0])
        # Shifting the fork's lines could change a string that spans several of them.
        if _dropped(base, old, start) == _dropped(fork, own, places[0]) and not (
            dedent and re.search(rb"\"\"\"|'''|<<-?\s*['\"]?[A-Z]+\b", hunk.fork) and _shifts(fork, own, places[0])
        ):
            names = ", ".join(f"`{cause}`" for cause in causes)
            reason = f"Upstream only removed {names}, which is dead at the fork's floor. The fork's edit is kept."
            return Proposal("dead-guard", reason, text, certain=True)
    return None


class _Removal:
    """The dead guards that upstream took away, as rewrites of the base and of the fork."""

    def __init__(self, path: str, dead: list[Guard], base: bytes, fork: bytes, upstream: bytes, floors: Floors) -> None:
        old, own, new = lines(base), lines(fork), lines(upstream)
        self.to_fork = edits(old, own)
        self.rewrites: dict[bool, tuple[Rewrite, Rewrite]] = {True: ({}, {}), False: ({}, {})}
        in_fork = {guard.line - 1: guard for guard in find_guards(path, fork)}
        changes = edits([*map(squeeze, old)], [*map(squeeze, new)])
        replaced = {line: edit for edit in changes for line in range(edit.start, edit.end)}
        for guard in dead:
            edit, twin = replaced.get(guard.line - 1), in_fork.get(_follow(self.to_fork, guard.line - 1))
            if not (edit and twin and twin.text == guard.text):
                continue
            condition, rest = _plain(guard.text.encode()), _plain((guard.reduced(floors) or "").encode())
            reduced = _plain(old[guard.line - 1]).replace(condition, rest)
            shorter = next((line for line in new[edit.new_start : edit.new_end] if _plain(line) == reduced), None)
            value = guard.on_rocm(floors)
            for dedent, pair in self.rewrites.items():
                if shorter and own[twin.line - 1] == old[guard.line - 1] != shorter:
                    pair[0][guard.line - 1] = pair[1][twin.line - 1] = (shorter, guard.text)
                elif isinstance(value, bool) and _scaffold(guard, value, old) == _scaffold(twin, value, own) != []:
                    _unwrap(guard, value, old, dedent, pair[0])
                    _unwrap(twin, value, own, dedent, pair[1])


@lru_cache(maxsize=2)  # every hunk of a file asks
def _removal(path: str, base: bytes, fork: bytes, upstream: bytes, floors: Floors) -> _Removal | None:
    dead = [guard for guard in find_guards(path, base) if guard.is_dead(floors)]
    return _Removal(path, dead, base, fork, upstream, floors) if dead else None


def _plain(line: bytes) -> bytes:
    """Without what two spellings of one short condition differ in."""
    return re.sub(
        rb"[\s()]", b"", re.sub(rb"if(n?)def\b", lambda found: b"if!defined" if found[1] else b"ifdefined", line)
    )


def _live(guard: Guard, value: bool) -> range:
    assert guard.block
    return guard.block.then if value else guard.block.otherwise


def _scaffold(guard: Guard, value: bool, rows: list[bytes]) -> list[bytes]:
    """The guard's own lines and its dead branch."""
    return [rows[line] for line in guard.block.whole if line not in _live(guard, value)] if guard.block else []


def _unwrap(guard: Guard, value: bool, rows: list[bytes], dedent: bool, rewrite: Rewrite) -> None:
    assert guard.block
    live = _live(guard, value)
    first = next((rows[line] for line in live if rows[line].strip()), b"")
    shift = max(0, len(indent(first)) - len(indent(rows[guard.block.whole.start]))) if dedent else 0
    for line in guard.block.whole:
        text = rewrite[line][0] if line in rewrite else rows[line]
        if line not in live:
            rewrite[line] = (b"", guard.text)
        elif shift:
            rewrite[line] = (text[min(shift, len(indent(text))) :], guard.text)


def _apply(rewrite: Rewrite, rows: list[bytes], start: int) -> bytes:
    return b"".join(rewrite[line][0] if line in rewrite else row for line, row in enumerate(rows, start))


def _dropped(rewrite: Rewrite, rows: list[bytes], start: int) -> list[bytes]:
    return [row for line, row in enumerate(rows, start) if line in rewrite and not rewrite[line][0]]


def _shifts(rewrite: Rewrite, rows: list[bytes], start: int) -> bool:
    return any(rewrite.get(line, (row,))[0] not in (row, b"") for line, row in enumerate(rows, start))


def _places(text: bytes, part: bytes) -> list[int]:
    """The lines, from 0, at which `part` starts."""
    places: list[int] = []
    text, at = b"\n" + text, -1
    while len(places) < _MAX_PLACES and (at := text.find(b"\n" + part, at + 1)) >= 0:
        places.append(at)
    return [text.count(b"\n", 0, at) for at in places]


def _follow(changes: list[Edit], line: int) -> int:
    """Where a line of the old text is in the new."""
    last = next((edit for edit in reversed(changes) if edit.end <= line), None)
    return line + last.new_end - last.end if last else line
