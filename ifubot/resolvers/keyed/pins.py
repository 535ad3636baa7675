"""Merge files that pin other projects: one-line pins, `related_commits` by project, `.gitmodules` by section."""

import posixpath
import re
from codecs import BOM_UTF8
from collections.abc import Callable
from functools import partial

from ifubot.conflicts.case import Case
from ifubot.formats import pins
from ifubot.model import Hunk, Parts, Side
from ifubot.resolvers.keyed import verdicts
from ifubot.resolvers.keyed.framing import merge_plainly
from ifubot.resolvers.keyed.weaving import Item, at_issue, weave
from ifubot.text.diff import lines, squeeze

_COMMIT = re.compile(r"[0-9a-fA-F]{7,64}")
_VERSION = re.compile(r"v?\d+(\.\d+)+\S*")
_REQUIREMENT = re.compile(rb"^[\w.\[\],-]+ *(?:[=<>~!]=|[<>]| @ )", re.MULTILINE)


def merge(case: Case) -> Parts | None:
    sides = (case.fork, case.upstream)
    by_key: Callable[..., Parts]
    if posixpath.basename(case.path) == ".gitmodules":
        by_key = partial(_merge_sections, case)
    elif all(any(map(pins.related_row, lines(side))) for side in sides):
        by_key = partial(_merge_lines, case, _row_key)
    elif all(_REQUIREMENT.search(side.removeprefix(BOM_UTF8)) for side in sides):
        from ifubot.resolvers.keyed import requirements  # `packaging` is slow to load

        return requirements.merge(case)
    elif all(map(pins.single_pin, sides)):
        by_key = partial(_merge_lines, case, _pin_key)
    else:
        return None
    return merge_plainly(case, "pins", lambda *texts: at_issue(case, by_key(*texts)))


def _row_key(line: bytes) -> str | None:
    row = pins.related_row(line)
    return f"{row.project} pin for {row.source} on {row.os}".lower() if row else None


def _pin_key(line: bytes) -> str | None:
    return "pin" if pins.single_pin(line) else None


def _setting_key(line: bytes) -> str | None:
    pair = pins.setting(line)
    return pair[0] if pair else "name" if pins.section_name(line) else None


def _merge_lines(case: Case, key: Callable[[bytes], str | None], *texts: bytes, of: str = "") -> Parts:
    base, fork, upstream = (
        [(name + of if (name := key(line)) else None, line) for line in lines(text)] for text in texts
    )
    return weave(base, fork, upstream, partial(_settle_line, case))


def _settle_line(case: Case, name: str, hunk: Hunk) -> Parts:
    base, fork, upstream = map(squeeze, (hunk.base, hunk.fork, hunk.upstream))
    if fork in (base, upstream) or upstream == base:
        text = hunk.upstream if fork == base else hunk.fork
        return (verdicts.decided(hunk, text, f"One side's change to the {name} is only spacing."),)
    if not (fork and upstream):
        return (verdicts.removed(hunk, name),)
    own, new = (pins.single_pin(text) or "" for text in (hunk.fork, hunk.upstream))
    short, long = sorted((own, new), key=len)
    if _COMMIT.fullmatch(short) and _COMMIT.fullmatch(long) and long.lower().startswith(short.lower()):
        text = hunk.fork if own == long else hunk.upstream
        return (verdicts.decided(hunk, text, "Both sides pin the same commit."),)
    likelier: Side = "fork"
    if _VERSION.fullmatch(own) and _VERSION.fullmatch(new) and _numbers(new) > _numbers(own):
        likelier = "upstream"
    later = verdicts.superseded(case, hunk, name)
    return (later or verdicts.undecided(hunk, name, likelier, f"Both sides changed the {name}."),)


def _numbers(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d{1,18}", version)]


def _merge_sections(case: Case, *texts: bytes) -> Parts:
    # A module keeps its name when it moves, and two that were added at one path are one module.
    paths = {module.name: path for text in texts[::-1] for path, module in pins.submodules(text).items()}
    base, fork, upstream = (_sections(text, paths) for text in texts)

    def settle(name: str, hunk: Hunk) -> Parts:
        if hunk.fork and hunk.upstream:
            return _merge_lines(case, _setting_key, hunk.base, hunk.fork, hunk.upstream, of=f" of {name}")
        return _settle_line(case, name, hunk)

    return weave(base, fork, upstream, settle)


def _sections(text: bytes, paths: dict[str, str]) -> list[Item]:
    """A section runs from its header to its last setting."""
    items: list[tuple[str | None, list[bytes]]] = []
    body: list[bytes] = []
    loose: list[bytes] = []
    for line in lines(text):
        if name := pins.section_name(line):
            body = [line]
            items += [*((None, [other]) for other in loose), (f"submodule {paths.get(name, name)}", body)]
            loose = []
        elif body and pins.setting(line):
            body += [*loose, line]
            loose = []
        else:
            loose.append(line)
    return [*((key, b"".join(section)) for key, section in items), *((None, line) for line in loose)]
