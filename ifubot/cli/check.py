"""ifubot check"""

import click

from ifubot.branch.choosing import choose
from ifubot.branch.gate import assess
from ifubot.branch.state import policy_for, read_state
from ifubot.cli.options import json_option, policy_option
from ifubot.cli.output import progress, show_result
from ifubot.git.remotes import open_repository

location_option = click.option(
    "--repo", "location", default=".", metavar="DIR|URL|OWNER/NAME", help="The fork: a clone, or where to get one."
)
base_option = click.option(
    "--base", metavar="REV", help="The target branch, which supplies the policy. Default: the merge's fork parent."
)


@click.command("check")
@click.argument("branch", required=False)
@location_option
@base_option
@policy_option
@json_option
def command(branch: str | None, location: str, base: str | None, policy: str | None, as_json: bool) -> int:
    """Fail while BRANCH has a new marker, an undecided conflict, a failed or missing patch, or a blocking finding.

    BRANCH defaults to the IFU branch that is checked out, or the only one.
    """
    with open_repository(location) as repo:
        chosen = choose(repo, branch, base)
        loaded = policy_for(repo, chosen.branch, chosen.base, policy)
        used = next(iter(chosen.branch.recorded("Policy")), loaded.name)
        other = f" (the merge says that it used {used}; --policy chooses)" if used != loaded.name else ""
        progress(f"Checking {chosen.branch.name} by the policy {loaded.name}{other}")
        result = assess(read_state(repo, chosen.branch, loaded), chosen.url)
        show_result(result, as_json)
        return int(result.needs_person)
