"""HTML that is safe by construction: whatever is not an element is escaped as text."""

from collections.abc import Iterable
from html import escape

from ifubot.text.safety import printable


class Element:
    """Finished HTML. Not a string, so that no formatting can mix text into it."""

    __slots__ = ("html",)

    def __init__(self, html: str) -> None:
        self.html = html


Content = Element | str | None | Iterable["Content"]


def render(content: Content) -> str:
    if isinstance(content, Element):
        return content.html
    if isinstance(content, str):
        return escape(printable(content), quote=False)
    return "".join(map(render, content or ()))


def tag(selector: str, *content: Content, **attributes: str | bool) -> Element:
    """`tag("a.quiet", "text", href=url)`. `_` in an attribute's name is `-`; one that is false or empty is left out."""
    name, _, classes = selector.partition(".")
    spelled = "".join(
        f" {key.replace('_', '-')}" + ("" if value is True else f'="{escape(printable(value))}"')
        for key, value in {"class": classes.replace(".", " ").strip(), **attributes}.items()
        if value
    )
    void = name in ("meta", "input", "wbr")
    return Element(f"<{name}{spelled}>" if void else f"<{name}{spelled}>{render(content)}</{name}>")
