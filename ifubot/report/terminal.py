"""The terminal view: lines with ANSI styles, which `click.echo` drops where there is no terminal."""

import textwrap
from collections.abc import Iterator, Sequence

from click import style

from ifubot.model import MergeResult, Table
from ifubot.report import commands, outline, tables
from ifubot.text.safety import for_terminal

_MAX_ROWS = 20  # of one section of the summary
_MIN_LAST_COLUMN = 30


def _line(text: str) -> str:
    return for_terminal(text).replace("\n", "\\n").replace("\t", " ")


def table_lines(table: Table, width: int | None = None, most: int | None = None) -> Iterator[str]:
    """One row to a line; given a width, the last column wraps to fit it."""
    yield style(_line(table.title), bold=True)
    if table.note:
        yield from (f"  {line}" for line in for_terminal(table.note).split("\n"))
    if not table.columns:
        return
    rows = [[_line(tables.cell_text(value)) for value in row] for row in table.rows[:most]]
    grid = [[tables.heading(column) for column in table.columns], *rows]
    widths = [max(map(len, column)) for column in zip(*grid, strict=True)][:-1]
    yield style(_row(grid[0], widths, None), dim=True)
    yield from (_row(row, widths, width) for row in grid[1:])
    if len(table.rows) > len(rows):
        yield f"  and {len(table.rows) - len(rows):,} more"


def _row(cells: Sequence[str], widths: Sequence[int], width: int | None) -> str:
    *first, last = cells
    start = "  " + "".join(
        _paint(cell) + " " * (size + 2 - len(cell)) for cell, size in zip(first, widths, strict=True)
    )
    indent = 2 + sum(widths) + 2 * len(widths)
    if not width or indent + len(last) <= width:
        return (start + _paint(last)).rstrip()
    if width - indent < _MIN_LAST_COLUMN:  # no room beside the others, so it goes beneath them
        start, indent = start.rstrip() + "\n" + " " * 6, 6
    return start + f"\n{' ' * indent}".join(textwrap.wrap(last, max(width - indent, 1), break_long_words=False))


def _paint(cell: str) -> str:
    return style(cell, fg=tone) if (tone := tables.tone(cell)) else cell


def summary_lines(result: MergeResult, width: int | None = None) -> Iterator[str]:
    """Ends on the verdict and the next step, where the eye is when a command finishes."""
    brings = f"{outline.plural(result.upstream_count, 'upstream commit')} up to {result.upstream.id[:12]}"
    yield style(_line(result.branch), bold=True) + _line(f": {brings}, merged into {result.target}")
    for table in tables.shown(_sections(result)):
        yield ""
        yield from table_lines(table, width, _MAX_ROWS)
    if others := tables.sections(result):
        yield ""
        yield style("Also in the report", bold=True)
        yield from (_line(f"  {t.title}: {outline.plural(len(t.rows), 'row') if t.rows else t.note}") for t in others)
    yield ""
    yield style(outline.verdict(result), bold=True, fg="red" if result.needs_person else "green")
    yield from (
        _line(f"  {command.shell}") + style(f"  # {why}", dim=True) for command, why in commands.next_steps(result)
    )


def _sections(result: MergeResult) -> Iterator[Table]:
    resolved = [(c.path, c.category, outline.account(c)) for c in result.merge.conflicts if c.status == "resolved"]
    yield Table("", "Resolved", ("path", "class", "why"), resolved)
    patches = [(patch.status, patch.name, patch.detail) for patch in result.patches if not patch.needs_person]
    yield Table("", "Carried patches", ("status", "patch", "detail"), patches)
    notes = [
        (outline.finding_status(f), outline.place(f.path, f.line), f.kind, f.message)
        for f in result.findings
        if not f.blocking
    ]
    yield Table("", "Findings that do not block", ("status", "where", "kind", "message"), notes)
    rows = [(t.status, t.place, t.category, ", ".join(t.owners[:1]), t.what) for t in outline.tasks(result)]
    yield Table("", "Needs a person, riskiest first", ("status", "where", "class", "likely_owner", "what"), rows)
