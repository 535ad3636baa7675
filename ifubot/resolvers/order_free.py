"""Both sides added different things of a kind whose order has no meaning, so both are kept."""

import re
from collections.abc import Iterator, Sequence

from ifubot.conflicts.spot import Spot
from ifubot.model import OTHER, Proposal
from ifubot.resolvers.separate_edits import are_independent
from ifubot.text.diff import lines, newline, words
from ifubot.text.layout import differ_in_a_literal, indent

PROVEN = ("imports", "keys")  # applied whatever their odds, which mostly measure in which order people wrote them
_FEW_LINES = 4  # of so few, half may match another commit's by chance
_IMPORT = re.compile(
    rb"""\s*(?:#\s*include\s*(<[\w./+-]+>|"[\w./+-]+\.(?:h|hpp|cuh)")\s*(?://.*)?"""
    rb"|(?:from (?!__future__)[\w.]+ )?import ([\w., ]+)(?:#.*)?)\s*"
)
_FROM = re.compile(rb"(\s*from [\w.]+ import )(\w+(?:, \w+)*)(\r?\n)")
_NAME = re.compile(rb"\s*(?:\w+ as )?(\w+),\s*")
_OPENS_IMPORT = re.compile(rb"\s*from [\w.]+ import \(\s*(#.*)?\s*")
_KEY = re.compile(rb"""\s*("[^"]+"|'[^']+'|[\w.-]+)\s*:(?:\s|$)""")
_SOURCE = rb"[\w${}./-]+\.(?:c|cc|cpp|cu|cuh|h|hpp|hip|py|td)"
_FILE_NAME = re.compile(rb"""\s*(["']%s["'],|%s)\s*""" % (_SOURCE, _SOURCE))
_DEFINITION = re.compile(rb"\s*(@|def |class |async def )")

Block = list[bytes]


def propose(spot: Spot) -> Iterator[Proposal]:
    if found := _in_one_import(spot) or _as_blocks(spot):
        kind, names, text = found
        case, hunk = spot.case, spot.hunk
        quoted = differ_in_a_literal(case.path, (case.base, case.fork), (hunk.base, hunk.fork))
        if not quoted and (_are_unrelated(spot, names) if kind in PROVEN else are_independent(spot)):
            yield Proposal(kind, f"The sides added different {kind}, whose order is free.", text, certain=True)


def _are_unrelated(spot: Spot, names: Block) -> bool:
    """No sign that one side's addition is the other's under a new name, or one that the other moved or gave up."""
    file, new_words = spot.file, words(b" ".join(names))
    for side, other in OTHER.items():
        named = {line for line in spot.delta[side].telling if any(name in line for name in names)}
        given_up = (step.removed for step in spot.case.history.get(other, ()))
        if (
            new_words & spot.coined[side] & file.words[other]
            or any(line in file.added[other] for line in named)
            or any(not named.isdisjoint(removed) for removed in given_up)
        ):
            return False
    is_small = file.added["fork"].total() <= _FEW_LINES
    return not any(step.ties or (not is_small and spot.twin("fork", step)) for step in spot.behind["fork"])


def _in_one_import(spot: Spot) -> tuple[str, Block, bytes] | None:
    """`from module import a, b`, to which each side added names."""
    found = [*filter(None, map(_FROM.fullmatch, (spot.hunk.base, spot.hunk.fork, spot.hunk.upstream)))]
    if len(found) < 3 or len({match[1] for match in found}) > 1:
        return None
    base, fork, upstream = (match[2].split(b", ") for match in found)
    if {*fork} & {*upstream} != {*base}:
        return None
    names = list(dict.fromkeys(upstream + fork))
    if fork == sorted(fork) and upstream == sorted(upstream):
        names.sort()
    return "imports", [name for name in names if name not in base], found[0][1] + b", ".join(names) + found[0][3]


