"""Copied text in Markdown: it formats nothing, pings nobody, and links or closes no issue."""

import html
import re

from ifubot.text.safety import ZERO_WIDTH_SPACE, printable

# `<!` opens the comments by which a pull request's body is cut into the bot's part and people's.
_LIVE_IN_CODE = re.compile(r"[@#]|<(?=!)")
_LIVE_IN_PROSE = re.compile(r"[@#]|:(?=//|\w+:)|\bgh(?=-\d)|\bwww(?=\.)|\bgithub(?=\.com)", re.IGNORECASE)
_MARKUP = re.compile(r"[\\`*\[\]|~$]|(?<![^\W_])_|_(?![^\W_])|^[-+=#]|(?<=\d)[.)](?= )")
_BACKTICKS = re.compile(r"`+")


def _defuse(pattern: re.Pattern[str], text: str) -> str:
    return pattern.sub(lambda found: found[0] + ZERO_WIDTH_SPACE, printable(text))


def inert_html(text: str) -> str:
    """For a line of raw HTML, such as a `<summary>`, where Markdown's escapes do not work."""
    return html.escape(" ".join(_defuse(_LIVE_IN_PROSE, text).split()), quote=False)


def inert(text: str) -> str:
    """One line of plain text, safe in a paragraph, a heading or a table's cell."""
    return _MARKUP.sub(lambda found: f"\\{found[0]}", inert_html(text))


def _fence(text: str, shortest: int) -> str:
    return "`" * max([shortest, *(len(run) + 1 for run in _BACKTICKS.findall(text))])


def code(text: str) -> str:
    """A code span, safe in a table's cell too."""
    text = _defuse(_LIVE_IN_CODE, text).replace("\n", "\\n")
    if "|" in text or not text.strip():  # a table would cut the span there
        return inert(text)
    fence, pad = _fence(text, 1), " " * ("`" in text)
    return f"{fence}{pad}{text}{pad}{fence}"


def code_block(text: str, language: str = "") -> str:
    text = _defuse(_LIVE_IN_CODE, text).removesuffix("\n")
    fence = _fence(text, 3)
    return f"{fence}{language}\n{text}\n{fence}\n"
