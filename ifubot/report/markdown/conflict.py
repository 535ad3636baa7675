"""One conflict in Markdown."""

from collections.abc import Iterator

from ifubot.model import NAMED, SIDES, Hunk, MergeResult
from ifubot.report import commands, outline
from ifubot.report.cards import Answer, Card, Credit, Passage, Work, in_file_order
from ifubot.report.diffs import GAP, Diff, diff
from ifubot.report.inert import code, code_block, inert, inert_html, prose
from ifubot.report.markdown.inline import MARKS, code_link, link, offer
from ifubot.report.tables import tone
from ifubot.text.diff import lines

_MAX_LINES = 40
_MAX_HUNKS = 20


def conflict_details(card: Card, result: MergeResult) -> str:
    title = f"{MARKS[tone(card.status)]}<code>{inert_html(card.conflict.path)}</code>"
    summary = f"<summary>{title} · {card.status} · {inert_html(card.conflict.category)}</summary>"
    return "\n".join([f"<details>{summary}\n", *filter(None, _paragraphs(card, result)), "</details>\n\n"])


def _paragraphs(card: Card, result: MergeResult) -> Iterator[str]:
    conflict = card.conflict
    rule = f"Rule: {code(conflict.rule)}." if conflict.rule else ""
    yield " ".join(filter(None, (prose(conflict.detail), prose(conflict.note), rule))) + "\n"
    if conflict.regenerate:
        yield f"It is generated. Rebuild it with {code(conflict.regenerate)}\n"
    for work in card.sides:
        yield from _side(work)
    for answer in card.answers:
        yield from _answer(answer, answer.diff)
    for passage in in_file_order(card.passages[:_MAX_HUNKS]):
        yield from _passage(passage, card.hunk_count)
    if card.hunk_count > _MAX_HUNKS:
        yield f"_{outline.plural(card.hunk_count - _MAX_HUNKS, 'more hunk')} in `report.html`._\n"
    if card.status != "resolved" and result.on_branch:
        yield "**To settle all that is left in this file:**\n"
        yield offer(*commands.for_whole_file(result, conflict))


def _passage(passage: Passage, count: int) -> Iterator[str]:
    hunk = passage.placed.hunk
    yield f"#### Hunk {passage.placed.number} of {count}\n"
    if passage.status != "resolved":
        yield f"At line {passage.placed.line}. {prose(hunk.note)}".rstrip() + "\n"
    for work in passage.sides:
        yield from _side(work)
    for answer in passage.answers:
        yield from _answer(answer, _from_the_nearer_side(hunk, answer.proposal.text))


def _from_the_nearer_side(hunk: Hunk, text: bytes) -> Diff:
    """Markdown can colour only what is added and removed, so an answer is shown as a change to a side."""
    if text in (b"", hunk.fork, hunk.upstream):
        return Diff()
    own = set(lines(text))
    side = min(reversed(SIDES), key=lambda side: len(own.symmetric_difference(lines(hunk.side(side)))))
    return diff(hunk.side(side), text, f"how it differs from {NAMED[side]}'s lines")


def _side(work: Work) -> Iterator[str]:
    shown = _block(work.diff)
    if work.credits or shown:
        yield f"**{work.side.capitalize()}**\n{_credits(work.credits)}" + (
            f"- {work.earlier}\n" if work.earlier else ""
        )
        yield shown


def _answer(answer: Answer, shown: Diff) -> Iterator[str]:
    proposal = answer.proposal
    source = ", ".join(filter(None, (code(proposal.resolver), outline.odds(proposal))))
    yield f"**{answer.title}** ({source}). {prose(proposal.reason)}\n{_credits(answer.evidence)}"
    yield _block(shown)
    yield offer(answer.accept)


def _block(shown: Diff) -> str:
    signed = []
    for stretch in shown.shown(_MAX_LINES):
        sign = f"{GAP} " if stretch.sign == GAP else stretch.sign
        signed.append(sign + stretch.text.replace("\n", "\n" + sign) + "\n")
    return code_block("".join(signed), "diff") if signed else ""


def _credits(credits: list[Credit]) -> str:
    items = []
    for credit in credits:
        pull_request = f", {link(credit.pull_request)}" if credit.pull_request else ""
        items.append(f"- {code_link(credit.commit)} {inert(credit.subject)} ({inert(credit.author)}{pull_request})\n")
    return "".join(items)
