"""What a line belongs to, so that a look-alike in another function or under another key is told from it."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection
from functools import cache, lru_cache

from ifubot.text.diff import lines, squeeze
from ifubot.text.layout import indent

_DEFINITION = re.compile(rb"\s*(?:async )?(?:def|class) (\w+)")
_OPENER = re.compile(_DEFINITION.pattern + rb"""|\w[^(=]*?\b(\w+)\(|\s*["']?([\w.-]+)["']?:\s*[{\[]?\s*$""")
_REACH = 2_000  # lines

Placed = tuple[bytes, bytes]  # the owner's name, and the line without its white space


def placed(text: bytes, wanted: Collection[bytes]) -> Counter[Placed]:
    """Each occurrence of the wanted lines, with its owner."""
    owners = _owners_in(text)
    return Counter({(owner, line): times for line in wanted for owner, times in owners(line).items()})


@lru_cache(maxsize=8)  # every hunk of a file asks about the same few versions
def _owners_in(text: bytes) -> Callable[[bytes], Counter[bytes]]:
    rows, places = lines(text), defaultdict(list)
    for at, row in enumerate(rows):
        places[squeeze(row)].append(at)
    return cache(lambda line: Counter(_owner(rows, at) for at in places.get(line, ())))


def _owner(rows: list[bytes], at: int) -> bytes:
    """The definition that a decorator stands on, or the nearest definition or key that encloses a line."""
    if rows[at].lstrip().startswith(b"@"):
        return next((found[1] for found in map(_DEFINITION.match, rows[at : at + _REACH]) if found), b"")
    depth = len(indent(rows[at]))
    for row in reversed(rows[max(0, at - _REACH) : at] if depth else []):
        if len(indent(row)) < depth and row.strip()[:1] not in b"#/{)":
            if (found := _OPENER.match(row)) and row.strip() not in (b"else:", b"try:", b"finally:"):
                return found[1] or found[2] or found[3]
            if not (depth := len(indent(row))):
                break
    return b""
