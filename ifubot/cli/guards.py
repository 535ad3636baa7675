"""ifubot guards"""

from pathlib import Path

import click

from ifubot.audits.guard_survey import survey
from ifubot.cli.options import json_option, policy_option, repo_option
from ifubot.cli.output import show_tables
from ifubot.errors import InputError
from ifubot.formats.guards import Floors
from ifubot.formats.versions import rocm_version
from ifubot.git.remotes import open_repository
from ifubot.policy import load_policy


def _version(context: click.Context, option: click.Parameter, value: str | None) -> str | None:
    return None if value is None else rocm_version(value, option.opts[0])


@click.command("guards")
@repo_option
@click.option("--rev", default="HEAD", show_default=True, metavar="REV", help="The commit to search.")
@click.option("--floor", callback=_version, metavar="VERSION", help="The oldest ROCm supported. Default: the policy's.")
@click.option(
    "--hip-floor", callback=_version, metavar="VERSION", help="The oldest HIP. Without one, HIP tests are live."
)
@policy_option
@json_option
def command(
    directory: Path, rev: str, floor: str | None, hip_floor: str | None, policy: str | None, as_json: bool
) -> int:
    """Find ROCm version tests, and say which the floor has made dead and what they reduce to."""
    with open_repository(directory, history=False) as repo:
        commit = repo.resolve(rev)
        if not floor or policy:
            rocm = load_policy(policy, repo, commit).settings.rocm
            floor, hip_floor = floor or rocm.floor, hip_floor or rocm.hip_floor
        if not (floor or hip_floor):
            raise InputError(
                "There is no floor to judge by. Give --floor, such as 6.4, or set `rocm.floor` in the policy."
            )
        tables = survey(repo, commit, Floors.read(floor, hip_floor))
    show_tables(tables, as_json, commit=commit, floor=floor, hip_floor=hip_floor)
    return 0
