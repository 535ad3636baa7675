"""How every command prints. The views load on use, so that a command starts its work sooner."""

import os
import shutil
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import click
from msgspec.structs import replace

from ifubot.model import MergeResult, Table
from ifubot.text.safety import for_terminal


def progress(step: str) -> None:
    print(for_terminal(f"{step}…"), file=sys.stderr, flush=True)


def say(message: str) -> None:
    """Print a plain message on standard output."""
    _print([for_terminal(message)])


def show_tables(tables: Sequence[Table], as_json: bool, **extra: Any) -> None:
    """Print a command's answer: as tables, or as one object with a key for each table and for each extra."""
    from ifubot.report import data, terminal
    from ifubot.report.tables import shown

    if as_json:
        click.echo(data.as_json({"schema": data.SCHEMA, **data.tables_as_data(tables), **extra}), nl=False)
    elif blocks := ["\n".join(terminal.table_lines(table, _width())) for table in shown(tables)]:
        _print(["\n\n".join(blocks)])


def show_result(result: MergeResult, as_json: bool, report: Path | None = None, **extra: Any) -> None:
    """Print the summary or the JSON, and write the report's files if a directory is given."""
    from ifubot.report import data, terminal

    given = context.params if (context := click.get_current_context(silent=True)) else {}
    place, options = _flags_to_repeat(given)
    result = replace(result, options=options)
    json_text = data.as_json(data.as_data(result) | extra) if as_json or report else ""
    if report:
        from ifubot.report.files import write_report

        write_report(report, result, json_text)
    if as_json:
        click.echo(json_text, nl=False)
        return
    on_branch = result.on_branch and not given.get("dry_run")  # or the commands that it offers would fail
    _print(terminal.summary_lines(replace(result, options=place | options, on_branch=on_branch), _width()))
    if report:
        say(f"\nReport: {report / 'report.html'}")


def _flags_to_repeat(given: dict[str, Any]) -> tuple[dict[str, str], dict[str, str]]:
    """Of the running command's: the clone, which only this terminal needs, and those that shape the result."""
    clone = given.get("repo", ".")
    place = {"--repo": clone} if clone != "." and Path(clone).is_dir() else {}
    return place, {f"--{name}": given[name] for name in ("base", "policy", "rocm") if given.get(name)}


def _width() -> int | None:
    """None for a pipe or a log, where a row is best kept on one line."""
    return shutil.get_terminal_size().columns if sys.stdout.isatty() else None


def _print(lines: Iterable[str]) -> None:
    encoding = sys.stdout.encoding
    text = "\n".join(lines).encode(encoding, "replace").decode(encoding)
    click.echo(text, color=False if os.environ.get("NO_COLOR") else None)
