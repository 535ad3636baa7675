"""Whether the token and the repository's settings on GitHub let an IFU go through."""

from collections.abc import Iterator

from ifubot.git.credentials import github_token
from ifubot.github.values import GATE
from ifubot.onboarding.verdict import Verdict, expect, guarded
from ifubot.policy import Policy


def examine(name: str | None, branch: str | None, policy: Policy) -> Iterator[Verdict]:
    if name:
        yield from guarded("token", _examine(name, branch, policy))
    else:
        lacking = "" if github_token() else " It also needs a token: set GITHUB_TOKEN or GH_TOKEN."
        yield Verdict("token", "note", f"--publish needs a fork on GitHub: set `fork.repo` in the policy.{lacking}")


def _examine(name: str, branch: str | None, policy: Policy) -> Iterator[Verdict]:
    from ifubot.github.client import GitHub

    github = GitHub(name)
    facts = github.facts
    yield expect(
        "token",
        facts.can_push,
        f"It can push to {facts.name}.",
        f"It cannot push to {facts.name}. Give it write access to contents, pull requests and issues.",
        f"It can read {facts.name}. GitHub does not tell whether an App's token can push.",
    )
    remedy = "Give it the `workflow` scope, or an App the Workflows permission."
    if facts.can_push_workflows:
        yield Verdict("token", "ok", "It can push workflow files.")
    elif facts.can_push_workflows is None:
        yield Verdict("token", "note", f"GitHub does not tell whether it can push workflow files. {remedy}")
    else:
        yield Verdict("token", "fix", f"It cannot push workflow files, which upstream's commits change. {remedy}")
    if facts.archived:
        yield Verdict("settings", "fix", f"{facts.name} is archived. Unarchive it.")
    if policy.settings.github.tracking_issues and not facts.has_issues:
        yield Verdict("settings", "fix", "Issues are off. Turn them on, or set `github.tracking_issues: false`.")
    yield expect(
        "settings",
        facts.allows_merge_commits,
        "Merge commits are allowed.",
        "Merge commits are off, and a squashed IFU loses upstream's history. Allow them under Settings, General.",
        "This token cannot see whether merge commits are allowed. They must be.",
    )

    def rules(target: str) -> Iterator[Verdict]:
        found = github.branch_rules(target)
        remedy = f"{GATE} is not a required check on {target}, so markers can land. Require it in the branch's rules."
        yield expect("settings", GATE in found.required_checks, f"{GATE} is a required check on {target}.", remedy)
        if not found.allows_merge_commits:
            remedy = "Turn off linear history and allow the merge method."
            yield Verdict("settings", "fix", f"The rules of {target} forbid merge commits. {remedy}")

    yield from guarded("settings", rules(branch or facts.default_branch))
