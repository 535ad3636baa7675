"""ifubot landed"""

import click

from ifubot.cli.options import json_option, location_option, policy_option, upstream_repo_option
from ifubot.cli.output import progress, say, show_tables
from ifubot.github.settings import token
from ifubot.landing import Landed, finish_landing
from ifubot.model import Table


@click.command("landed")
@click.option("--pr", "number", type=click.IntRange(min=1), required=True, metavar="N", help="The merged pull request.")
@location_option
@upstream_repo_option
@policy_option
@json_option
def command(number: int, repo: str, upstream_repo: str | None, policy: str | None, as_json: bool) -> int:
    """Tag a landed IFU and file its tracking issues.

    Safe to run again. Exits 1 if the IFU was squashed or rebased, or if one of its tags points elsewhere.
    """
    token()
    landed = finish_landing(repo, number, policy, upstream_repo, progress)
    landing, repair, message = landed.landing, landed.repair, _message(landed)
    show_tables(
        _tables(landed),
        as_json,
        branch=landing.pull.branch,
        method=landing.method,
        fork_commit=landing.before,
        upstream_commit=landing.upstream,
        landing_commit=landing.commit.id,
        repair=repair and {"number": repair.number, "url": repair.url},
        message=message,
    )
    if not as_json:
        say(f"\n{message}")
    return int(bool(landed.problems))


def _tables(landed: Landed) -> list[Table]:
    issues = [(t.commit.id, t.state, t.issue.number, t.commit.subject) for t in landed.commits if t.issue]
    skipped = [(t.commit.id, t.reason, t.commit.subject) for t in landed.commits if not t.issue]
    return [
        Table("tags", "Tags", ("name", "commit", "state"), [(t.name, t.commit, t.state) for t in landed.tags]),
        Table("issues", "Tracking issues", ("commit", "state", "number", "subject"), issues),
        Table("skipped", "Commits that need no issue", ("commit", "reason", "subject"), skipped),
    ]


def _message(landed: Landed) -> str:
    landing = landed.landing
    filed = sum(tracked.state == "filed" for tracked in landed.commits)
    summary = f"{landing.pull.branch} was {landing.method}. Tracking issues filed now: {filed}."
    return "\n".join([summary, *landed.problems])
