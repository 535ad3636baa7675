"""One tracking issue for each fork commit that upstream still needs: filed, assigned and put on the board."""

import re
from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple

from ifubot.errors import InputError
from ifubot.github.client import GitHub
from ifubot.github.values import Issue
from ifubot.landing.facts import Landing
from ifubot.landing.wanted import Wanted
from ifubot.model import Commit
from ifubot.policy import Policy
from ifubot.report.inert import inert
from ifubot.text.safety import printable

_CLOCK_ERROR = 7 * 86_400  # seconds by which a committer's clock may run ahead
_KEY = re.compile(r"\*\*Commit:\*\*[\s\[`]*([0-9a-f]{40,64})", re.IGNORECASE)


class Tracked(NamedTuple):
    commit: Commit
    state: Literal["filed", "exists", "skipped"]
    issue: Issue | None = None
    reason: str = ""


def track(
    github: GitHub, policy: Policy, landing: Landing, wanted: Sequence[Wanted], progress: Callable[[str], None]
) -> list[Tracked]:
    needed, target = [each for each in wanted if each.branches], landing.pull.base
    if needed and not github.facts.has_issues:
        raise InputError(
            f"The tags are made, but {github.facts.name} has its issues switched off. Switch them on and run this "
            "again, or set `github: {tracking_issues: false}` in the policy."
        )
    existing = _issues_by_commit(github, [landing.commit, *(each.commit for each in needed)]) if needed else {}
    tracked = {}
    for count, (commit, branches, _) in enumerate(needed):
        if count % 50 == 0:
            progress(f"Filing tracking issues: {count} of {len(needed)} done")
        text = _issue_body(commit, target, branches, github.facts.url)
        tracked[commit.id] = _file(github, commit, text, existing.get(commit.id))
    issues = {commit: each.issue for commit, each in tracked.items() if each.issue and each.issue.is_open}
    texts = {issue: {"branch": target, "commit_hash": commit} for commit, issue in issues.items()}
    if texts and (board := policy.settings.github.board):
        progress("Updating the board")
        github.put_on_board(board.owner, board.number, texts)
    return [tracked.get(commit.id) or Tracked(commit, "skipped", reason=reason) for commit, _, reason in wanted]


def _issues_by_commit(github: GitHub, commits: Sequence[Commit]) -> dict[str, Issue]:
    """The oldest for each. No issue names a commit before it is made, which spares reading years of them."""
    since = min(time for commit in commits for time in (commit.author.time, commit.committer.time)) - _CLOCK_ERROR
    return {key.lower(): issue for issue in reversed(github.issues(since)) for key in _KEY.findall(issue.body)}


def _file(github: GitHub, commit: Commit, text: str, existing: Issue | None) -> Tracked:
    """File an issue unless it exists, and see that the commit's author knows of it."""
    if existing and (existing.assignees or not existing.is_open):
        return Tracked(commit, "exists", existing)
    login = github.author_login(commit)
    assignees = [login] if login and github.can_assign(login) else []
    issue = existing or github.create_issue(printable(commit.subject).strip() or commit.id[:12], text, assignees)
    if existing and assignees:
        github.assign(issue.number, assignees[0])
    if login and not assignees:
        _mention(github, issue, login)
    return Tracked(commit, "exists" if existing else "filed", issue)


def _issue_body(commit: Commit, target: str, branches: Sequence[str], web_url: str) -> str:
    lines = [
        f"**Commit:** {commit.id}",
        f"**Author:** {inert(f'{commit.author.name} ({commit.author.email})'[:500])}",
        f"**Branch:** {inert(target)}",
        f"**Link:** {web_url}/commit/{commit.id}",
        "",
        *(f"- [ ] Needs to be in upstream/{inert(branch)}" for branch in branches),
    ]
    return "\n".join(lines)


def _mention(github: GitHub, issue: Issue, login: str) -> None:
    """For an author who cannot be assigned, unless some comment has told them already."""
    mention = re.compile(rf"@{re.escape(login)}(?![\w-])", re.IGNORECASE)
    if not (issue.comment_count and any(mention.search(comment.body) for comment in github.comments(issue.number))):
        github.comment(
            issue.number, f"@{login}, this tracks a commit of yours. GitHub does not let it be assigned to you."
        )
