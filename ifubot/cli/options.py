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
_LOCATION = "DIR|URL|OWNER/NAME"
location_option = click.option(
    "--repo", default=".", metavar=_LOCATION, help="The fork: a clone (default: this one), or its address."
)
fork_option = click.option(
    "--fork", metavar="REV", help="The fork's branch. Default: the policy's, else the current one."
)
upstream_repo_option = click.option(
    "--upstream-repo", metavar=_LOCATION, help="Where to fetch upstream. Default: the policy's."
)
