"""One conflict in Markdown, and the links and commands that it is made of."""

from collections.abc import Iterator, Sequence

from ifubot.model import SIDES, Commit, Conflict, Hunk, Proposal, Side
from ifubot.report import commands, hunks, outline
from ifubot.report.commands import Command
from ifubot.report.hunks import GAP, Placed, Row
from ifubot.report.inert import code, code_block, inert, inert_html, prose
from ifubot.report.links import Link, Links, evidence_side

MARKS = {"red": "🔴 ", "yellow": "🟡 ", "green": "🟢 ", "": ""}
_MAX_ROWS = 40
_MAX_COMMITS = 3
_MAX_HUNKS = 20


def link(target: Link, text: str = "") -> str:
    """Through GitHub's redirector, a link to a pull request leaves no mention on it."""
    text, url = text or inert(target.text), target.url
    if "/pull/" in url and "/blob/" not in url:
        url = url.replace("://github.com/", "://redirect.github.com/") if "://github.com/" in url else ""
    return f"[{text}]({url})" if url else text


def status(word: str) -> str:
    return MARKS[outline.tone(word)] + prose(word)


def offer(*offered: Command) -> str:
    if not any(command.shell for command in offered):
        return ""
    comments = [code(command.comment) for command in offered if command.comment and "|" not in command.comment]
    block = code_block("\n".join(command.shell for command in offered), "sh")
    return f"{block}\nOr comment {' or '.join(comments)}\n" if comments else block


def conflict_details(conflict: Conflict, links: Links) -> str:
    title = f"{MARKS[outline.tone(conflict.status)]}<code>{inert_html(conflict.path)}</code>"
    summary = f"<summary>{title} · {conflict.status} · {inert_html(conflict.category)}</summary>"
    return "\n".join([f"<details>{summary}\n", *filter(None, _conflict(conflict, links)), "</details>\n\n"])


def _conflict(conflict: Conflict, links: Links) -> Iterator[str]:
    result, path = links.result, conflict.path
    rule = f"Rule: {code(conflict.rule)}." if conflict.rule else ""
    yield " ".join(filter(None, (prose(conflict.detail), prose(conflict.note), rule))) + "\n"
    if conflict.regenerate:
        yield f"It is generated. Rebuild it with {code(conflict.regenerate)}\n"
    if not any(hunk.fork_commits or hunk.upstream_commits for hunk in conflict.hunks):
        for side in SIDES:
            changed = _diff(hunks.file_change(conflict, side, result.blobs, _MAX_ROWS))
            yield _behind(side, conflict, links) or f"**{side.capitalize()}**\n" * bool(changed)
            yield changed
    for number, proposal in outline.answers(conflict):
        yield _verdict(number, hunks.file_gist(conflict, proposal), proposal, conflict, links)
        yield _diff(hunks.file_diff(conflict, proposal, _MAX_ROWS))
        yield offer(commands.accept(result, path, suggestion=number)) if number else ""
    placed = sorted(hunks.placed(conflict), key=lambda each: bool(each.hunk.decision))
    for each in sorted(placed[:_MAX_HUNKS]):
        yield from _hunk(each, conflict, links)
    if placed[_MAX_HUNKS:]:
        yield f"_{outline.plural(len(placed) - _MAX_HUNKS, 'more hunk')} in `report.html`._\n"
    if conflict.status != "resolved" and result.on_branch:
        yield "**To settle all that is left in this file yourself:**\n"
        yield offer(*commands.for_whole_file(result, conflict))


def _hunk(placed: Placed, conflict: Conflict, links: Links) -> Iterator[str]:
    hunk = placed.hunk
    yield f"#### Hunk {placed.number} of {len(conflict.hunks)}\n"
    if not (conflict.decision or hunk.decision):
        yield f"At line {placed.line}. {prose(hunk.note)}".rstrip() + "\n"
    for side in SIDES:
        yield _behind(side, hunk, links) or f"**{side.capitalize()}**\n"
        yield _diff(hunks.change(hunk, side, _MAX_ROWS))
    for number, proposal in [] if conflict.decision else outline.answers(hunk):
        yield _verdict(number, hunks.gist(hunk, proposal.text), proposal, conflict, links)
        if proposal.text not in (b"", hunk.fork, hunk.upstream):
            yield _diff(
                [Row(GAP if sign == GAP else " ", text) for sign, text in hunks.answer(hunk, proposal.text, _MAX_ROWS)]
            )
        yield offer(commands.accept(links.result, conflict.path, placed.number, number)) if number else ""


def _diff(rows: Sequence[Row]) -> str:
    return code_block("".join(f"{sign}{' ' * (sign == GAP)}{text}\n" for sign, text in rows), "diff") if rows else ""


def _commit(side: Side, commit: Commit, links: Links) -> str:
    target, pull_request = links.commit(side, commit.id), links.pull_request(side, commit)
    credit = ", ".join([inert(commit.author.name), *([link(pull_request)] if pull_request else [])])
    return f"- {link(target, code(target.text))} {inert(commit.subject)} ({credit})\n"


def _behind(side: Side, subject: Conflict | Hunk, links: Links) -> str:
    commits, more = outline.newest(outline.behind(subject, side), _MAX_COMMITS)
    listed = "".join(_commit(side, commit, links) for commit in commits) + (f"- {more}\n" if more else "")
    return f"**{side.capitalize()}**\n{listed}" if listed else ""


def _verdict(number: int, gist: str, proposal: Proposal, conflict: Conflict, links: Links) -> str:
    source = ", ".join(filter(None, (code(proposal.resolver), outline.odds(proposal))))
    evidence = [_commit(evidence_side(conflict, proposal, c), c, links) for c in proposal.commits[:_MAX_COMMITS]]
    title = outline.answer_title(number, proposal)
    return f"**{title}: {gist}** ({source}). {prose(proposal.reason)}\n{''.join(evidence)}"
