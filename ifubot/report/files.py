"""Write the report's three files."""

import os
from pathlib import Path

from ifubot.errors import InputError
from ifubot.model import MergeResult
from ifubot.report.cards import cards
from ifubot.report.html import as_html
from ifubot.report.markdown import as_markdown


def write_report(directory: Path, result: MergeResult, json_text: str) -> None:
    """All three are written aside first, so that a reader never meets half a file."""
    conflicts = cards(result)
    views = {
        "report.html": as_html(result, conflicts),
        "report.md": as_markdown(result, None, conflicts),
        "report.json": json_text,
    }
    drafts = {name: directory / f".{name}.{os.getpid()}" for name in views}
    try:
        directory.mkdir(parents=True, exist_ok=True)
        try:
            for name, draft in drafts.items():
                draft.write_bytes(views[name].encode())
            for name, draft in drafts.items():
                draft.replace(directory / name)
        finally:
            for draft in drafts.values():
                draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(
            f"The report cannot be written to {directory} ({error.strerror}). Name a directory that you can write to."
        ) from None
