"""What must hold before the first write."""

from contextlib import suppress
from urllib.parse import urlsplit

from ifubot.errors import InputError
from ifubot.git import Repository
from ifubot.git.credentials import WORKFLOW_REMEDY
from ifubot.git.locations import github_name, public_url, remote_url, server_url
from ifubot.github import settings
from ifubot.github.values import RepositoryFacts
from ifubot.policy import Policy
from ifubot.selection import Selection


def repository_name(url: str, policy: Policy) -> str:
    """The fork's OWNER/NAME: by its URL, else by the policy, as where git goes through a mirror or an SSH alias."""
    address = urlsplit(public_url(url))
    on_api_host = address.hostname and address.hostname == urlsplit(settings.api_url()).hostname
    by_path = _name("/".join(address.path.rstrip("/").split("/")[-2:])) if on_api_host else None
    if name := github_name(url) or by_path or _name(policy.settings.fork.repo):
        return name
    raise InputError(
        f"{public_url(url)} is not on {server_url()}. Set `fork.repo` in the policy to OWNER/NAME, "
        "and for GitHub Enterprise set GITHUB_SERVER_URL and GITHUB_API_URL."
    )


def _name(location: str | None) -> str | None:
    with suppress(InputError):
        return github_name(remote_url(location)) if location else None
    return None


def check_writable(facts: RepositoryFacts) -> None:
    if facts.archived:
        raise InputError(f"{facts.name} is archived. Unarchive it, or name the fork that is in use.")
    if facts.can_push is False:
        raise InputError(f"The token cannot push to {facts.name}. Use one with write access.")


def check_target(facts: RepositoryFacts, selection: Selection) -> None:
    """A fork may merge from a copy of upstream's branch that it holds itself, if its policy names the true upstream."""
    plan = selection.plan
    declared, source = _name(plan.policy.settings.upstream.repo), github_name(selection.upstream_url)
    upstreams = (declared or source, source if selection.upstream_branch == plan.target else None)
    forks = {name.lower() for name in (facts.name, github_name(selection.fork_url)) if name}
    if any(name.lower() in forks for name in upstreams if name):
        raise InputError(
            f"{facts.name} is upstream, so no IFU is opened there. "
            "Point --repo or `fork.repo` at the fork, and `upstream.repo` at the project that it forks."
        )
    check_writable(facts)


def check_workflows(facts: RepositoryFacts, repo: Repository, fork: str, head: str) -> None:
    if facts.can_push_workflows is False:
        for change in repo.changes(fork, head):
            if change.path.startswith(".github/workflows/"):
                raise InputError(f"This IFU changes {change.path}, which the token may not push. {WORKFLOW_REMEDY}")
