"""ifubot carried"""

from collections import Counter
from typing import Any, get_args

import click

from ifubot.carry.ledger.states import State, ledger
from ifubot.cli.options import fork_option, json_option, location_option, policy_option, upstream_repo_option
from ifubot.cli.output import progress, show_tables
from ifubot.model import Table
from ifubot.selection import Request, select
from ifubot.selection.dates import commit_on, parse_date

_COLUMNS = ("commit", "author", "age_days", "lines", "state", "subject", "upstream_commit", "evidence")


@click.command("carried")
@location_option
@fork_option
@click.option("--upstream", metavar="REV", help="How far to look upstream. Default: the policy's upstream branch.")
@upstream_repo_option
@click.option("--date", metavar="YYYY-MM-DD", help="Count upstream as merged up to the end of this day in UTC.")
@click.option(
    "--state",
    "states",
    multiple=True,
    type=click.Choice(get_args(State), case_sensitive=False),
    help="List only these; repeatable.",
)
@policy_option
@json_option
def command(date: str | None, states: tuple[str, ...], as_json: bool, **options: Any) -> int:
    """List the fork's own commits and what became of each.

    `lines` are those that a commit added or removed and that still differ from upstream.
    """
    day = None if date is None else parse_date(date)
    with select(Request(**options), progress) as selection:
        sides, repo = selection.plan.sides, selection.plan.sides.repo
        carriages = ledger(sides, commit_on(repo, sides.upstream, day) if day else None)
        now = max(tip.committer.time for tip in repo.log("--no-walk", sides.fork, sides.upstream))
    rows = [
        (
            each.commit.id,
            each.commit.author.name,
            max(now - each.commit.author.time, 0) // 86_400,
            each.surviving,
            each.state,
            each.commit.subject,
            each.upstream_id,
            each.evidence,
        )
        for each in carriages
        if not states or each.state in states
    ]
    counts = Counter(each.state for each in carriages)
    note = (
        ", ".join(f"{count} {state}" for state, count in counts.most_common()) or "The fork has no commits of its own"
    )
    table = Table("commits", "The fork's own commits", _COLUMNS, rows, f"{note}.")
    show_tables([table], as_json, fork_commit=sides.fork, upstream_commit=sides.upstream, states=dict(counts))
    return 0
