"""Fold each block of conflict markers into one line, so that a marked file can be aligned or merged as plain text."""

import hashlib
import re

from msgspec import Struct

from ifubot.text.diff import lines

_OPENING, _CLOSING = re.compile(rb"<{7}(?: .*)?\r?\n"), re.compile(rb">{7}(?: .*)?\r?\n?")
PLACEHOLDER = re.compile(rb"^ifubot-hunk-[0-9a-f]{64}\n", re.MULTILINE)


class Masks(Struct):
    """Equal blocks get equal lines, whichever file they are in."""

    _blocks: dict[bytes, bytes] = {}

    def hide(self, text: bytes) -> bytes:
        shown: list[bytes] = []
        start = None
        for line in lines(text):
            shown.append(line)
            if _OPENING.fullmatch(line):
                start = len(shown) - 1
            elif start is not None and _CLOSING.fullmatch(line):
                shown[start:], start = [self.line_for(b"".join(shown[start:]))], None
        return b"".join(shown)

    def line_for(self, block: bytes) -> bytes:
        line = b"ifubot-hunk-%s\n" % hashlib.sha256(block).hexdigest().encode()
        self._blocks[line] = block
        return line

    def reveal(self, text: bytes) -> bytes:
        return PLACEHOLDER.sub(lambda found: self._blocks.get(found[0], found[0]), text)
