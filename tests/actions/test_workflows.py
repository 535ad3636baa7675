"""The workflows as `ifubot init` writes them, each job on an empty runner."""

import re
import tomllib

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from ifubot.actions.orders import USAGE
from tests.actions.events import comment_event, gate, pull_event
from tests.actions.runner import ACTION, ROOT, Runner, load
from tests.fake_github.scenes import BRANCH, DATE, clean_merge, clone
from tests.fake_github.state import BOT, FORK, UPSTREAM, Board

WORKFLOWS = sorted((ROOT / "workflows").glob("*.yml"))


@pytest.fixture
def install(ifubot, github, tmp_path):
    def make():
        clone(github, tmp_path / "checkout")
        assert ifubot("init", "--repo", tmp_path / "checkout", "--action", ACTION).status == 0
        return Runner(github, tmp_path / "checkout/.github/workflows", tmp_path)

    return make


def only(runs, job):
    assert list(runs) == [job]
    assert runs[job].succeeded, runs[job].log
    return runs[job]


def test_from_the_schedule_to_the_tags(github, install):
    base = {"limits.py": "SIZE = 1\n", "list.txt": "one\n"}
    fork = {"limits.py": "SIZE = 2\n", "list.txt": "one\nfor the fork\n"}
    upstream = {"limits.py": "SIZE = 3\n", "list.txt": "one\nupstream's addition\n"}
    github.diverge(base, fork, upstream, "github: {board: {owner: ROCm, number: 7}}\n")
    github.state.boards["ROCm", 7] = board = Board()
    runner, before = install(), github.fork.rev("develop")

    merge = only(runner.fire("schedule", {}), "merge")
    [pull] = github.state.pulls
    assert re.fullmatch(r"develop_IFU_\d{8}", pull.branch) and pull.draft
    assert (merge.outputs["status"], merge.outputs["branch"]) == ("needs-person", pull.branch)
    assert (merge.outputs["pull-request"], merge.outputs["pull-request-url"]) == ("1", f"{github.url}/{FORK}/pull/1")
    assert int(merge.outputs["open"]) + int(merge.outputs["suggested"]) == 2
    assert merge.artifacts == {"ifubot-report": [f"{pull.branch}/report.{kind}" for kind in ("html", "json", "md")]}
    assert "Needs a person" in merge.summary and "limits.py" in merge.summary

    check = only(runner.fire("pull_request_target", pull_event(pull, "opened")), "check")
    assert gate(github) == "failure"
    assert re.search(r"^::(error|warning) file=limits.py,line=1,", check.log, re.MULTILINE)
    assert runner.fire("pull_request_target", pull_event(pull, "edited", changes={"body": {"from": "x"}})) == {}

    printed = re.search(r"`(/ifubot accept list.txt[^`]*)`", pull.body)[1]
    only(runner.fire("issue_comment", comment_event(github, 1, printed)), "comment")
    assert (gate(github), pull.draft) == ("failure", True)
    only(runner.fire("issue_comment", comment_event(github, 1, "/ifubot take fork limits.py")), "comment")
    assert github.fork.read(pull.branch, "limits.py") == b"SIZE = 2\n"
    assert runner.fire("issue_comment", comment_event(github, 1, "/ifubot refresh", BOT)) == {}

    github.state.statuses.clear()
    check = only(runner.fire("pull_request_target", pull_event(pull)), "check")
    assert (check.outputs["status"], check.outputs["resolved"], check.outputs["open"]) == ("ready", "2", "0")
    assert (gate(github), pull.draft, "ifu: ready" in pull.labels) == ("success", False, True)
    assert "Nothing needs a person" in pull.body

    landing = github.land(1)
    closed = pull_event(pull, "closed", organization={"login": "ROCm"})
    landed = only(runner.fire("pull_request_target", closed), "landed")
    assert (landed.outputs["status"], landed.permissions["organization-projects"]) == ("landed", "write")
    assert [github.fork.rev(f"{pull.branch}_{tag}^{{commit}}") for tag in ("pre", "post")] == [before, landing]
    assert [issue.title for issue in github.state.plain_issues] == ["Fork change"] and len(board.items) == 1


def test_by_hand_with_a_pat(github, install):
    clean_merge(github)
    runner = install()
    runner.variables, runner.secrets = {}, {"IFUBOT_TOKEN": github.token}
    inputs = {
        "ifu_target_repo": FORK,
        "ifu_target_branch": "develop",
        "ifu_source_repo": UPSTREAM,
        "ifu_source_branch": "main",
        "date": DATE,
        "supersede": False,
    }
    merge = only(runner.fire("workflow_dispatch", {"workflow": "ifubot merge", "inputs": inputs}), "merge")
    assert (merge.outputs["status"], merge.outputs["branch"], merge.permissions) == ("ready", BRANCH, {})
    assert runner.fire("pull_request_target", pull_event(github.issue(1), "closed")) == {}
    landing = github.land(1)
    only(runner.fire("workflow_dispatch", {"workflow": "ifubot landed", "inputs": {"pull_request": "1"}}), "landed")
    assert github.fork.rev(f"{BRANCH}_post^{{commit}}") == landing


def test_without_a_token_the_job_fails_and_names_the_secrets(github, install):
    clean_merge(github)
    runner = install()
    runner.variables = runner.secrets = {}
    run = runner.fire("schedule", {})["merge"]
    assert (run.succeeded, run.outputs["status"], run.artifacts) == (False, "failed", {})
    assert "IFUBOT_TOKEN" in run.log


@pytest.mark.parametrize("path", [ROOT / "action.yml", *WORKFLOWS], ids=lambda path: path.name)
def test_nothing_is_interpolated_unpinned_or_checked_out(path):
    document = load(path)
    [job] = document.get("jobs", {"": document.get("runs")}).values()
    assert document.get("permissions", {}) == job.get("permissions", {}) == {}
    for step in job["steps"]:
        assert "${{" not in step.get("run", "")
        allowed = r"OWNER/ifubot@SHA|actions/(create-github-app-token|upload-artifact)@[0-9a-f]{40}"
        assert "run" in step or re.fullmatch(allowed, step["uses"])


def test_the_action_pins_every_dependency():
    lines = (ROOT / "action-constraints.txt").read_text().splitlines()
    pins = {canonicalize_name(name): version for name, _, version in (line.partition("==") for line in lines)}
    for requirement in map(
        Requirement, tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    ):
        assert pins[canonicalize_name(requirement.name)] in requirement.specifier


def test_the_manual_names_every_input_output_and_command():
    manual, action = (ROOT / "docs/setup.md").read_text(), load(ROOT / "action.yml")
    for name in (*action["inputs"], *action["outputs"], *(path.name for path in WORKFLOWS)):
        assert f"`{name}`" in manual
    for verb, rest in USAGE.items():
        assert f"`{f'/ifubot {verb} {rest}'.strip()}`" in manual.replace("\\|", "|")
