"""ifubot report"""

from pathlib import Path

import click

from ifubot.branch.choosing import choose
from ifubot.branch.gate import assess
from ifubot.branch.state import policy_for, read_state
from ifubot.cli.check import base_option, location_option
from ifubot.cli.options import json_option, policy_option
from ifubot.cli.output import progress, show_result
from ifubot.git.remotes import open_repository


@click.command("report")
@click.argument("rev", required=False)
@location_option
@click.option(
    "--out", required=True, type=click.Path(file_okay=False, path_type=Path), metavar="DIR", help="Where to write."
)
@base_option
@policy_option
@json_option
def command(rev: str | None, location: str, out: Path, base: str | None, policy: str | None, as_json: bool) -> int:
    """Write report.html, report.md and report.json for REV: an IFU branch, a merge, or the merge that landed one.

    REV defaults to the IFU branch that is checked out, or the only one.
    """
    with open_repository(location) as repo:
        chosen = choose(repo, rev, base)
        progress(f"Redoing the merge {chosen.branch.merge.id[:12]}")
        loaded = policy_for(repo, chosen.branch, chosen.base, policy, gate=False)
        result = assess(read_state(repo, chosen.branch, loaded), chosen.url)
        show_result(result, as_json, out)
        return int(result.needs_person)
