"""ifubot merge"""

from datetime import UTC, datetime
from pathlib import Path

import click

from ifubot.cli.options import json_option, policy_option, repo_option
from ifubot.cli.output import progress, show_result
from ifubot.conflicts.sides import Sides
from ifubot.git import Repository
from ifubot.merging import Plan
from ifubot.pipeline import integrate
from ifubot.policy import load_policy


@click.command("merge")
@repo_option
@click.option("--fork", default="develop")
@click.option("--upstream", default="upstream")
@click.option("--date")
@policy_option
@click.option("--rocm")
@click.option("--pick", multiple=True)
@click.option("--revert", multiple=True)
@click.option("--report", type=click.Path(path_type=Path))
@click.option("--dry-run", is_flag=True)
@json_option
def command(directory, fork, upstream, date, policy, rocm, pick, revert, report, dry_run, as_json):  # type: ignore
    """Merge upstream into a new IFU branch."""
    with Repository.open(directory) as repo:
        sides = Sides(repo, repo.resolve(fork), repo.resolve(upstream))
        loaded = load_policy(policy, repo, sides.fork)
        branch = f"{fork}_IFU_{(date or f'{datetime.now(UTC):%Y%m%d}').replace('-', '')}"
        picks, reverts = tuple(map(repo.resolve, pick)), tuple(map(repo.resolve, revert))
        result = integrate(
            Plan(sides, loaded, fork, branch, rocm or loaded.settings.rocm.target, picks, reverts), progress
        )
        if not dry_run:
            repo.move_branch(branch, result.head, repo.find(branch))
        show_result(result, as_json, report)
        return int(result.needs_person)
