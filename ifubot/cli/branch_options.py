"""How `check`, `report` and `resolve` are told of a branch, and how they open it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import click

from ifubot import pipeline
from ifubot.branch.choosing import choose
from ifubot.branch.focus import focused_state
from ifubot.branch.session import Session
from ifubot.branch.state import compare, plan_of
from ifubot.cli.options import json_option, policy_option
from ifubot.cli.output import progress
from ifubot.errors import InputError
from ifubot.formats.versions import rocm_version
from ifubot.git.remotes import open_repository
from ifubot.policy import POLICY_PATH, load_policy
from ifubot.policy.loading import shipped_policies

_OPTIONS = (
    click.option("--repo", default=".", metavar="DIR|URL|OWNER/NAME", help="The fork: a clone, or where to get one."),
    click.option(
        "--base", metavar="REV", help="The target branch, which supplies the policy. Default: where the IFU left it."
    ),
    policy_option,
    click.option("--rocm", metavar="VERSION", help="The ROCm version that selects patches, if `merge` was given one."),
    json_option,
)


def branch_options(function: Callable[..., int]) -> Callable[..., int]:
    for option in reversed(_OPTIONS):
        function = option(function)
    return function


@contextmanager
def open_branch(
    revision: str | None,
    repo: str,
    base: str | None,
    policy: str | None,
    rocm: str | None,
    gate: bool = False,
    focus: str | None = None,
) -> Iterator[Session]:
    """Outside the gate, the merge's own word may pick the ROCm version, and a shipped policy if the base has none.

    `focus` is the one file that the command will settle and show.
    """
    if "" in (revision, repo, base):
        raise InputError("A repository or revision is empty, perhaps from an unset variable. Give it or leave it out.")
    rocm = None if rocm is None else rocm_version(rocm)
    with open_repository(repo) as repository:
        chosen = choose(repository, revision, base)
        branch, source = chosen.branch, chosen.policy_commit
        used = next(iter(branch.recorded("Policy")), None)
        if not (gate or policy or repository.entries(source, [POLICY_PATH])) and used in shipped_policies():
            policy = used
        loaded = load_policy(policy, repository, source)
        rocm = rocm or (None if gate else branch.rocm) or loaded.settings.rocm.target
        progress(f"Redoing the merge of upstream {branch.upstream[:12]} into the fork's {branch.fork[:12]}")
        for flag, made_with, now in (("--policy", used, loaded.name), ("--rocm", branch.rocm, rocm)):
            if made_with not in (None, now):
                progress(f"The merge says that it had {flag} {made_with}. Give that too, or the results may differ")
        if not (base or policy) and any(c.path.startswith(".ifubot/") for c in repository.changes(source, branch.fork)):
            progress(f"Ignoring changes to .ifubot that {branch.target} lacks. If it has them by now, run `git fetch`")
        plan = plan_of(repository, branch, loaded, rocm)
        focused = focused_state(plan, branch, focus) if focus else None
        yield Session(chosen, focused or compare(pipeline.merge(plan), branch))
