"""Push an IFU branch, and open or update its pull request. After any failure, a second run finishes the job."""

from collections.abc import Callable, Sequence
from typing import Any, Literal, NamedTuple

from msgspec.structs import replace

from ifubot.branch.history import read_branch
from ifubot.conflicts.sides import Sides
from ifubot.errors import NeedsPersonError
from ifubot.git.remotes import fetch
from ifubot.github.client import GitHub
from ifubot.github.values import PullRequest
from ifubot.model import MergeResult
from ifubot.plan import Plan
from ifubot.publishing import pull_request
from ifubot.publishing.preflight import check_target, repository_name
from ifubot.publishing.pushing import holds_work_of, merge_and_push
from ifubot.publishing.reviewers import ask_reviewers
from ifubot.selection import Selection


class Published(NamedTuple):
    action: Literal["opened", "updated", "paused", "up-to-date"]
    message: str
    pull: PullRequest | None
    result: MergeResult | None = None  # None where nothing was merged

    @property
    def json_keys(self) -> dict[str, Any]:
        pull = self.pull
        described = pull and {"number": pull.number, "url": pull.url, "draft": pull.draft, "branch": pull.branch}
        return {"published": self.action, "pull_request": described}


def publish(selection: Selection, supersede: bool, progress: Callable[[str], None] = lambda step: None) -> Published:
    plan, url = selection.plan, str(selection.fork_url)
    github = GitHub(repository_name(url, plan.policy), progress)
    progress("Looking for an open IFU")
    check_target(github.facts, selection)
    opened = [pull for pull in github.open_pulls(plan.target) if pull_request.is_ifu(pull)]
    pause = plan.policy.settings.github.pause_label
    if paused := next((pull for pull in opened if pull_request.has_label(pull, pause)), None):
        return Published("paused", f"{paused.url} has the label '{pause}', so nothing was changed.", paused)
    pull = next((pull for pull in opened if pull.branch == plan.branch), None)
    if opened and not pull and not supersede:
        pull = opened[-1]
        plan = _plan_of_open(selection, pull)
    elif selection.nothing_new:
        message = f"Nothing to merge: {plan.target} has upstream {plan.sides.upstream[:12]}."
        return Published("up-to-date", message, pull)
    if not pull and (landed := [earlier for earlier in github.pulls_from(plan.branch) if earlier.landing]):
        message = f"{plan.branch} has landed already ({landed[0].url}), and its tags need a name of their own."
        if selection.explicit:
            raise NeedsPersonError(f"{message} Give another --date.")
        return Published("up-to-date", f"{message} The next IFU can be opened tomorrow.", landed[0])

    replaced = [other for other in opened if other is not pull] if supersede else []
    inherited = replaced[-1].head if replaced else None
    result = replace(merge_and_push(plan, url, github.facts, inherited, progress), links=selection.links)
    progress("Updating the pull request" if pull else "Opening the pull request")
    action: Literal["opened", "updated"] = "updated" if pull else "opened"
    # Read afresh: people may have edited it during the merge.
    pull = github.pull(pull.number) if pull else pull_request.open_pull(github, result, selection.upstream_branch)
    pull = pull_request.refresh(github, pull, result, plan.policy)
    notes = [*ask_reviewers(github, pull, result, plan.policy), *_close(github, plan, url, result, pull, replaced)]
    message = f"{action.capitalize()} {pull.url}{' as a draft' * pull.draft}."
    return Published(action, "\n".join([message, *notes]), pull, result)


def _plan_of_open(selection: Selection, pull: PullRequest) -> Plan:
    """An IFU under review keeps its name and its upstream commit; only the base moves."""
    plan, repo = selection.plan, selection.plan.sides.repo
    if selection.explicit:
        raise NeedsPersonError(
            f"{pull.branch} is still open ({pull.url}). Land or close it first, or give --supersede to open "
            f"{plan.branch} in its place, with people's changes carried over."
        )
    [head] = fetch(repo, str(selection.fork_url), [pull.head])
    upstream = read_branch(repo, head, plan.sides.fork, pull.branch).upstream
    if repo.is_ancestor(upstream, plan.sides.fork):
        raise NeedsPersonError(
            f"{plan.target} already has the upstream commit of {pull.url}. Close that, or give --supersede."
        )
    return replace(plan, sides=Sides(repo, plan.sides.fork, upstream), branch=pull.branch)


def _close(
    github: GitHub, plan: Plan, url: str, result: MergeResult, successor: PullRequest, replaced: Sequence[PullRequest]
) -> list[str]:
    notes = []
    for number in (pull.number for pull in replaced):
        pull = github.pull(number)
        if holds_work_of(plan, url, result.head, pull.head):
            text = (
                f"Superseded by #{successor.number}, which holds the changes made here. This branch is left as it is."
            )
            pull_request.comment_once(github, number, f"superseded {successor.number}", text)
            github.close_pull(number)
            notes.append(f"Closed {pull.url}, which it supersedes.")
        else:
            notes.append(f"Left {pull.url} open: it has commits that were not carried over. Move them, then close it.")
    return notes