def _as_blocks(spot: Spot) -> tuple[str, Block, bytes] | None:
    base, fork, upstream = map(lines, (spot.hunk.base, spot.hunk.fork, spot.hunk.upstream))
    lead, comma = b"", b"," + newline(spot.hunk.fork)
    if len(base) == 1 and fork[1:] and upstream[1:] and fork[0] == upstream[0] == base[0].rstrip() + comma:
        # Each side gave a table's last entry a comma, to add entries after it.
        lead, base, upstream = fork[0], [], upstream[1:]
        fork = [*fork[1:-1], fork[-1].rstrip().removesuffix(b",") + comma]
    filled = [[line for line in block if line.strip()] for block in (fork, upstream)]
    if any(line.strip() for line in base) or not (all(filled) and fork[-1].endswith(b"\n")):
        return None
    found = _kind(spot, filled)
    if not found or len(set(found[1])) < len(found[1]) or (lead and found[0] != "keys"):
        return None
    if found[0] == "imports" and filled == [fork, upstream] and upstream[-1].endswith(b"\n"):
        fork, upstream = sorted(filled, key=lambda block: (block[0].lstrip().startswith(b"from"), block))
    return *found, lead + b"".join(fork + upstream)


def _kind(spot: Spot, blocks: Sequence[Block]) -> tuple[str, Block] | None:
    """What both sides added, with each thing's name."""
    path, added = spot.case.path, blocks[0] + blocks[1]
    python = path.endswith((".py", ".pyi"))
    if len({indent(line) for line in added}) == 1:
        if names := _all(_IMPORT, added) or (python and _is_in_import(spot) and _all(_NAME, added)):
            return "imports", [item.split()[-1] for name in names for item in name.split(b",") if item.strip()]
        if (names := _all(_FILE_NAME, added)) and path.endswith((".cmake", "CMakeLists.txt", ".bzl", ".bazel", ".py")):
            return "file-names", names
    heads = [_heads(block, spot.beside[1]) for block in blocks]
    if not all(heads) or len({indent(line) for line in heads[0] + heads[1]}) > 1:
        return None
    keys = [found[1] for found in map(_KEY.match, heads[0] + heads[1]) if found]
    if len(keys) == len(heads[0] + heads[1]):
        closed = all(key[:1] in b"\"'" for key in keys) and blocks[0][-1].split(b"  #")[0].rstrip().endswith(b",")
        if path.endswith((".yaml", ".yml")) or (closed and (python or path.endswith(".json"))):
            return "keys", [key.strip(b"\"'") for key in keys]
    decorated = any(line.lstrip().startswith(b"@") for line in (*spot.beside[0][-1:], heads[0][-1], heads[1][-1]))
    if python and not decorated and all(map(_DEFINITION.match, heads[0] + heads[1])):
        return "definitions", []
    return None


def _all(pattern: re.Pattern[bytes], block: Block) -> Block:
    """What the pattern finds in each line; nothing unless it matches them all."""
    found = [b"".join(match.groups(b"")) for match in map(pattern.fullmatch, block) if match]
    return found if len(found) == len(block) else []


def _is_in_import(spot: Spot) -> bool:
    text, spans = spot.file.layouts["upstream"]
    above = (text[at] for at in reversed(range(spans[spot.index][0])))
    return bool(_OPENS_IMPORT.fullmatch(next((line for line in above if not _NAME.fullmatch(line)), b"")))


def _heads(block: Block, after: Block) -> Block:
    """The lines that open a block's items; none unless it starts with an item and the last one ends within it."""
    code = [line for line in block if not line.lstrip().startswith(b"#")]
    if not code or code[-1] is not block[-1]:  # a closing comment speaks of what follows the block
        return []
    depth, following = len(indent(code[0])), next((line for line in after if line.strip()), b"")
    hangs = len(indent(following)) == depth and following.lstrip().startswith(b"- ")  # a YAML list under the last key
    if hangs or len(indent(following)) > depth or any(len(indent(line)) < depth for line in code):
        return []
    return [line for line in code if len(indent(line)) == depth and line.strip()[:1] not in b")]}"]
