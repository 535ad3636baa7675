"""The client against the fake, which checks every exchange against GitHub's schemas."""

import threading
import traceback

import pytest

from ifubot.errors import ExternalError, InputError
from ifubot.github import connection, settings
from ifubot.github.client import GitHub
from ifubot.github.values import RefusedError
from tests.fake_github.server import json_reply
from tests.fake_github.state import FORK, Board


@pytest.fixture
def client(github):
    made = GitHub(FORK)
    assert made.facts.name == FORK
    return made


def fail_next(github, *replies):
    for offset, reply in enumerate(replies):
        github.faults[len(github.steps) + offset] = lambda hub, proceed, reply=reply: reply


@pytest.mark.parametrize(
    ("scopes", "can_push", "expected"),
    [(None, True, (None, None)), (["repo"], True, (True, False)), (["repo", "workflow"], False, (False, True))],
)
def test_tells_what_a_token_can_do_only_where_github_does(github, scopes, can_push, expected):
    github.state.scopes, github.state.can_push = scopes, can_push
    facts = GitHub(FORK).facts
    assert (facts.can_push, facts.can_push_workflows) == expected


def test_writes_follow_a_renamed_repository(github):
    github.state.former_names = ["Former/pytorch"]
    GitHub("Former/pytorch").create_issue("Title", "Body")
    assert [issue.title for issue in github.state.issues] == ["Title"]


def test_branch_rules_join_protection_and_rulesets(github, client):
    github.fork.commit("release/2.9", {"a": "a"})
    assert client.branch_rules("release/2.9").allows_merge_commits
    github.state.required_checks = ["build"]
    checks = {"required_status_checks": [{"context": "ifubot/check"}], "strict_required_status_checks_policy": False}
    github.state.rules = [{"type": "required_status_checks", "parameters": checks}, {"type": "required_linear_history"}]
    rules = client.branch_rules("release/2.9")
    assert (rules.required_checks, rules.allows_merge_commits) == ({"build", "ifubot/check"}, False)
    with pytest.raises(RefusedError, match="404"):
        client.branch_rules("missing")


def test_a_pull_request_from_opening_to_landing(github, client):
    github.fork.commit("develop", {"a": "a"})
    head = github.fork.commit("topic", {"a": "b"}, parent="develop")
    github.state.collaborators, github.state.teams = {"maintainer": "write"}, ["kernels"]
    pull = client.create_pull("develop", "topic", "Title", "Body", draft=True)
    assert (pull.head, pull.draft, pull.own, pull.landing) == (head, True, True, None)
    client.set_body(1, "Edited")
    client.set_draft(pull, False)
    client.add_labels(1, ["ifu: open", "a/b?"])
    client.remove_label(1, "a/b?")
    client.remove_label(1, "absent")
    client.request_review(1, ["maintainer"], ["kernels"])
    client.comment(1, "Hello")
    client.react(client.comments(1)[0].id, "+1")
    client.set_status(head, "failure", "ifubot/check", "x" * 200)
    landing = github.land(1)
    pull = client.pull(1)
    assert (pull.body, pull.draft, pull.labels, pull.landing) == ("Edited", False, ("ifu: open",), landing)
    assert github.issue(1).reviewers == ["maintainer", "team:kernels"]
    assert github.issue(1).comments[0].reactions == ["+1"]
    assert len(github.state.statuses[head]["ifubot/check"]["description"]) == 140
    assert (client.permission("maintainer"), client.permission("stranger")) == ("write", "none")
    assert (client.open_pulls("develop"), client.pulls_from("topic")) == ([], [pull])


def test_lists_are_paged_at_one_request_a_page(github, client):
    github.state.page_size = 2
    for number in range(5):
        github.state.add_issue(f"Issue {number}", state="closed")
    github.state.add_pull("topic")
    assert [issue.number for issue in client.issues()] == [1, 2, 3, 4, 5]
    assert github.steps[1:] == ["GET /issues"] * 3


