"""Both sides inserted at one place. Keeping both is right where order is free and the two are unlike."""

import re
from collections.abc import Iterator

from ifubot.conflicts.spot import Spot
from ifubot.model import NAMED, SIDES, Proposal, Side
from ifubot.resolvers.separate_edits import are_independent
from ifubot.text.diff import lines
from ifubot.text.layout import indent
from ifubot.text.three_way import Clash, Items, keep_both, merge_finely, merge_tokens

_IMPORT = re.compile(rb"\s*(#\s*include\s*[<\"].*|import [\w., ]+(#.*)?|from [\w.]+ import [\w, ]+(#.*)?)?\s*")
_KEY = re.compile(rb"""\s*("[^"]+"|'[^']+'|[\w.-]+)\s*:(\s|$)""")
_FILE_NAME = re.compile(rb"""\s*(["']?[\w${}./-]+\.\w+["']?,?)?\s*""")
_DEFINITION = re.compile(rb"\s*(@|def |class |async def )")


def propose(spot: Spot) -> Iterator[Proposal]:
    texts = spot.hunk.base, spot.hunk.fork, spot.hunk.upstream
    if merge_finely(*texts) is not None:
        return
    for first in SIDES:
        reason = f"Both sides added something here. Both are kept, {NAMED[first]}'s first."
        if (merged := merge_finely(*texts, keep_both(first))) is not None:
            yield Proposal(f"both-{first}-first", reason, merged)
        if (merged := merge_tokens(*texts, _both_items(first))) is not None:
            yield Proposal(f"both-items-{first}-first", reason, merged)
    free = not spot.hunk.base.strip() and are_independent(spot) and _order_is_free(spot)
    if free and (merged := merge_finely(*texts, keep_both("fork"))) is not None:
        yield Proposal(free, f"The sides added different {free}, whose order is free.", merged, certain=True)


def _order_is_free(spot: Spot) -> str | None:
    """What kind of thing both sides added, if it is one whose order has no meaning."""
    path, blocks = spot.case.path, [lines(spot.hunk.side(side)) for side in SIDES]
    if not all(spot.delta[side].added for side in SIDES):
        return None
    if all(_IMPORT.fullmatch(line) for block in blocks for line in block):
        return "imports"
    if all(_FILE_NAME.fullmatch(line) for block in blocks for line in block):
        return "file-names"
    heads = [_heads(block, spot.beside[1]) for block in blocks]
    if not all(heads) or len({indent(line) for head in heads for line in head}) > 1:
        return None
    if path.endswith((".yaml", ".yml", ".json", ".py")):
        keys = [found and found[1] for head in heads for found in map(_KEY.match, head)]
        quoted = not path.endswith(".py") or all(key and key[:1] in b"\"'" for key in keys)
        if all(keys) and quoted and len(set(keys)) == len(keys):
            return "keys"
    decorated = any(line.lstrip().startswith(b"@") for line in (*spot.beside[0][-1:], heads[0][-1], heads[1][-1]))
    if path.endswith(".py") and not decorated and all(_DEFINITION.match(line) for head in heads for line in head):
        return "definitions"
    return None


def _heads(block: list[bytes], after: list[bytes]) -> list[bytes]:
    """The lines that open a block's items; none unless it starts with an item and the last one ends within it."""
    code = [line for line in block if line.strip() and not line.lstrip().startswith(b"#")]
    depth = len(indent(code[0])) if code else 0
    following = next((line for line in after if line.strip()), b"")
    if len(indent(following)) > depth or any(len(indent(line)) < depth for line in code):
        return []
    return [line for line in code if len(indent(line)) == depth and line.strip()[:1] not in b")]}"]


def _both_items(first: Side) -> Clash:
    """Within a line, two insertions go together only as items of a list."""

    def both(base: Items, fork: Items, upstream: Items) -> Items | None:
        listed = all(
            items and (b"," in (items[0].strip(), items[-1].strip()) or b"\n" in items[0]) for items in (fork, upstream)
        )
        return keep_both(first)(base, fork, upstream) if listed else None

    return both
