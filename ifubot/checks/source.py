"""What a check looks at, and what it gives back."""

import ast
import codecs
import warnings
from functools import cached_property, lru_cache
from typing import NamedTuple

from msgspec import Struct

from ifubot.text.languages import language_of
from ifubot.text.prose import blanked, prose

_FILE_NAME = "<merged>"
warnings.filterwarnings("ignore", module=_FILE_NAME)  # the parser's remarks on other people's code


class Problem(NamedTuple):
    """A fault in one version of a file. Two versions have the same fault when kind and key are equal."""

    kind: str
    key: str
    line: int
    message: str
    blocking: bool = True


TOO_DEEP = Problem("unchecked", "", 0, "Not checked: the file is nested too deeply.", False)


def shown(text: bytes) -> str:
    """Copied text, short enough for a message."""
    words = " ".join(text.decode(errors="replace").split())
    return words if len(words) <= 100 else f"{words[:99]}…"


class Source(Struct, frozen=True, dict=True):
    """One version of a file."""

    path: str
    content: bytes

    @cached_property
    def language(self) -> str:
        return language_of(self.path)

    @cached_property
    def text(self) -> bytes:
        return self.content.removeprefix(codecs.BOM_UTF8).replace(b"\r\n", b"\n")

    @cached_property
    def code(self) -> bytes:
        """The text without its comments and strings, each line at its number."""
        return blanked(self.text, prose(self.language))

    @cached_property
    def python(self) -> ast.Module | SyntaxError | None:
        """None where the parser gave up."""
        try:
            return ast.parse(self.text, _FILE_NAME)
        except SyntaxError as error:
            return error
        except (RecursionError, MemoryError, ValueError):
            return None


@lru_cache(maxsize=32)
def source_of(path: str, content: bytes) -> Source:
    """Shared, so that several checks parse a version once."""
    return Source(path, content)


class LineCounter:
    """Line numbers for offsets that come in rising order, in linear time."""

    def __init__(self, text: bytes) -> None:
        self._text, self._offset, self._line = text, 0, 1

    def at(self, offset: int) -> int:
        self._line += self._text.count(b"\n", self._offset, offset)
        self._offset = offset
        return self._line
