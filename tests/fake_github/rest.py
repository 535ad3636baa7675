"""The REST operations under /repos/{owner}/{repo}. Each returns a status and a body."""

import re

from tests.fake_github.state import FORK, WHEN, Pull

ROUTES = {}
MISSING = 404, {"message": "Not Found"}


def route(method, path):
    pattern = re.sub(r"\{\w+\}", "([^/]+)", re.sub(r"\{\w+_(number|id)\}", r"(\\d+)", path))
    return lambda handler: ROUTES.setdefault(f"{method} {path}", (re.compile(f"{method} {pattern}"), handler))[1]


def invalid(message):
    return 422, {"message": "Validation Failed", "errors": [{"code": "custom", "message": message}]}


def too_long(body):
    return len(body.get("body") or "") > 65_536 or len(body.get("title", "")) > 256


def user_view(login):
    return {"login": login, "type": "Bot" if login.endswith("[bot]") else "User"}


def repository_view(hub, name):
    addresses = {"url": f"{hub.api_url}/repos/{name}", "html_url": f"{hub.url}/{name}"}
    return {"full_name": name, "name": name.partition("/")[2], "default_branch": "develop", **addresses}


def issue_view(hub, issue, path="issues"):
    return {
        "number": issue.number,
        "node_id": f"N_{issue.number}",
        "url": f"{hub.api_url}/repos/{FORK}/{path}/{issue.number}",
        "html_url": f"{hub.url}/{FORK}/{'pull' if isinstance(issue, Pull) else 'issues'}/{issue.number}",
        "title": issue.title,
        "body": issue.body,
        "state": issue.state,
        "user": user_view(issue.author),
        "labels": [{"name": label} for label in issue.labels],
        "assignees": [user_view(login) for login in issue.assignees],
        **({"comments": len(issue.comments)} if path == "issues" else {}),
    }


def pull_view(hub, pull):
    return issue_view(hub, pull, "pulls") | {
        "draft": pull.draft,
        "base": {"ref": pull.base, "repo": repository_view(hub, FORK)},
        "head": {"ref": pull.branch, "sha": pull.head, "repo": repository_view(hub, pull.head_repo)},
        "merged_at": pull.landing and WHEN,
        "merge_commit_sha": pull.landing or "f" * 40,  # until it lands, a trial merge
    }


def comment_view(comment):
    return {"id": comment.id, "body": comment.body, "user": user_view(comment.author)}


@route("GET", "")
def get_repository(hub, _):
    person = hub.state.scopes is not None
    rights = {"admin": False, "pull": person, "push": person and hub.state.can_push}
    return 200, repository_view(hub, FORK) | hub.state.settings | {"permissions": rights}


@route("GET", "/branches/{branch}")
def get_branch(hub, _, branch):
    if not (commit := hub.fork.rev(f"refs/heads/{branch}")):
        return MISSING
    protection = {"required_status_checks": {"contexts": hub.state.required_checks}}
    return 200, {"name": branch, "commit": {"sha": commit}, "protection": protection}


@route("GET", "/rules/branches/{branch}")
def get_rules(hub, _, branch):
    """Rules have a `type` and `parameters`, such as `required_status_checks` or `allowed_merge_methods`."""
    return 200, hub.state.rules


@route("GET", "/collaborators/{username}/permission")
def get_permission(hub, _, login):
    return 200, {"permission": hub.state.collaborators.get(login, "none")}


@route("GET", "/assignees/{assignee}")
def check_assignee(hub, _, login):
    return (204, None) if login in hub.state.collaborators else MISSING


@route("GET", "/commits/{ref}")
def get_commit(hub, _, commit):
    if not (email := hub.fork.git("log", "-1", "--format=%ae", commit, check=False).decode().strip()):
        return invalid(f"No commit found for SHA: {commit}")
    login = hub.state.logins.get(email)
    return 200, {
        "sha": commit,
        "url": f"{hub.api_url}/repos/{FORK}/commits/{commit}",
        "author": login and user_view(login),
    }


@route("POST", "/statuses/{sha}")
def create_status(hub, body, commit):
    hub.state.statuses.setdefault(commit, {})[body["context"]] = body
    return 201, body


@route("GET", "/pulls")
def list_pulls(hub, query):
    hub.follow_branches()
    owner, _, branch = query.get("head", "").partition(":")  # without an owner, GitHub ignores the filter
    return 200, [
        pull_view(hub, pull)
        for pull in hub.state.pulls[:: 1 if query.get("direction") == "asc" else -1]
        if query.get("state", "open") in ("all", pull.state)
        and query.get("base", pull.base) == pull.base
        and (not branch or (pull.branch == branch and pull.head_repo.startswith(f"{owner}/")))
    ]


