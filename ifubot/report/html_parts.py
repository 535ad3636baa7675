"""One conflict in HTML, and the badges, links and commands that it is made of."""

import json
import re
from collections.abc import Iterable

from ifubot.model import NAMED, SIDES, Commit, Conflict, Entry, Hunk, Proposal, Side
from ifubot.report import commands, hunks, outline
from ifubot.report.commands import Command
from ifubot.report.hunks import Placed
from ifubot.report.links import Link, Links, evidence_side
from ifubot.report.listing import listing
from ifubot.report.markup import Content, Element, tag
from ifubot.text.safety import printable

_MAX_ROWS = 150
_ECHO = 12  # rows of an answer that only repeats a side
_MAX_COMMITS = 3
_YOURSELF = "Settle it yourself"
_MODES = {"100644": "file", "100755": "executable", "120000": "link", "160000": "submodule at"}


def badge(word: str) -> Element:
    return tag(f"span.badge.{outline.tone(word)}", word)


def link(target: Link, *content: Content) -> Content:
    return tag("a", content or target.text, href=target.url, rel="noreferrer") if target.url else content or target.text


def path_name(path: str) -> Element:
    """The file's name stands out, and a narrow screen breaks the rest at a slash."""
    *folders, name = re.split("(?<=/)", path)
    return tag("code.path", tag("span.quiet", [(folder, tag("wbr")) for folder in folders]), name)


def prose(text: str) -> Content:
    """A sentence of ifubot's, in which backticks set off code."""
    return [tag("code", piece) if at % 2 else piece for at, piece in enumerate(re.split("`([^`\n]+)`", text))]


def offer(*offered: Command) -> Content:
    copy = tag("button.copy", "Copy", type="button")
    return [tag("div.command", tag("code", command.shell), copy) for command in offered if command.shell]


def conflict_card(anchor: str, conflict: Conflict, links: Links, unfolded: bool) -> Element:
    owners = outline.owners(conflict)
    size = outline.plural(len(conflict.hunks), "hunk") if conflict.hunks else conflict.kind
    who = [f"by {', '.join(outline.resolvers(conflict))}"] if conflict.status == "resolved" else owners[:1]
    facts = " · ".join([conflict.category, size, *who])
    summary = tag("summary", badge(conflict.status), path_name(conflict.path), tag("span.facts", facts))
    body = [_about(conflict, links), _whole_file(conflict, links)]
    body += [_hunk(anchor, placed, conflict, links) for placed in hunks.placed(conflict)]
    named = json.dumps([printable(owner) for owner in owners])  # as the filter's options spell them
    filters = {"data_status": conflict.status, "data_class": conflict.category, "data_owners": named}
    return tag("details.card.conflict", summary, body, id=anchor, open=unfolded, **filters)


def _about(conflict: Conflict, links: Links) -> Content:
    owners = ", ".join(outline.owners(conflict))
    url = links.file(conflict.path) if conflict.merged and not conflict.decision else ""
    return tag(
        "div.about",
        tag("p", prose(f"{conflict.detail} {conflict.note}")),
        tag("p.quiet", "Rule ", tag("code", conflict.rule)) if conflict.rule else None,
        tag("p.quiet", f"Likely owner: {owners}") if owners and conflict.status != "resolved" else None,
        tag("p", link(Link("View the file", url))) if url else None,
        tag("p.wide", "It is generated. To rebuild it:") if conflict.regenerate else None,
        offer(Command(conflict.regenerate)) if conflict.regenerate else None,
    )


def _whole_file(conflict: Conflict, links: Links) -> Content:
    result, path = links.result, conflict.path
    traced = any(hunk.fork_commits or hunk.upstream_commits for hunk in conflict.hunks)
    sides = None
    if not conflict.hunks or (not traced and (conflict.fork_commits or conflict.upstream_commits)):
        sides = tag("div.sides", [_side(side, conflict, links, _entry(conflict, side, links)) for side in SIDES])
    answers = []
    for number, proposal in outline.answers(conflict):
        rows = hunks.file_diff(conflict, proposal, _MAX_ROWS)
        shown = [tag("p.quiet", "How it differs from taking upstream's side of each hunk:"), listing(rows, path)]
        command = commands.accept(result, path, suggestion=number)
        gist = hunks.file_gist(conflict, proposal)
        answers.append(_answer(number, gist, proposal, conflict, links, shown if rows else None, command))
    undecided = not conflict.decision and (conflict.suggestions or not conflict.hunks)
    takes = folded_offer(_YOURSELF, commands.for_whole_file(result, conflict), not answers) if undecided else None
    return tag("div.hunk", sides, answers, takes) if sides or answers or takes else None


