"""ifubot action"""

import click

from ifubot.actions import check, comment, landed, merge
from ifubot.actions.job import Job, Outcome, given, variable
from ifubot.actions.runner import hand_over
from ifubot.cli.output import progress
from ifubot.errors import IfubotError, InputError

_COMMANDS = {"merge": merge.run, "check": check.run, "comment": comment.run, "landed": landed.run}


@click.command("action")
def command() -> int:
    """Run as the step of the GitHub Action, with its inputs in the environment.

    Exits 0 when work is left for a person: the status ifubot/check is what blocks.
    """
    variable("GITHUB_OUTPUT")
    try:
        if not (run := _COMMANDS.get((given("command") or "").lower())):
            raise InputError(f"The `command` input must be one of: {', '.join(_COMMANDS)}.")
        outcomes = run(Job(progress))
    except IfubotError as error:
        outcomes = [Outcome("failed", str(error), exit_status=error.exit_status)]
    for line in hand_over(outcomes):
        click.echo(f"{line}\n".encode(), nl=False)
    return max(outcome.exit_status for outcome in outcomes)
