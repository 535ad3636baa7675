"""ifubot report"""

from pathlib import Path
from typing import Any

import click

from ifubot.cli.branch_options import branch_options, open_branch
from ifubot.cli.output import show_result


@click.command("report")
@click.argument("rev", required=False)
@click.option(
    "--out", required=True, type=click.Path(file_okay=False, path_type=Path), metavar="DIR", help="Where to write."
)
@branch_options
def command(rev: str | None, out: Path, as_json: bool, **options: Any) -> int:
    """Write report.html, report.md and report.json for REV: an IFU branch, a merge, or the merge that landed one.

    REV defaults to the IFU branch that is checked out, or the only one.
    """
    with open_branch(rev, **options) as session:
        result = session.result()
    show_result(result, as_json, out)
    return int(result.needs_person)
