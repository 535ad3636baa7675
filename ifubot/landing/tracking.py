"""One tracking issue for each fork commit that upstream still needs: filed, assigned and put on the board."""

import re
from collections.abc import Callable, Sequence
from functools import cache
from typing import Literal, NamedTuple

from ifubot.errors import InputError
from ifubot.github.client import GitHub
from ifubot.github.values import Issue
from ifubot.landing.wanted import Wanted
from ifubot.model import Commit
from ifubot.policy import Policy
from ifubot.report.inert import inert
from ifubot.text.safety import printable

_KEY = re.compile(r"\*\*Commit:\*\*[\s\[`]*([0-9a-f]{40,64})", re.IGNORECASE)


class Tracked(NamedTuple):
    commit: Commit
    state: Literal["filed", "exists", "skipped"]
    issue: Issue | None = None
    reason: str = ""


def track(
    github: GitHub, policy: Policy, target: str, wanted: Sequence[Wanted], progress: Callable[[str], None]
) -> list[Tracked]:
    needed = sum(bool(each.branches) for each in wanted)
    if needed and not github.facts.has_issues:
        raise InputError(
            f"The tags are made, but {github.facts.name} has its issues switched off. Switch them on and run this "
            "again, or set `github: {tracking_issues: false}` in the policy."
        )
    existing = (
        {key.lower(): issue for issue in github.issues()[::-1] for key in _KEY.findall(issue.body)} if needed else {}
    )
    can_assign, tracked = cache(github.can_assign), []
    for count, (commit, branches, reason) in enumerate(wanted):
        if needed and count % 50 == 0:
            progress(f"Filing tracking issues: {count} of {len(wanted)} commits done")
        if not branches:
            tracked.append(Tracked(commit, "skipped", reason=reason))
            continue
        issue = existing.get(commit.id)
        login = None if issue and (issue.assignees or not issue.is_open) else github.author_login(commit)
        assignees = [login] if login and can_assign(login) else []
        if not issue:
            title = printable(commit.subject).strip() or commit.id[:12]
            issue = github.create_issue(title, _issue_body(commit, target, branches, github.facts.url), assignees)
        elif assignees:
            github.assign(issue.number, assignees[0])
        if login and not assignees:
            _mention(github, issue, login)
        tracked.append(Tracked(commit, "exists" if commit.id in existing else "filed", issue))
    texts = {t.issue: {"branch": target, "commit_hash": t.commit.id} for t in tracked if t.issue and t.issue.is_open}
    if texts and (board := policy.settings.github.board):
        progress("Updating the board")
        github.put_on_board(board.owner, board.number, texts)
    return tracked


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
