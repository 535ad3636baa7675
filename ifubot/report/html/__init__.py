"""The HTML view: one page that needs no network, and can reach none."""

import base64
import hashlib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from msgspec import Struct

from ifubot.model import Finding, MergeResult, PatchOutcome, Table
from ifubot.report import commands, outline, tables
from ifubot.report.cards import Card
from ifubot.report.diffs import GAP, Stretch
from ifubot.report.html.conflict import conflict_card
from ifubot.report.html.inline import badge, folded_offer, link, offer, path_name, prose
from ifubot.report.html.listing import listing
from ifubot.report.html.markup import Content, Element, render, tag
from ifubot.report.links import Link, Links
from ifubot.text.languages import language_of
from ifubot.text.safety import printable

_FIRST_TASKS = 7
_FIRST_ROWS = 15
_MOST_UNFOLDED = 10  # conflicts; with more, the list of files is the better start


class _Section(Struct, frozen=True):
    anchor: str
    title: str
    size: int
    body: Content


def as_html(result: MergeResult, conflicts: Sequence[Card]) -> str:
    links = Links(result)
    sections = list(_sections(result, conflicts, links))
    style, script = _asset("page.css"), _asset("page.js") + _asset("colours.js")
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    policy = f"default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-{digest}'"
    head = (
        tag("meta", charset="utf-8"),
        tag("meta", name="viewport", content="width=device-width, initial-scale=1"),
        tag("meta", http_equiv="Content-Security-Policy", content=policy),
        tag("meta", name="referrer", content="no-referrer"),
        tag("title", f"{result.branch}: {outline.verdict(result)}"),
        tag("style", Element(style)),
    )
    body = (
        _header(result, links),
        tag("div.overview", _tasks(result), _chart(result)),
        _contents(sections),
        [tag("section", tag("h2", s.title, _count(s.size)), s.body, id=s.anchor) for s in sections],
    )
    page = tag("html", tag("head", head), tag("body", tag("main", body), tag("script", Element(script))), lang="en")
    return f"<!doctype html>\n{render(page)}\n"


def _asset(name: str) -> str:
    return Path(__file__).with_name(name).read_text("utf-8")


def _count(count: int) -> Content:
    return (" ", tag("span.count", f"{count:,}")) if count else None


def _header(result: MergeResult, links: Links) -> Element:
    state, _, detail = outline.verdict(result).partition(": ")
    story = (
        f"Merges {outline.plural(result.upstream_count, 'upstream commit')}, up to ",
        (tag("code", link(links.commit("upstream", result.upstream.id))), ", into ", tag("code", result.target)),
        (" at ", tag("code", link(links.commit("fork", result.fork.id)))),
        (", under the policy ", tag("code", result.policy), "."),
    )
    return tag(
        "header",
        tag("div.title", tag("h1", result.branch), tag("button", "Light / dark", id="theme", type="button")),
        tag("p.quiet", story),
        tag(f"p.verdict.{'red' if result.needs_person else 'green'}", tag("b", state), " ", detail),
    )


def _tasks(result: MergeResult) -> Content:
    items = [
        tag(
            "li",
            badge(task.status),
            tag("a", path_name(task.place or task.category), href=f"#{task.anchor}"),
            tag("span.facts", ", ".join(task.owners[:2]), title="Likely owner"),
            tag("p.quiet", prose(task.what)),
        )
        for task in outline.tasks(result)
    ]
    if not items:
        return None
    rest = items[_FIRST_TASKS:]
    steps = [(tag("p.quiet", f"To {why}:"), offer(command)) for command, why in commands.next_steps(result)]
    return tag(
        "div.card.panel",
        tag("h3", "Riskiest first", tag("span.facts", "Likely owner")),
        tag("ol.tasks", items[:_FIRST_TASKS]),
        tag("details.more", tag("summary", f"{len(rest):,} more"), tag("ol.tasks", rest)) if rest else None,
        tag("div.steps", steps),
    )


def _chart(result: MergeResult) -> Content:
    if not (counts := outline.counts(result)):
        return None
    largest = max(tally.total() for tally in counts.values())
    totals = sum(counts.values(), Counter())
    rows = []
    for name, tally in counts.items():
        present = [status for status in outline.STATUSES if tally[status]]
        bars = [tag(f"span.{tables.tone(s)}", str(tally[s]), style=f"flex-grow:{tally[s]}") for s in present]
        bar = tag("span.bar", bars, style=f"width:{tally.total() / largest:.0%}")
        told = f"{name}: {', '.join(f'{tally[status]} {status}' for status in present)}"
        rows.append(tag("a", tag("span", name), bar, href="#conflicts", data_class=name, title=told, aria_label=told))
    legend = [tag(f"span.badge.{tables.tone(s)}", f"{totals[s]} {s}") for s in outline.STATUSES if totals[s]]
    return tag("div.card.panel", tag("h3", "Conflicts by class"), tag("div.chart", rows), tag("p.legend", legend))