@pytest.mark.parametrize("kind", ["User", "Organization"])
def test_a_board_gains_missing_fields_and_keeps_filled_ones(github, client, kind):
    board = github.state.boards["ROCm", 7] = Board(kind, {"Branch": "TEXT", "Status": "SINGLE_SELECT"})
    first, second = client.create_issue("First", ""), client.create_issue("Second", "")
    board.items[1] = {"Branch": "edited"}
    client.put_on_board("ROCm", 7, {issue: {"branch": "develop", "commit_hash": "abc"} for issue in (first, second)})
    assert board.items == {
        1: {"Branch": "edited", "commit_hash": "abc"},
        2: {"Branch": "develop", "commit_hash": "abc"},
    }
    with pytest.raises(InputError, match="does not hold text"):
        client.put_on_board("ROCm", 7, {first: {"status": "new"}})
    with pytest.raises(InputError, match="no board"):
        client.put_on_board("nobody", 7, {})


def test_a_read_is_retried_even_between_pages(github, client):
    github.state.page_size = 1
    github.state.add_issue("First")
    github.state.add_issue("Second")
    github.faults = {2: lambda hub, proceed: json_reply(502, None), 3: lambda hub, proceed: None}
    assert [issue.number for issue in client.issues()] == [1, 2]


def test_a_creation_that_may_have_worked_is_not_sent_again(github, client):
    github.faults[1] = lambda hub, proceed: proceed() and json_reply(502, {"message": "Bad Gateway"})
    with pytest.raises(ExternalError, match=r"502.*Run the same command again"):
        client.create_issue("Title", "")
    assert len(github.state.issues) == 1


def test_a_silent_server_times_out(github, monkeypatch):
    released = threading.Event()
    monkeypatch.setattr(connection, "TIMEOUT_SECONDS", 1)
    github.faults[1] = lambda hub, proceed: proceed() and released.wait(30) and None
    with pytest.raises(ExternalError, match="ReadTimeout"):
        GitHub(FORK).create_issue("Title", "")
    released.set()


@pytest.mark.parametrize(
    ("reply", "wait"),
    [
        (json_reply(403, {"message": "Slow down"}, Retry_After=7), 7),
        (json_reply(429, {"message": "Too many requests"}), 60),
        (json_reply(403, {"message": "You have exceeded a secondary rate limit"}), 60),
        (json_reply(403, {"message": "Spent"}, X_RateLimit_Remaining=0, X_RateLimit_Reset=1_770_811_300), 101),
    ],
)
def test_a_rate_limit_is_waited_out(github, client, reply, wait):
    start = github.now
    fail_next(github, reply)
    client.create_issue("Title", "")
    assert (github.now - start, len(github.state.issues)) == (wait, 1)


def test_a_long_rate_limit_is_reported_at_once(github, client):
    fail_next(github, json_reply(403, {"message": "API rate limit exceeded"}, Retry_After=3000))
    with pytest.raises(ExternalError, match="Wait 50 minutes"):
        client.issues()


@pytest.mark.parametrize("status", [401, 403, 422, 500])
def test_an_echoed_token_is_masked(github, client, status):
    fail_next(github, json_reply(status, {"message": f"Not with {github.token}"}))
    with pytest.raises(ExternalError, match=r"Not with \*\*\*") as raised:
        client.comment(1, "Hello")
    assert github.token not in "".join(traceback.format_exception(raised.value))


@pytest.mark.parametrize(
    ("name", "value", "complaint"),
    [
        ("GITHUB_TOKEN", " ", "no GitHub token"),
        ("GITHUB_TOKEN", "secret\nsecret", "stray characters"),
        ("GITHUB_API_URL", "127.0.0.1", "not a web address"),
        ("GITHUB_API_URL", "http://127.0.0.1:99999", "not a web address"),
        ("GITHUB_API_URL", "http://secret@127.0.0.1", "not a web address"),
    ],
)
def test_bad_settings_are_refused_without_being_shown(github, monkeypatch, name, value, complaint):
    monkeypatch.setenv(name, value)
    with pytest.raises(InputError, match=complaint) as raised:
        GitHub(FORK)
    assert "secret" not in str(raised.value)


def test_gh_token_and_the_servers_own_api_are_fallbacks(github, monkeypatch):
    monkeypatch.delenv("GITHUB_TOKEN")
    monkeypatch.delenv("GITHUB_API_URL")
    monkeypatch.setenv("GH_TOKEN", f"{github.token}\r\n")
    assert (settings.token(), settings.api_url()) == (github.token, github.api_url)


def test_open_pull_requests_of_one_base_or_of_all(github, client):
    github.state.add_pull("first")
    github.state.add_pull("second", base="release/2.9")
    assert [[pull.number for pull in client.open_pulls(base)] for base in ("develop", None)] == [[1], [1, 2]]
