"""What the ranking looks at: numbers, none below zero, that describe a hunk and each answer to it."""

import re
from collections.abc import Iterable
from functools import lru_cache
from math import log1p

from ifubot.conflicts.spot import Spot
from ifubot.conflicts.surroundings import Surroundings
from ifubot.model import OTHER, SIDES, Side
from ifubot.text.diff import words
from ifubot.text.tallies import TELLING, line_counts, telling
from ifubot.text.three_way import distance

Signs = dict[str, float]
_ROCM = re.compile(rb"(?i)rocm|hip|amd|gfx|miopen|rccl")
_DIRECTIVE = re.compile(rb"(?m)^[ \t]*#[ \t]*(if|endif)")
_DAY = 86_400


def _share(flags: Iterable[object]) -> float:
    found = [bool(flag) for flag in flags]
    return sum(found) / len(found) if found else 0.0


def of_file(file: Surroundings) -> Signs:
    """How much of each side's work on the whole file the other side has too."""
    signs = {"hunks": log1p(len(file.case.conflict.hunks))}
    for side, other in OTHER.items():
        added = telling(file.added[side])
        coined = file.words[side] - file.words["base"]
        signs |= {
            f"{side} adds to the file": log1p(len(added)),
            f"{side} file lines shared": _share(line in file.added[other] for line in added),
            f"{side} file names shared": _share(word in file.words[other] for word in coined),
        }
    return signs


def of_hunk(spot: Spot) -> Signs:
    hunk, case = spot.hunk, spot.case
    fork, upstream = spot.behind["fork"], spot.behind["upstream"]
    lead = (upstream[0].commit.author.time - fork[0].commit.author.time) / _DAY if fork and upstream else 0
    apart = distance(hunk.fork, hunk.upstream)
    signs = {
        "always": 1.0,
        "sides alike": 1 - apart / max(1, distance(b"", hunk.fork) + distance(b"", hunk.upstream)),
        "upstream later": log1p(max(lead, 0)),
        "fork later": log1p(max(-lead, 0)),
        "tied by message": _share(step.ties for step in fork),
        "earlier merges took the fork": _share(earlier.took == "fork" for earlier in case.precedents),
    }
    return signs | {f"{side} {name}": value for side in SIDES for name, value in _of_change(spot, side).items()}


def _of_change(spot: Spot, side: Side) -> Signs:
    delta, file, text = spot.delta[side], spot.file, spot.hunk.side(side)
    return {
        "tokens": log1p(distance(spot.hunk.base, text)),
        "only removes": not delta.added,
        "names ROCm": len(_ROCM.findall(text)) > len(_ROCM.findall(spot.hunk.base)),
        "coins": log1p(len(spot.coined[side])),
        "lines shared": _share(line in file.added[OTHER[side]] for line in delta.telling),
        "names shared": _share(word in file.words[OTHER[side]] for word in spot.coined[side]),
        "commits twinned": _share(spot.twin(side, step) for step in spot.behind[side]),
    }


@lru_cache(maxsize=8)  # the hunk's own three texts recur for each answer
def _balance(text: bytes) -> list[int]:
    directives = _DIRECTIVE.findall(text)
    pairs = (b"()", b"[]", b"{}")
    return [
        *(text.count(pair[0]) - text.count(pair[1]) for pair in pairs),
        2 * directives.count(b"if") - len(directives),
    ]


def of_answer(spot: Spot, text: bytes) -> Signs:
    hunk, file, has_lines, has_words = spot.hunk, spot.file, line_counts(text), words(text)
    balance, base, fork, upstream = map(_balance, (text, hunk.base, hunk.fork, hunk.upstream))
    most = {line: max(file.lines[side][line] for side in SIDES) for line in has_lines}
    signs: Signs = {
        "balances both changes": balance == [f + u - b for b, f, u in zip(base, fork, upstream, strict=True)],
        "balances as a side": balance in (fork, upstream),
        "doubles lines": log1p(
            sum(
                len(line) >= 3 * TELLING and 0 < most[line] < n + file.clean_lines[line]
                for line, n in has_lines.items()
            )
        ),
        "invents lines": log1p(sum(not count for count in most.values())),
    }
    for side in SIDES:
        delta, dropped = spot.delta[side], spot.coined[side] - has_words
        signs |= {
            f"drops {side} words": _share(word not in has_words for word in delta.new_words),
            f"drops {side} names still used": log1p(len((dropped & file.clean_words) - file.words[OTHER[side]])),
            f"revives {side} removals": _share(line in has_lines for line in telling(delta.removed)),
            f"uses names {side} removed": log1p(len((has_words & file.words["base"]) - file.words[side])),
        }
    return signs
