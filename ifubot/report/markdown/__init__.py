"""The Markdown view: `report.md` and the pull request's body."""

from collections.abc import Iterable, Iterator, Sequence

from msgspec.structs import replace

from ifubot.model import MergeResult, PatchOutcome, Table
from ifubot.report import commands, outline, tables
from ifubot.report.cards import Card, cards
from ifubot.report.inert import code, code_block, inert, inert_html, prose
from ifubot.report.links import Link, Links
from ifubot.report.markdown.budget import Piece, Section, fit
from ifubot.report.markdown.conflict import conflict_details
from ifubot.report.markdown.inline import code_link, link, offer, status

# What goes into a body that is short of room, in order. Within a rank, sections take turns.
VERDICT, FIRST_TASKS, FIRST_ROWS, TASKS, UNSETTLED, ROWS, RESOLVED = range(7)
_FIRST = 10


def as_markdown(result: MergeResult, limit: int | None = None, conflicts: Sequence[Card] = ()) -> str:
    """At most `limit` characters: the least important detail goes first. Give `conflicts` if they are at hand."""
    return fit(list(_sections(result, conflicts or cards(result), Links(result))), limit)


def _sections(result: MergeResult, conflicts: Sequence[Card], links: Links) -> Iterator[Section]:
    yield Section("", [Piece(VERDICT, _opening(result, links))])
    rows = [
        (status(t.status), code(t.place), inert(t.category), prose(t.what), inert(", ".join(t.owners)))
        for t in outline.tasks(result)
    ]
    yield _grid("### Riskiest first\n", ("status", "where", "class", "what", "likely_owner"), rows, FIRST_TASKS, TASKS)
    tallies = [
        (inert(name), *(str(tally[s]) for s in outline.STATUSES)) for name, tally in outline.counts(result).items()
    ]
    yield _grid("### Conflicts by class\n", ("class", *outline.STATUSES), tallies)
    yield _next_steps(result)
    left = [Piece(UNSETTLED, conflict_details(card, result)) for card in conflicts if card.status != "resolved"]
    yield Section("### Conflicts left\n\n", left)
    resolved = [card for card in conflicts if card.status == "resolved"]
    how = [
        (code(c.path), inert(c.category), inert(", ".join(outline.resolvers(c))), prose(outline.account(c)))
        for c in (card.conflict for card in resolved)
    ]
    yield _grid("### Conflicts resolved\n", ("path", "class", "by", "why"), how)
    yield Section("", [Piece(RESOLVED, conflict_details(card, result)) for card in resolved])
    yield _findings(result, links)
    yield from _patches(result.patches)
    yield _waivers(result)
    yield from (_table(table, links) for table in tables.sections(result))


def _next_steps(result: MergeResult) -> Section:
    listed = [
        f"- To {why}: {code(command.shell)}{f', or comment {code(command.comment)}' * bool(command.comment)}\n"
        for command, why in commands.next_steps(result)
    ]
    if listed and (address := result.links.get("fork")):
        listed.append(f"- Without a clone: give these {code(f'--repo {address}')}, and `resolve` also `--push`\n")
    return Section("### What to do\n\n", [Piece(FIRST_TASKS, "".join(listed))] if listed else [])


def _opening(result: MergeResult, links: Links) -> str:
    fork, upstream = links.commit("fork", result.fork.id), links.commit("upstream", result.upstream.id)
    return (
        f"## {'🔴' if result.needs_person else '🟢'} {outline.verdict(result)}\n\n"
        f"{code(result.branch)} merges {outline.plural(result.upstream_count, 'upstream commit')}, "
        f"up to {code_link(upstream)}, into {code(result.target)} at {code_link(fork)}, "
        f"under the policy {code(result.policy)}.\n"
    )


def _grid(
    head: str, columns: Sequence[str], rows: Iterable[Sequence[str]], first: int = FIRST_ROWS, rest: int = ROWS
) -> Section:
    """`rows` hold Markdown."""
    header = f"| {' | '.join(inert(tables.heading(column)) for column in columns)} |\n{'|---' * len(columns)}|\n"
    pieces = [Piece(first if at < _FIRST else rest, f"| {' | '.join(row)} |\n") for at, row in enumerate(rows)]
    return Section(f"{head}\n{header}", pieces)


def _table(table: Table, links: Links) -> Section:
    note = f"\n{prose(table.note)}\n" if table.note else ""
    if table.note and not table.rows:
        return Section(f"### {inert(table.title)}\n", [Piece(FIRST_ROWS, note)])
    if takes := commands.for_withheld(links.result, tables.withheld_paths(table)):
        note += f"\nTo take what was withheld:\n\n{offer(*takes)}"
    rows = ([_cell(column, value, links) for column, value in row.items()] for row in tables.records(table))
    summary = f"<details><summary><b>{inert_html(table.title)}</b> ({len(table.rows):,})</summary>\n"
    return replace(_grid(summary + note, table.columns, rows), foot="\n</details>\n")


def _cell(column: str, value: tables.Cell, links: Links) -> str:
    target = links.cell(column, value)
    if column == "path" or tables.is_commit_id(value):
        return code_link(target)
    return link(target, status(target.text))


def _findings(result: MergeResult, links: Links) -> Section:
    rows = [
        (
            status(outline.finding_status(f)),
            code_link(Link(outline.place(f.path, f.line), links.file(f.path, f.line))) if f.path else "",
            inert(f.kind),
            prose(f.message + (f" Waived: {f.waiver}" if f.waiver else "")),
        )
        for _, f in outline.by_weight(result)
    ]
    return _grid("### Findings\n", ("status", "where", "kind", "message"), rows)


def _waivers(result: MergeResult) -> Section:
    offered = [commands.waive(result, finding) for finding in result.findings if finding.blocking][:_FIRST]
    offered += [commands.waive_patch(result, patch) for patch in result.patches if patch.needs_person]
    advice = "Fix a blocking finding or a failed patch with a commit, or waive it with a reason:\n\n"
    return Section(advice, [Piece(TASKS, offer(*dict.fromkeys(offered)))] if offered and result.on_branch else [])


def _patches(patches: Sequence[PatchOutcome]) -> Iterator[Section]:
    rows = [(status(patch.status), code(patch.name), prose(patch.detail)) for patch in patches]
    yield _grid("### Carried patches\n", ("status", "patch", "detail"), rows)
    failed = [f"The hunk of {code(p.name)} that failed:\n\n{code_block(p.hunk, 'diff')}\n" for p in patches if p.hunk]
    yield Section("", [Piece(UNSETTLED, text) for text in failed])
