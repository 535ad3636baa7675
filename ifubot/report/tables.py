"""Which tables a report has, and how every view words and colours their cells."""

import re
from collections.abc import Iterable

from msgspec.structs import replace

from ifubot.model import MergeResult, Table

Cell = str | int | bool | None
_COMMIT_ID = re.compile(r"[0-9a-f]{40}|[0-9a-f]{64}")
_TONES = {
    **dict.fromkeys(("open", "blocking", "failed", "target-missing", "high", "error", "reverted", "unsettled"), "red"),
    **dict.fromkeys(("suggested", "dead", "warning", "withheld", "waived", "relanded"), "yellow"),
    **dict.fromkeys(("resolved", "applied", "applied-3way", "ok", "taken"), "green"),
}


def withheld(result: MergeResult) -> Table:
    rows = [
        (change.path, "changed" if change.old and change.new else "deleted" if change.old else "added", reason)
        for change, reason in result.merge.withheld.items()
    ]
    return Table("withheld", "Upstream changes withheld from kept paths", ("path", "upstream", "reason"), rows)


def sections(result: MergeResult) -> list[Table]:
    """The audits' tables, then the withheld paths that none of them has listed as such."""
    listed = {path for table in result.tables for path in withheld_paths(table)}
    kept = withheld(result)
    return shown([*result.tables, replace(kept, rows=[row for row in kept.rows if row[0] not in listed])])


def withheld_paths(table: Table) -> list[str]:
    rows = records(table) if table.key == "withheld" or "state" in table.columns else []
    return [str(row.get("path")) for row in rows if "withheld" in (table.key, row.get("state"))]


def records(table: Table) -> list[dict[str, Cell]]:
    return [dict(zip(table.columns, row, strict=True)) for row in table.rows]


def shown(tables: Iterable[Table]) -> list[Table]:
    """Those that say anything, without the columns that hold nothing."""
    return [_without_empty_columns(table) for table in tables if table.rows or table.note]


def _without_empty_columns(table: Table) -> Table:
    used = [index for index in range(len(table.columns)) if any(row[index] not in (None, "") for row in table.rows)]
    if len(used) == len(table.columns):
        return table
    rows = [tuple(row[index] for index in used) for row in table.rows]
    return replace(table, columns=tuple(table.columns[index] for index in used), rows=rows)


def heading(column: str) -> str:
    name = " ".join("PR" if word == "pr" else word for word in column.split("_"))
    return name[:1].upper() + name[1:]


def cell_text(value: Cell) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    text = "" if value is None else str(value)
    return text[:12] if is_commit_id(text) else text


def is_commit_id(value: Cell) -> bool:
    return isinstance(value, str) and bool(_COMMIT_ID.fullmatch(value))


def tone(word: str) -> str:
    """The colour of a status, wherever it stands."""
    return _TONES.get(word, "")
