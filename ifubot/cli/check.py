"""ifubot check"""

from typing import Any

import click

from ifubot.cli.branch_options import branch_options, open_branch
from ifubot.cli.output import show_result


@click.command("check")
@click.argument("branch", required=False)
@branch_options
def command(branch: str | None, as_json: bool, **options: Any) -> int:
    """Fail while BRANCH has a new marker, an undecided conflict, a failed or missing patch, or a blocking finding.

    BRANCH defaults to the IFU branch that is checked out, or the only one.
    """
    with open_branch(branch, gate=True, **options) as session:
        result = session.result()
    show_result(result, as_json)
    return int(result.needs_person)
