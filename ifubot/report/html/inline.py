"""The badges, links, paths and commands that the page is made of."""

import re
from collections.abc import Iterable

from ifubot.report.commands import Command
from ifubot.report.html.markup import Content, Element, render, tag
from ifubot.report.links import Link
from ifubot.report.tables import tone

_COPY = tag("button.copy", "Copy", type="button")
_QUOTED_CODE = re.compile("`([^`\n]+)`")


def badge(word: str) -> Element:
    return tag(f"span.badge.{tone(word)}", word)


def link(target: Link, content: Content = None) -> Content:
    return tag("a", content or target.text, href=target.url) if target.url else content or target.text


def path_name(path: str) -> Element:
    """The file's name stands out, and a narrow screen breaks the rest at a slash."""
    folders, slash, name = path.rpartition("/")
    return tag("code.path", tag("span.quiet", Element(render(folders, slash).replace("/", "/<wbr>"))), name)


def prose(text: str) -> Content:
    """A sentence of ifubot's, in which backticks set off code."""
    if "`" not in text:
        return text
    return [tag("code", piece) if at % 2 else piece for at, piece in enumerate(_QUOTED_CODE.split(text))]


def offer(*offered: Command) -> Content:
    return [tag("div.command", tag("code", command.shell), _COPY) for command in offered if command.shell]


def folded_offer(title: str, offered: Iterable[Command], unfolded: bool = False) -> Content:
    shown = offer(*offered)
    return tag("details.takes", tag("summary", title), shown, open=unfolded) if shown else None
