"""One repository on GitHub. Takes and gives values."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from datetime import UTC, datetime
from functools import cached_property
from typing import Any, Literal
from urllib.parse import quote

from github.GithubObject import NotSet
from github.Issue import Issue as ApiIssue
from github.PullRequest import PullRequest as ApiPullRequest
from github.Repository import Repository as ApiRepository

from ifubot.errors import InputError
from ifubot.github.board import put_on_board
from ifubot.github.connection import Connection
from ifubot.github.values import MAX_TITLE, BranchRules, Comment, Issue, PullRequest, RefusedError, RepositoryFacts
from ifubot.model import Commit

_NOREPLY = re.compile(r"\d+\+([A-Za-z\d-]+)@users\.noreply\.github\.com", re.IGNORECASE)
_DRAFT_MUTATIONS = {True: "convertPullRequestToDraft", False: "markPullRequestReadyForReview"}


class GitHub:
    def __init__(self, name: str, progress: Callable[[str], None] = lambda step: None) -> None:
        """Sends nothing yet, but refuses a missing token. `name` is OWNER/NAME."""
        if not re.fullmatch(r"[\w-]+/(?!\.+$)[\w.-]+", name, re.ASCII):
            raise InputError(f"'{name}' is not a GitHub repository. Give it as OWNER/NAME.")
        self._name = name
        self._connection = Connection(progress)
        self._send = self._connection.send
        self._requester = self._connection.api.requester
        self._logins: dict[str, str | None] = {}
        self._assignable: dict[str, bool] = {}

    @cached_property
    def _repo(self) -> ApiRepository:
        """Read first, since only a read follows a repository that was renamed."""
        return self._send("read", f"read {self._name}", lambda: self._connection.api.get_repo(self._name).complete())

    @cached_property
    def facts(self) -> RepositoryFacts:
        data, scopes = self._repo.raw_data, self._repo.raw_headers.get("x-oauth-scopes")
        rights = data.get("permissions") or {}
        return RepositoryFacts(
            name=data["full_name"],
            url=data["html_url"],
            default_branch=data["default_branch"],
            archived=data.get("archived", False),
            has_issues=data.get("has_issues", True),
            can_push=rights.get("push") if rights.get("pull") else None,  # an App is shown no rights at all
            can_push_workflows=None if scopes is None else "workflow" in re.split(r"[,\s]+", str(scopes)),
            allows_merge_commits=data.get("allow_merge_commit"),
        )

    def branch_rules(self, branch: str) -> BranchRules:
        """What branch protection and rulesets demand together."""
        purpose, name = f"read the rules of {branch}", quote(branch, safe="")
        protection = self._get(purpose, f"branches/{name}").get("protection", {})
        checks = set(protection.get("required_status_checks", {}).get("contexts", ()))
        merges = not protection.get("required_linear_history", {}).get("enabled")
        for rule in self._get(purpose, f"rules/branches/{name}?per_page=100"):
            settings = rule.get("parameters", {})
            checks.update(check["context"] for check in settings.get("required_status_checks", ()))
            merges &= rule["type"] != "required_linear_history"
            merges &= "merge" in settings.get("allowed_merge_methods", ["merge"])
        return BranchRules(frozenset(checks), merges)

    def permission(self, login: str) -> str:
        """admin, write, read or none."""
        purpose = f"read the permission of {login}"
        return self._send("read", purpose, lambda: self._repo.get_collaborator_permission(login))

    def author_login(self, commit: Commit) -> str | None:
        """Asks once for each e-mail address."""
        email = commit.author.email.lower()
        if email not in self._logins:
            private = _NOREPLY.fullmatch(commit.author.email)
            self._logins[email] = private[1] if private else self._look_up_author(commit.id)
        return self._logins[email]

    def _look_up_author(self, commit: str) -> str | None:
        try:
            found = self._send("read", f"look up {commit[:12]}", lambda: self._repo.get_commit(commit).raw_data)
        except RefusedError:
            return None
        author = found["author"] or {}
        return author.get("login") if author.get("type") == "User" else None

    def set_status(
        self,
        commit: str,
        state: Literal["success", "failure", "pending", "error"],
        context: str,
        description: str,
        url: str | None = None,
    ) -> None:
        status = {"state": state, "context": context, "description": description[:140], "target_url": url}
        self._write(f"set the status {context}", "POST", f"statuses/{commit}", status)

    def pull(self, number: int) -> PullRequest:
        return self._send(
            "read", f"read pull request {number}", lambda: self._as_pull(self._repo.get_pull(number).complete())
        )

    def open_pulls(self, base: str | None = None) -> list[PullRequest]:
        """Oldest first."""
        listed = self._repo.get_pulls("open", "created", "asc", base or NotSet)
        return self._send("read", "list pull requests", lambda: [self._as_pull(pull) for pull in listed])

    def pulls_from(self, branch: str) -> list[PullRequest]:
        """Open and closed ones from a branch of this repository, oldest first."""
        listed = self._repo.get_pulls("all", "created", "asc", head=f"{self.facts.name.partition('/')[0]}:{branch}")
        found = self._send("read", "list pull requests", lambda: [self._as_pull(pull) for pull in listed])
        return [pull for pull in found if pull.own and pull.branch == branch]

    def create_pull(self, base: str, branch: str, title: str, body: str, draft: bool) -> PullRequest:
        def create() -> PullRequest:
            return self._as_pull(self._repo.create_pull(base, branch, title=title, body=body, draft=draft))

        try:
            return self._send("create", "open the pull request", create)
        except RefusedError as error:
            if not (draft and "draft pull requests are not supported" in str(error).lower()):
                raise
        return self.create_pull(base, branch, title, body, draft=False)

    def set_body(self, number: int, body: str) -> None:
        self._send("write", f"edit pull request {number}", lambda: self._repo.get_pull(number).edit(body=body))

    def close_pull(self, number: int) -> None:
        self._send("write", f"close pull request {number}", lambda: self._repo.get_pull(number).edit(state="closed"))

    def set_draft(self, pull: PullRequest, draft: bool) -> None:
        query = (
            f"mutation($id: ID!) {{ {_DRAFT_MUTATIONS[draft]}(input: {{pullRequestId: $id}}) {{ clientMutationId }} }}"
        )
        purpose = f"mark pull request {pull.number} as {'a draft' if draft else 'ready'}"
        self._send("write", purpose, lambda: self._requester.graphql_query(query, {"id": pull.node_id}))

    def request_review(self, number: int, people: Sequence[str] = (), teams: Sequence[str] = ()) -> None:
        """One who cannot be asked makes GitHub refuse them all."""
        pull, purpose = self._repo.get_pull(number), f"ask {', '.join([*people, *teams])} for a review"
        self._send("write", purpose, lambda: pull.create_review_request(list(people), list(teams)))

    def add_labels(self, number: int, labels: Collection[str]) -> None:
        self._write("add labels", "POST", f"issues/{number}/labels", {"labels": list(labels)})

    def remove_label(self, number: int, label: str) -> None:
        try:
            self._write(f"remove the label {label}", "DELETE", f"issues/{number}/labels/{quote(label, safe='')}")
        except RefusedError as error:
            if error.status != 404:  # gone already
                raise

    def comments(self, number: int) -> list[Comment]:
        listed = self._repo.get_issue(number).get_comments()
        return self._send(
            "read", "list comments", lambda: [Comment(c.id, c.user.login if c.user else "", c.body) for c in listed]
        )

    def comment(self, number: int, body: str) -> None:
        self._send("create", f"comment on number {number}", lambda: self._repo.get_issue(number).create_comment(body))

    def react(self, comment: int, reaction: Literal["+1", "-1", "confused", "eyes", "rocket"]) -> None:
        self._write("react to the comment", "POST", f"issues/comments/{comment}/reactions", {"content": reaction})

    def issues(self, since: int = 0) -> list[Issue]:
        """Those changed after a time, open or closed, oldest first. Listed, since the search index lags."""
        start = datetime.fromtimestamp(max(since, 0), UTC)
        listed = self._repo.get_issues(state="all", sort="created", direction="asc", since=start)
        return self._send(
            "read", "list issues", lambda: [_as_issue(i) for i in listed if i.html_url.split("/")[-2] != "pull"]
        )

    def create_issue(self, title: str, body: str, assignees: Sequence[str] = ()) -> Issue:
        title = title if len(title) <= MAX_TITLE else f"{title[: MAX_TITLE - 1]}…"
        return self._send(
            "create",
            "file an issue",
            lambda: _as_issue(self._repo.create_issue(title, body, assignees=list(assignees))),
        )

    def can_assign(self, login: str) -> bool:
        """Asks once for each person."""
        if login not in self._assignable:
            try:  # PyGithub's has_in_assignees takes any failure for a no
                self._get(f"look up {login}", f"assignees/{quote(login, safe='')}")
                self._assignable[login] = True
            except RefusedError:
                self._assignable[login] = False
        return self._assignable[login]

    def assign(self, number: int, login: str) -> None:
        self._send("write", f"assign issue {number}", lambda: self._repo.get_issue(number).add_to_assignees(login))

    def put_on_board(self, owner: str, number: int, texts: Mapping[Issue, Mapping[str, str]]) -> None:
        put_on_board(self._connection, owner, number, texts)

    def _get(self, purpose: str, path: str) -> Any:
        url = f"{self._repo.url}/{path}"
        return self._send("read", purpose, lambda: self._requester.requestJsonAndCheck("GET", url))[1]

    def _write(self, purpose: str, verb: str, path: str, body: object = None) -> None:
        url = f"{self._repo.url}/{path}"
        self._send("write", purpose, lambda: self._requester.requestJsonAndCheck(verb, url, input=body))

    def _as_pull(self, pull: ApiPullRequest) -> PullRequest:
        return PullRequest(
            number=pull.number,
            node_id=pull.node_id,
            url=pull.html_url,
            title=pull.title,
            body=pull.body or "",
            is_open=pull.state == "open",
            draft=pull.draft,
            labels=tuple(label.name for label in pull.labels),
            author=pull.user.login if pull.user else "",
            base=pull.base.ref,
            branch=pull.head.ref,
            head=pull.head.sha,
            own=pull.head.repo is not None and pull.head.repo.full_name == self.facts.name,
            landing=pull.merge_commit_sha if pull.merged_at else None,  # before that, it is a trial merge
        )


def _as_issue(issue: ApiIssue) -> Issue:
    assignees = tuple(user.login for user in issue.assignees or ())
    is_open = issue.state == "open"
    return Issue(issue.number, issue.node_id, issue.html_url, issue.body or "", is_open, assignees, issue.comments)
