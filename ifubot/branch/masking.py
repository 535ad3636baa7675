"""Fold each block of conflict markers into one line, so that a marked file can be aligned or merged as plain text."""

import hashlib
import re

from msgspec import Struct

from ifubot.text.markers import blocks

_PLACEHOLDER = re.compile(rb"^ifubot-hunk-[0-9a-f]{64}\n", re.MULTILINE)


class Masks(Struct):
    """Equal blocks get equal lines, whichever file they are in."""

    _blocks: dict[bytes, bytes] = {}

    def hide(self, text: bytes) -> bytes:
        pieces, at = [], 0
        for start, end in blocks(text):
            pieces += [text[at:start], self.line_for(text[start:end])]
            at = end
        return b"".join([*pieces, text[at:]])

    def line_for(self, block: bytes) -> bytes:
        line = b"ifubot-hunk-%s\n" % hashlib.sha256(block).hexdigest().encode()
        self._blocks[line] = block
        return line

    def reveal(self, text: bytes) -> bytes:
        return _PLACEHOLDER.sub(lambda found: self._blocks.get(found[0], found[0]), text)
