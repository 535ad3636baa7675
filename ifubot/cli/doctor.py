"""ifubot doctor"""

from pathlib import Path

import click

from ifubot.cli.options import json_option, policy_option, repo_option
from ifubot.cli.output import say, show_tables
from ifubot.git.remotes import open_repository
from ifubot.model import Table
from ifubot.onboarding.doctor import examine
from ifubot.onboarding.verdict import Verdict
from ifubot.report.outline import plural


@click.command("doctor")
@repo_option
@click.option("--fork", metavar="BRANCH", help="Examine this branch as committed. Default: the checkout.")
@policy_option
@json_option
def command(directory: Path, fork: str | None, policy: str | None, as_json: bool) -> int:
    """Check git, the policy, patches, workflows, remotes, the token and GitHub's settings.

    Exits 1 if there is something to fix.
    """
    with open_repository(directory) as repo:
        verdicts = list(examine(repo, fork, policy))
    problems = sum(verdict.status == "fix" for verdict in verdicts)
    show_tables([Table("checks", "Set-up", Verdict._fields, verdicts)], as_json)
    if not as_json:
        say(f"\n{plural(problems, 'thing')} to fix." if problems else "\nNothing to fix.")
    return int(bool(problems))