def _entry(conflict: Conflict, side: Side, links: Links) -> Content:
    entry: Entry | None = conflict.fork if side == "fork" else conflict.upstream
    if conflict.hunks or not conflict.outcomes:
        return None
    if not entry:
        return tag("p.entry", "Has no file at this path.")
    rows = hunks.file_change(conflict, side, links.result.blobs, _MAX_ROWS)
    described = tag("p.entry", _MODES.get(entry.mode, entry.mode).capitalize(), " ", tag("code", entry.oid[:12]))
    return described, listing(rows, conflict.path) if rows else None


def _hunk(anchor: str, placed: Placed, conflict: Conflict, links: Links) -> Element:
    hunk, result, path = placed.hunk, links.result, conflict.path
    before, after = hunks.plain(placed.before), hunks.plain(placed.after)
    left = not (conflict.decision or hunk.decision)
    status = "resolved" if not left else "suggested" if hunk.suggestions or conflict.suggestions else "open"
    title = tag(
        "summary",
        tag("a", f"Hunk {placed.number} of {len(conflict.hunks)}", href=f"#{anchor}-h{placed.number}"),
        tag("span.quiet", f"line {placed.line}") if left else None,
        badge(status) if len(conflict.hunks) > 1 else None,
        tag("span.facts", hunks.gist(hunk, hunk.decision.text)) if hunk.decision else None,
    )
    sides = [
        _side(side, hunk, links, listing(hunks.change(hunk, side, _MAX_ROWS), path, before, after)) for side in SIDES
    ]
    answers = []
    for number, proposal in [] if conflict.decision else outline.answers(hunk):
        rows = hunks.answer(hunk, proposal.text, _ECHO if proposal.text in (hunk.fork, hunk.upstream) else _MAX_ROWS)
        command = commands.accept(result, path, placed.number, number)
        shown = listing(rows, path) if rows else None
        answers.append(_answer(number, hunks.gist(hunk, proposal.text), proposal, conflict, links, shown, command))
    takes = (commands.take(result, side, path, placed.number) for side in (*SIDES, "both"))
    return tag(
        "details.hunk",
        title,
        tag("p.why", prose(hunk.note)) if left and hunk.note else None,
        tag("div.sides", sides),
        answers,
        folded_offer(_YOURSELF, takes, status == "open") if left else None,
        id=f"{anchor}-h{placed.number}",
        open=left or conflict.status == "resolved",  # what is settled must not bury what is not
    )


def _commit(side: Side, commit: Commit, links: Links) -> Element:
    target, pull_request = links.commit(side, commit.id), links.pull_request(side, commit)
    credit = tag("span.quiet", commit.author.name, (" · ", link(pull_request)) if pull_request else None)
    return tag("li", tag("code", link(target)), " ", commit.subject, " ", credit)


def _side(side: Side, subject: Conflict | Hunk, links: Links, body: Content) -> Element:
    commits, more = outline.newest(outline.behind(subject, side), _MAX_COMMITS)
    listed = [_commit(side, commit, links) for commit in commits], tag("li.quiet", more) if more else None
    title = tag("h4", f"What {NAMED[side]} changed")
    return tag(
        f"div.side.of-{side}", tag("div", title, tag("ul.commits", listed) if commits else None), tag("div", body)
    )


def _answer(
    number: int, gist: str, proposal: Proposal, conflict: Conflict, links: Links, shown: Content, command: Command
) -> Element:
    source = " · ".join(filter(None, (proposal.resolver, outline.odds(proposal))))
    title = tag("summary", tag("b", f"{outline.answer_title(number, proposal)}: {gist}"), tag("span.facts", source))
    evidence = [_commit(evidence_side(conflict, proposal, c), c, links) for c in proposal.commits[:_MAX_COMMITS]]
    body = tag("p", prose(proposal.reason)), tag("ul.commits", evidence) if evidence else None, shown
    tone = "yellow" if number else "green"
    comment = tag("p.quiet", "Or on the pull request: ", tag("code", command.comment)) if command.comment else None
    return tag(f"details.answer.{tone}", title, body, (offer(command), comment) if number else None, open=number < 2)


def folded_offer(title: str, offered: Iterable[Command], unfolded: bool) -> Content:
    shown = offer(*offered)
    return tag("details.takes", tag("summary", title), shown, open=unfolded) if shown else None
