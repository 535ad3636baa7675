"""The payloads that GitHub sends, as far as the workflows read them."""

MAINTAINER = "maintainer"


def pull_event(pull, action="synchronize", **more):
    described = {"number": pull.number, "merged": bool(pull.landing), "head": {"ref": pull.branch}}
    return {"action": action, "pull_request": described, **more}


def comment_event(hub, number, body, login=MAINTAINER):
    hub.state.collaborators.setdefault(MAINTAINER, "write")
    user = {"login": login, "id": 42, "type": "Bot" if login.endswith("[bot]") else "User"}
    comment = {"id": hub.state.add_comment(number, body, login).id, "body": body, "user": user}
    issue = {"number": number, "pull_request": {"url": f"{hub.api_url}/pulls/{number}"}}
    return {"action": "created", "issue": issue, "comment": {**comment, "created_at": "2026-02-11T12:00:00Z"}}


def gate(hub, number=1):
    """The state of the status on a pull request's head."""
    return hub.state.statuses.get(hub.issue(number).head, {}).get("ifubot/check", {}).get("state")
