import subprocess
from pathlib import Path

import pytest

from ifubot.policy import POLICY_PATH

PATCH = "--- a/a.py\n+++ b/a.py\n@@ -1 +1 @@\n-{}\n+patched\n"
CARRIED = "patches: [{file: p.diff, reason: A test.}]\n"


@pytest.fixture
def doctor(ifubot, github, clone):
    """What there is to fix in a fork on the fake GitHub, whose set-up is sound but for these additions."""
    github.state.required_checks = ["ifubot/check"]

    def run(policy="", files=None):
        github.diverge({"a.py": "a\n"}, files or {}, {"u": "u\n"}, policy)
        clone(github.fork.path)
        answer = ifubot("doctor", "--json")
        fixes = [f"{row['check']}: {row['detail']}" for row in answer.json["checks"] if row["status"] == "fix"]
        assert (answer.status, github.writes) == (int(bool(fixes)), [])
        return fixes

    return run


def test_a_sound_set_up(doctor):
    assert doctor(CARRIED + "rules: [{id: own, paths: ['*.py']}]", {".ifubot/p.diff": PATCH.format("a")}) == []


def test_a_set_up_that_is_committed_but_not_pushed(doctor, ifubot):
    doctor()
    assert "unpushed" not in ifubot("doctor").out
    Path(POLICY_PATH).write_text(Path(POLICY_PATH).read_text() + "keep: [{paths: [a.py]}]\n")
    subprocess.run(["git", "-c", "user.name=Developer", "-c", "user.email=d@example.com", "commit", "-qam", "Keep"])
    assert "develop has unpushed changes to the set-up" in ifubot("doctor").out
    pushed = ifubot("doctor", "--fork", "origin/develop")
    assert (pushed.status, "unpushed" in pushed.out) == (0, False)


@pytest.mark.parametrize(
    ("policy", "files", "expected"),
    [
        ("rules: [{id: typo, paths: [b.py]}]", {}, "rules: Rule 'typo' matches no file"),
        ("rules: [{id: all}, {id: late, paths: [a.py]}]", {}, "rules: Rule 'late' never applies"),
        ("keep: [{paths: [gone.txt]}]", {}, "rules: `keep` of gone.txt matches no file"),
        ("coupled: [[a.py, b.py]]", {}, "rules: The coupled pin b.py"),
        (CARRIED, {}, "patches: The policy names .ifubot/p.diff, which is missing"),
        (CARRIED, {".ifubot/p.diff": PATCH.format("other")}, "patches: p.diff does not apply"),
        ("", {".github/workflows/i.yml": "- uses: OWNER/ifubot@SHA\n"}, "workflows: i.yml uses the placeholder"),
        ("", {".github/workflows/i.yml": "- uses: a/ifubot@main\n"}, "workflows: i.yml uses the unpinned"),
    ],
)
def test_faults_of_the_fork(doctor, policy, files, expected):
    [fix] = doctor(policy, files)
    assert fix.startswith(expected)


@pytest.mark.parametrize(
    ("state", "expected"),
    [
        ({"required_checks": ["build"]}, "ifubot/check is not a required check on develop"),
        ({"settings": {"allow_merge_commit": False, "has_issues": True}}, "Merge commits are off"),
        ({"settings": {"allow_merge_commit": True, "has_issues": False}}, "Issues are off"),
        ({"rules": [{"type": "required_linear_history"}]}, "forbid merge commits"),
        ({"scopes": ["repo"]}, "cannot push workflow files"),
        ({"scopes": ["repo", "workflow"], "can_push": False}, "cannot push to"),
    ],
)
def test_faults_on_github(doctor, github, state, expected):
    vars(github.state).update(state)
    [fix] = doctor()
    assert expected in fix


def test_no_token(doctor, monkeypatch):
    monkeypatch.delenv("GITHUB_TOKEN")
    assert any(fix.startswith("token: There is no GitHub token") for fix in doctor())


@pytest.mark.parametrize(
    ("policy", "status", "expected"),
    [
        (None, 1, "Run `ifubot init`"),
        ("extends: default", 1, "commit it"),
        ("upstream: {repo: ../fork, branch: trunk}", 1, "has no branch trunk"),
        ("upstream: {repo: ../fork}", 1, "are one repository"),
        ("upstream: {repo: 'http://127.0.0.1:9/a/b'}", 1, "Could not reach"),
        ("\nrule: []", 2, "policy.yaml:2: unknown key 'rule'"),
    ],
)
def test_a_policy_in_the_making(ifubot, fork, clone, policy, status, expected):
    fork.start({"a": "a"})
    clone(fork.path)
    if policy:
        Path(POLICY_PATH).parent.mkdir()
        Path(POLICY_PATH).write_text(policy)
    run = ifubot("doctor")
    assert run.status == status
    assert expected in run.out + run.err
