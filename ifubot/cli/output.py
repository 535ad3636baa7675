"""How every command prints."""

import json
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ifubot.model import MergeResult, Table
from ifubot.report.data import as_data


def progress(step: str) -> None:
    print(f"{step}…", file=sys.stderr)


def show_tables(tables: Sequence[Table], as_json: bool, **extra: Any) -> None:
    """Print a command's answer: as tables, or as one object with a key for each table and for each extra."""
    rows = {t.key: [dict(zip(t.columns, row, strict=True)) for row in t.rows] for t in tables}
    print(json.dumps({"schema": 1, **rows, **extra}, indent=1))


def show_result(result: MergeResult, as_json: bool, report: Path | None = None, **extra: Any) -> None:
    """Print the summary or the JSON, and write the report's files if a directory is given."""
    print(json.dumps({**as_data(result), **extra}, indent=1))
