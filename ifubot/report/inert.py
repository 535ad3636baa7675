"""Copied text in Markdown: it formats nothing, pings nobody, and links or closes no issue."""

import re

from ifubot.text.safety import ZERO_WIDTH_SPACE, escape, printable

# The opening lookahead only spares trying each choice at each letter.
_LIVE_IN_PROSE = re.compile(
    r"(?=[@#:gw])(?:[@#]|:(?=//|\w+:)|\b(?:gh(?=-\d)|www(?=\.)|github(?=\.com)))", re.IGNORECASE
)
_MARKUP = re.compile(r"[\\`*\[\]|~$]|_(?<![^\W_]_)|_(?![^\W_])|^[-+=#]")
_LIST_NUMBER = re.compile(r"^\d+(?=[.)](?: |$))")
_QUOTED_CODE = re.compile(r"(?<!`)`([\w./:=+-][\w./:=+ -]*)`(?!`)")


def _defused_code(text: str) -> str:
    # `<!` opens the comments by which a pull request's body is cut into the bot's part and people's.
    text = printable(text).replace("<!", f"<{ZERO_WIDTH_SPACE}!")
    return text.replace("@", f"@{ZERO_WIDTH_SPACE}").replace("#", f"#{ZERO_WIDTH_SPACE}")


def _one_line(text: str) -> str:
    return " ".join(_LIVE_IN_PROSE.sub(lambda found: found[0] + ZERO_WIDTH_SPACE, printable(text)).split())


def _escape(text: str) -> str:
    text = _MARKUP.sub(lambda found: f"\\{found[0]}", escape(text))
    return _LIST_NUMBER.sub(lambda found: f"{found[0]}\\", text)


def inert_html(text: str) -> str:
    """For a line of raw HTML, such as a `<summary>`, where Markdown's escapes do not work."""
    return escape(_one_line(text))


def inert(text: str) -> str:
    """One line of plain text, safe in a paragraph, a heading or a table's cell."""
    return _escape(_one_line(text))


def prose(text: str) -> str:
    """As `inert`, for a sentence of ifubot's: a plain name or command in backticks is set as code."""
    pieces = _QUOTED_CODE.split(_one_line(text))
    return "".join(f"`{piece}`" if at % 2 else _escape(piece) for at, piece in enumerate(pieces))


def _fence(text: str, shortest: int) -> str:
    longest_run = max(map(len, re.findall("`+", text))) if "`" in text else 0
    return "`" * max(shortest, longest_run + 1)


def code(text: str) -> str:
    """A code span, safe in a table's cell too."""
    text = _defused_code(text).replace("\n", "\\n")
    if "|" in text or not text.strip():  # a table would cut the span there
        return inert(text)
    fence, pad = _fence(text, 1), " " * ("`" in text)
    return f"{fence}{pad}{text}{pad}{fence}"


def code_block(text: str, language: str = "") -> str:
    text = _defused_code(text).removesuffix("\n")
    fence = _fence(text, 3)
    return f"{fence}{language}\n{text}\n{fence}\n"
