"""One conflict on the page."""

import json

from ifubot.model import NAMED, SIDES, Conflict, Hunk, MergeResult
from ifubot.report import commands, diffs, hunks, outline
from ifubot.report.cards import Answer, Card, Credit, Passage, Work, entry_of, in_file_order
from ifubot.report.commands import Command
from ifubot.report.html.inline import badge, folded_offer, link, offer, path_name, prose
from ifubot.report.html.listing import listing
from ifubot.report.html.markup import Content, Element, tag
from ifubot.report.links import Link, Links
from ifubot.text.languages import language_of
from ifubot.text.safety import printable

_MAX_LINES = 150
_ECHO = 12  # lines of an answer that only repeats a side
_MODES = {"100644": "File", "100755": "Executable", "120000": "Link", "160000": "Submodule at"}
_LEGEND = tag("p.quiet", "F: only the fork has this line. U: only upstream has it. +: neither has it.")


def conflict_card(card: Card, links: Links, unfolded: bool) -> Element:
    conflict, owners = card.conflict, outline.owners(card.conflict)
    size = outline.plural(card.hunk_count, "hunk") if card.hunk_count else conflict.kind
    who = [f"by {', '.join(outline.resolvers(conflict))}"] if card.status == "resolved" else owners[:1]
    facts = tag("span.facts", " · ".join([conflict.category, size, *who]))
    body = [_about(card, owners, links), _whole_file(card, links.result)]
    body += [_passage(passage, card, links.result) for passage in in_file_order(card.passages)]
    if rest := card.hunk_count - len(card.passages):
        body.append(tag("p.hunk.quiet", prose(f"{outline.plural(rest, 'more hunk')} in `report.json`.")))
    return tag(
        "details.card.conflict",
        tag("summary", badge(card.status), path_name(conflict.path), facts),
        body,
        id=card.anchor,
        open=unfolded,
        data_status=card.status,
        data_class=conflict.category,
        data_owners=json.dumps([printable(owner) for owner in owners]),  # as the filter's options spell them
        data_language=language_of(conflict.path),
    )


def _about(card: Card, owners: tuple[str, ...], links: Links) -> Content:
    conflict = card.conflict
    url = links.file(conflict.path) if conflict.merged and not conflict.decision else ""
    rebuild = tag("p.wide", "It is generated. To rebuild it:"), offer(Command(conflict.regenerate))
    return tag(
        "div.about",
        tag("p", prose(f"{conflict.detail} {conflict.note}")),
        tag("p.quiet", "Rule ", tag("code", conflict.rule)) if conflict.rule else None,
        tag("p.quiet", f"Likely owner: {', '.join(owners)}") if owners and card.status != "resolved" else None,
        tag("p", link(Link("View the file", url))) if url else None,
        rebuild if conflict.regenerate else None,
    )


def _whole_file(card: Card, result: MergeResult) -> Content:
    conflict = card.conflict
    sides = [_side(work, _entry(conflict, work)) for work in card.sides]
    answers = [_answer(answer, listing(answer.diff.shown(_MAX_LINES))) for answer in card.answers]
    takes = None
    if card.status != "resolved" and (answers or len(outline.unsettled(conflict)) != 1):  # a lone hunk has its own
        unfolded = not (answers or card.hunk_count)
        takes = folded_offer(
            "Settle all that is left in this file", commands.for_whole_file(result, conflict), unfolded
        )
    if not (sides or answers or takes):
        return None
    return tag("div.hunk", tag("div.sides", sides) if sides else None, answers, takes)


def _entry(conflict: Conflict, work: Work) -> Content:
    if conflict.parts or not conflict.outcomes:
        return None
    if not (entry := entry_of(conflict, work.side)):
        return tag("p.entry", "Has no file at this path.")
    described = tag("p.entry", _MODES.get(entry.mode, entry.mode), " ", tag("code", entry.oid[:12]))
    return described, listing(work.diff.shown(_MAX_LINES))


def _passage(passage: Passage, card: Card, result: MergeResult) -> Element:
    placed, hunk, left = passage.placed, passage.placed.hunk, passage.status != "resolved"
    anchor = f"{card.anchor}-h{placed.number}"
    title = tag(
        "summary",
        tag("a", f"Hunk {placed.number} of {card.hunk_count}", href=f"#{anchor}"),
        tag("span.quiet", f"line {placed.line}") if left else None,
        badge(passage.status) if card.hunk_count > 1 else None,
        tag("span.facts", hunks.gist(hunk, hunk.decision.text)) if hunk.decision else None,
    )
    before, after = diffs.before(placed.before), diffs.after(placed.after)
    takes = (commands.take(result, side, card.conflict.path, placed.number) for side in (*SIDES, "both"))
    return tag(
        "details.hunk",
        title,
        tag("p.why", prose(hunk.note)) if left and hunk.note else None,
        tag("div.sides", [_side(work, listing(work.diff.shown(_MAX_LINES), before, after)) for work in passage.sides]),
        [_answer(answer, _answer_lines(hunk, answer.proposal.text)) for answer in passage.answers],
        folded_offer("Settle it yourself", takes, passage.status == "open") if left else None,
        id=anchor,
        open=left or card.status == "resolved",  # what is settled must not bury what is not
    )


def _answer_lines(hunk: Hunk, text: bytes) -> Content:
    if text in (b"", hunk.fork, hunk.upstream):
        return listing(diffs.by_origin(hunk, text, _ECHO))
    return listing(diffs.by_origin(hunk, text, _MAX_LINES)), _LEGEND


def _credits(credits: list[Credit], earlier: str = "") -> Content:
    items = []
    for credit in credits:
        source = tag("span.quiet", credit.author, (" · ", link(credit.pull_request)) if credit.pull_request else None)
        items.append(tag("li", tag("code", link(credit.commit)), f" {credit.subject} ", source))
    return tag("ul.commits", items, tag("li.quiet", earlier) if earlier else None) if items else None


def _side(work: Work, body: Content) -> Element:
    head = tag("div", tag("h4", f"What {NAMED[work.side]} changed"), _credits(work.credits, work.earlier))
    return tag(f"div.side.of-{work.side}", head, tag("div", body))


def _answer(answer: Answer, shown: Content) -> Element:
    proposal, comment = answer.proposal, answer.accept.comment
    source = " · ".join(filter(None, (proposal.resolver, outline.odds(proposal))))
    return tag(
        f"details.answer.{'yellow' if answer.number else 'green'}",
        tag("summary", tag("b", answer.title), tag("span.facts", source)),
        tag("p", prose(proposal.reason)),
        _credits(answer.evidence),
        shown,
        offer(answer.accept),
        tag("p.quiet", "Or on the pull request: ", tag("code", comment)) if comment else None,
        open=answer.number < 2,
    )
