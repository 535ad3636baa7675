"""Merge the lines around the tables' entries."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from ifubot.model import Hunk
from ifubot.resolvers.keyed.verdicts import decided, suggested
from ifubot.text.diff import Edit, edits, lines

_INERT = re.compile(rb"\0\w|\s*#")  # a table or a comment


def merge_outline(base: list[bytes], fork: list[bytes], upstream: list[bytes]) -> Iterator[bytes | Hunk]:
    """Upstream's lines, with a hunk wherever the fork changed something that upstream does not have."""
    changes = [
        (edit, b"".join(side[edit.new_start : edit.new_end]), side is fork)
        for side in (fork, upstream)
        for edit in edits(base, side)
    ]
    clusters: list[list[tuple[Edit, bytes, bool]]] = []
    reach = -1
    for change in sorted(changes, key=lambda change: change[0][:2]):
        if change[0].start > reach:
            clusters.append([])
        clusters[-1].append(change)
        reach = max(reach, change[0].end)
    at = 0
    for cluster in clusters:
        start, end = cluster[0][0].start, max(edit.end for edit, _, _ in cluster)
        own, new = ([change for change in cluster if change[2] is side] for side in (True, False))
        old, forked, updated = (_apply(base, start, end, some) or b"" for some in ([], own, new))
        hunk = Hunk(old, forked, updated)
        yield b"".join(base[at:start])
        at = end
        if not own or hunk.fork == hunk.upstream:
            yield hunk.upstream
        elif not new:
            yield decided(hunk, hunk.fork, "Only the fork changed these lines outside the tables' entries.")
        else:
            yield _both_changed(hunk, _apply(base, start, end, cluster), own)
    yield b"".join(base[at:])


def _both_changed(hunk: Hunk, both: bytes | None, own: list[tuple[Edit, bytes, bool]]) -> Hunk:
    """`both` has either side's changes, if they do not overlap."""
    new = lines(hunk.upstream)
    inserted = [line for edit, text, _ in own if edit.start == edit.end for line in lines(text) if line.strip()]
    if both is not None and set(inserted).isdisjoint(new):
        if all(edit.start == edit.end for edit, _, _ in own) and all(_INERT.match(line) for line in inserted):
            return decided(hunk, both, "The fork added a table or a comment next to upstream's change.")
        return suggested(hunk, both, "The sides changed neighbouring lines outside the tables' entries.")
    if not hunk.base:
        for name, more, less in (("The fork", hunk.fork, hunk.upstream), ("Upstream", hunk.upstream, hunk.fork)):
            if all(edit.start == edit.end for edit in edits(lines(less), lines(more))):
                return suggested(hunk, more, f"{name} added the other side's lines here, and more.")
    return replace(hunk, note="Both sides changed these lines outside the tables' entries.")


def _apply(base: list[bytes], start: int, end: int, changes: list[tuple[Edit, bytes, bool]]) -> bytes | None:
    """None where two of the changes overlap."""
    pieces = []
    for edit, text, _ in changes:
        if edit.start < start:
            return None
        pieces += [*base[start : edit.start], text]
        start = edit.end
    return b"".join((*pieces, *base[start:end]))