@route("POST", "/pulls")
def create_pull(hub, body):
    base, branch = body["base"], body["head"].rpartition(":")[2]
    if too_long(body):
        return invalid("body is too long (maximum is 65536 characters)")
    if body.get("draft") and not hub.state.supports_drafts:
        return invalid("Draft pull requests are not supported in this repository.")
    if any((p.state, p.base, p.branch, p.head_repo) == ("open", base, branch, FORK) for p in hub.state.pulls):
        return invalid(f"A pull request already exists for ROCm:{branch}.")
    if not hub.fork.git("rev-list", "-1", f"refs/heads/{base}..refs/heads/{branch}", check=False):
        return invalid(f"No commits between {base} and {branch}")
    pull = hub.state.add_pull(branch, body["title"], body.get("body"), base=base, draft=body.get("draft", False))
    hub.follow_branches()
    return 201, pull_view(hub, pull)


@route("GET", "/pulls/{pull_number}")
def get_pull(hub, _, number):
    hub.follow_branches()
    return next(((200, pull_view(hub, pull)) for pull in hub.state.pulls if pull.number == int(number)), MISSING)


@route("PATCH", "/pulls/{pull_number}")
def update_pull(hub, body, number):
    if too_long(body):
        return invalid("body is too long (maximum is 65536 characters)")
    vars(hub.issue(number)).update(body)
    return 200, pull_view(hub, hub.issue(number))


@route("POST", "/pulls/{pull_number}/requested_reviewers")
def request_reviewers(hub, body, number):
    pull, people, teams = hub.issue(number), body.get("reviewers", []), body.get("team_reviewers", [])
    if pull.author in people or set(people) - set(hub.state.collaborators) or set(teams) - set(hub.state.teams):
        return 422, {"message": "Reviews may only be requested from collaborators."}
    pull.reviewers = sorted({*pull.reviewers, *people, *(f"team:{team}" for team in teams)})
    return 201, pull_view(hub, pull)


@route("GET", "/issues")
def list_issues(hub, query):
    issues = hub.state.issues[:: 1 if query.get("direction") == "asc" else -1]
    issues = [issue for issue in issues if issue.updated >= query.get("since", "")]
    return 200, [issue_view(hub, issue) for issue in issues if query.get("state", "open") in ("all", issue.state)]


@route("POST", "/issues")
def create_issue(hub, body):
    if not hub.state.settings["has_issues"]:
        return 410, {"message": "Issues are disabled for this repo"}
    if too_long(body) or not body["title"].strip() or set(body.get("assignees", ())) - set(hub.state.collaborators):
        return invalid("title, body or assignees are invalid")
    issue = hub.state.add_issue(body["title"], body.get("body"), assignees=body.get("assignees", []))
    return 201, issue_view(hub, issue)


@route("POST", "/issues/{issue_number}/assignees")
def add_assignees(hub, body, number):
    issue = hub.issue(number)
    issue.assignees = sorted({*issue.assignees, *(set(body["assignees"]) & set(hub.state.collaborators))})
    return 201, issue_view(hub, issue)


@route("POST", "/issues/{issue_number}/labels")
def add_labels(hub, body, number):
    issue, labels = hub.issue(number), body["labels"]
    if any(len(label) > 50 for label in labels):
        return invalid("name is too long (maximum is 50 characters)")
    issue.labels = sorted({*issue.labels, *labels})
    return 200, [{"name": label} for label in issue.labels]


@route("DELETE", "/issues/{issue_number}/labels/{name}")
def remove_label(hub, _, number, name):
    if name not in (labels := hub.issue(number).labels):
        return 404, {"message": "Label does not exist"}
    labels.remove(name)
    return 200, [{"name": label} for label in labels]


@route("GET", "/issues/{issue_number}/comments")
def list_comments(hub, _, number):
    return 200, [comment_view(comment) for comment in hub.issue(number).comments]


@route("POST", "/issues/{issue_number}/comments")
def create_comment(hub, body, number):
    if too_long(body):
        return invalid("body is too long (maximum is 65536 characters)")
    return 201, comment_view(hub.state.add_comment(int(number), body["body"]))


@route("POST", "/issues/comments/{comment_id}/reactions")
def create_reaction(hub, body, comment_id):
    comment = next(c for issue in hub.state.issues for c in issue.comments if c.id == int(comment_id))
    comment.reactions = sorted({*comment.reactions, body["content"]})
    return 201, body
