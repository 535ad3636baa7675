"""The statuses, links and commands that the Markdown is made of."""

from ifubot.report.commands import Command
from ifubot.report.inert import code, code_block, inert, prose
from ifubot.report.links import Link
from ifubot.report.tables import tone

MARKS = {"red": "🔴 ", "yellow": "🟡 ", "green": "🟢 ", "": ""}


def status(word: str) -> str:
    return MARKS[tone(word)] + prose(word)


def link(target: Link, text: str = "") -> str:
    """Through GitHub's redirector, a link to a pull request leaves no mention on it."""
    text, url = text or inert(target.text), target.url
    if "/pull/" in url and "/blob/" not in url:
        url = url.replace("://github.com/", "://redirect.github.com/") if "://github.com/" in url else ""
    return f"[{text}]({url})" if url else text


def code_link(target: Link) -> str:
    return link(target, code(target.text))


def offer(*offered: Command) -> str:
    if not any(command.shell for command in offered):
        return ""
    comments = [code(command.comment) for command in offered if command.comment and "|" not in command.comment]
    block = code_block("\n".join(command.shell for command in offered), "sh")
    return f"{block}\nOr comment {' or '.join(comments)}\n" if comments else block
