"""HTML that is safe by construction: whatever is not an element is escaped as text."""

from collections.abc import Iterable
from functools import cache

from msgspec import Struct

from ifubot.text.safety import escape, printable

_VOID = ("meta", "input")


class Element(Struct, frozen=True, gc=False):
    """Finished HTML. Not a string, so that no formatting can mix text into it."""

    html: str


Content = Element | str | None | Iterable["Content"]


def render(*contents: Content) -> str:
    html = []
    for content in contents:
        if isinstance(content, Element):
            html.append(content.html)
        elif isinstance(content, str):
            html.append(escape(printable(content)))
        elif content:
            html.append(render(*content))
    return "".join(html)


def tag(selector: str, *content: Content, **attributes: str | bool) -> Element:
    """`tag("a.quiet", "text", href=url)`. `_` in an attribute's name is `-`; one that is false or empty is left out."""
    opening, closing = _ends(selector)
    for key, value in attributes.items():
        if value:
            quoted = "" if value is True else escape(printable(value)).replace('"', "&quot;")
            opening += f' {key.replace("_", "-")}="{quoted}"'
    return Element(f"{opening}>{render(*content)}{closing}")


@cache
def _ends(selector: str) -> tuple[str, str]:
    name, *classes = selector.rstrip(".").split(".")
    return f'<{name} class="{" ".join(classes)}"' if classes else f"<{name}", "" if name in _VOID else f"</{name}>"
