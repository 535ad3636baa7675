"""Options that several commands share."""

from pathlib import Path

import click

repo_option = click.option(
    "--repo",
    "directory",
    default=".",
    type=click.Path(path_type=Path),
    metavar="DIR",
    help="A clone of the fork; it may be bare.",
)
policy_option = click.option(
    "--policy", metavar="NAME|FILE", help="Default: .ifubot/policy.yaml as committed on the fork, else `default`."
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