def _contents(sections: Sequence[_Section]) -> Content:
    entries = [tag("a", tag("span", s.title), _count(s.size), href=f"#{s.anchor}") for s in sections]
    return tag("nav", entries, aria_label="Sections") if entries else None


def _sections(result: MergeResult, conflicts: Sequence[Card], links: Links) -> Iterator[_Section]:
    if conflicts:
        wanted = [card.anchor for card in conflicts if card.status != "resolved"]
        wanted = wanted if result.needs_person else [card.anchor for card in conflicts]
        unfolded = wanted if len(wanted) <= _MOST_UNFOLDED else []
        shown = [conflict_card(card, links, card.anchor in unfolded) for card in conflicts]
        yield _Section("conflicts", "Conflicts", len(shown), (_filters(result), shown))
    if findings := [_finding(anchor, finding, links) for anchor, finding in outline.by_weight(result)]:
        yield _Section("findings", "Findings", len(findings), tag("ul.card.items", findings))
    if patches := [_patch(f"p{number}", patch, result) for number, patch in enumerate(result.patches, 1)]:
        yield _Section("patches", "Carried patches", len(patches), tag("ul.card.items", patches))
    for table in tables.sections(result):
        yield _Section(f"t-{table.key}", table.title, len(table.rows), _table(table, links))


def _filters(result: MergeResult) -> Element:
    def choice(name: str, label: str, values: Iterable[str]) -> Content:
        options = [tag("option", f"{value} ({count})", value=value) for value, count in Counter(values).most_common()]
        everything = Element(f'<option value="">{render(label)}</option>')
        return tag("select", everything, options, name=name, aria_label=f"Filter by {name}") if options else None

    conflicts = result.merge.conflicts
    return tag(
        "form",
        choice("status", "Any status", (conflict.status for conflict in conflicts)),
        choice("class", "Any class", (conflict.category for conflict in conflicts)),
        choice("owner", "Any owner", (owner for conflict in conflicts for owner in outline.owners(conflict))),
        tag("input", type="search", name="path", placeholder="Path", aria_label="Filter by path"),
        tag("output.quiet", id="showing"),
        tag("button", "Unfold / fold", id="fold", type="button"),
        id="filters",
    )


def _waiver(command: commands.Command) -> Content:
    return folded_offer("Fix it with a commit, or waive it", [command])


def _finding(anchor: str, finding: Finding, links: Links) -> Element:
    place = link(Link("", links.file(finding.path, finding.line)), path_name(outline.place(finding.path, finding.line)))
    return tag(
        "li",
        tag("div.line", badge(outline.finding_status(finding)), place, tag("span.facts", finding.kind)),
        tag("p", prose(finding.message)),
        tag("p.quiet", f"Waived: {finding.waiver}") if finding.waiver else None,
        _waiver(commands.waive(links.result, finding)) if finding.blocking else None,
        id=anchor,
    )


def _patch(anchor: str, patch: PatchOutcome, result: MergeResult) -> Element:
    rows = [
        Stretch(line[0], line[1:]) if line[:1] in ("+", "-", " ") else Stretch(GAP, line)
        for line in printable(patch.hunk.replace("\r\n", "\n")).splitlines()
    ]
    commit = tag("code.facts", patch.commit[:12]) if patch.commit else None
    return tag(
        "li",
        tag("div.line", badge(patch.status), path_name(patch.name), commit),
        tag("p", prose(patch.detail)) if patch.detail else None,
        tag("p.quiet", "Touches ", tag("code", ", ".join(patch.paths))) if patch.paths else None,
        listing(rows),
        _waiver(commands.waive_patch(result, patch)) if patch.needs_person else None,
        id=anchor,
        data_language=language_of(patch.paths[0] if patch.paths else ""),
    )


def _table(table: Table, links: Links) -> Content:
    head = tag("thead", tag("tr", [tag("th", tables.heading(column)) for column in table.columns]))
    rows = [tag("tr", [_cell(column, value, links) for column, value in row.items()]) for row in tables.records(table)]
    more = tag("details.more", tag("summary", f"All {len(rows):,}")) if len(rows) > _FIRST_ROWS else None
    takes = commands.for_withheld(links.result, tables.withheld_paths(table))
    return (
        tag("p.quiet", prose(table.note)) if table.note else None,
        tag("div.card.table", tag("div.scroll", tag("table", head, tag("tbody", rows))), more) if rows else None,
        (tag("p.quiet", "To take what was withheld:"), offer(*takes)) if takes else None,
    )


def _cell(column: str, value: tables.Cell, links: Links) -> Element:
    target = links.cell(column, value)
    if column in ("path", "touches"):
        return tag("td", path_name(target.text))
    if tables.is_commit_id(value):
        return tag("td.brief", tag("code", link(target)))
    content = badge(target.text) if tables.tone(target.text) else link(target, prose(target.text))
    return tag("td.brief" if len(target.text) < 20 else "td", content)
