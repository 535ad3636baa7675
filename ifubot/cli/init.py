"""ifubot init"""

from pathlib import Path

import click

from ifubot.branch.checkout import checkout_root
from ifubot.cli.options import json_option
from ifubot.cli.output import say, show_tables
from ifubot.errors import InputError
from ifubot.git import Repository
from ifubot.github.values import GATE
from ifubot.model import Table
from ifubot.onboarding import install
from ifubot.policy import POLICY_PATH


@click.command("init")
@click.option("--repo", "directory", default=".", type=click.Path(path_type=Path), metavar="DIR", help="A checkout.")
@click.option("--fork", metavar="BRANCH", help="The branch that takes IFUs. Default: the current one.")
@click.option("--upstream-repo", metavar="DIR|URL|OWNER/NAME", help="Default: remote `upstream`, else pytorch/pytorch.")
@click.option("--upstream", metavar="BRANCH", help="Default: upstream's main branch, or the same release branch.")
@click.option("--action", metavar="OWNER/NAME@SHA", help="The commit of ifubot that the workflows run.")
@json_option
def command(
    directory: Path,
    fork: str | None,
    upstream_repo: str | None,
    upstream: str | None,
    action: str | None,
    as_json: bool,
) -> int:
    """Write a policy and the workflows into a fork. Overwrites nothing and commits nothing."""
    reference = install.action_reference(action)
    with Repository.open(directory, history=False) as repo:
        if not (root := checkout_root(repo)):
            raise InputError(f"{directory} has no work tree to write to. Run `ifubot init` in a checkout of the fork.")
        policy = install.starting_policy(repo, fork, upstream_repo, upstream)
    outcomes = install.write_new(root, install.starting_files(policy, reference))
    show_tables([Table("files", "Files", ("path", "status"), list(outcomes.items()))], as_json, action=reference)
    if not as_json:
        pin = f"In {install.WORKFLOWS}, replace {install.PLACEHOLDER} with {reference or 'a commit of ifubot'}."
        steps = [
            f"Check the repositories and branches in {POLICY_PATH}.",
            *([pin] if install.has_placeholder(root) else []),
            "Commit and push the files. Give the workflows a GitHub App or a PAT, as their comments say.",
            f"On GitHub, make {GATE} a required check and allow merge commits.",
            "Run `ifubot doctor`.",
        ]
        say("\n".join(["\nNext:", *(f"  {number}. {step}" for number, step in enumerate(steps, 1))]))
    return 0
