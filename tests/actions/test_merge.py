import pytest

from tests.actions.events import gate, pull_event
from tests.fake_github.scenes import BRANCH, DATE, LATER, LATER_BRANCH, clean_merge, opened


def test_one_branch_that_fails_does_not_hold_up_the_others(github, action):
    clean_merge(github)
    github.fork.git("branch", "release/2.9", "develop")
    step = action("merge", branches="develop, gone\nrelease/2.9,develop", date=DATE)
    assert (step.exit_status, step.outputs["status"]) == (2, "failed")
    assert (step.outputs["branch"], step.outputs["pull-request"]) == (f"{BRANCH} release/2.9_IFU_20260101", "1 2")
    assert "::error title=ifubot::gone: " in step.log


def test_paused_superseded_and_up_to_date(github, action):
    opened(github, clean_merge)
    github.issue(1).labels.append("ifu: paused")
    assert action("merge").outputs["status"] == "paused"
    github.issue(1).labels.remove("ifu: paused")
    assert action("merge", date=LATER).exit_status == 1
    assert action("merge", date=LATER, supersede="True").outputs["branch"] == LATER_BRANCH
    github.land(2)
    step = action("merge")
    assert (step.exit_status, step.outputs["status"], step.outputs["report"]) == (0, "up-to-date", "")


@pytest.mark.parametrize(
    ("command", "inputs", "cause"),
    [
        ("marge", {}, "must be one of"),
        ("merge", {"supersede": "maybe"}, "true or false"),
        ("merge", {"branches": "a b", "upstream": "main"}, "several targets"),
        ("merge", {"date": "x\n::warning::y%0A"}, "%0A:\u200b:warning::y%250A"),
        ("landed", {"pull_request": "one"}, "No pull request"),
    ],
)
def test_bad_input_is_one_line_and_writes_nothing(github, action, command, inputs, cause):
    step = action(command, **inputs)
    [line] = step.log.splitlines()
    assert (step.exit_status, step.outputs["status"], github.writes) == (2, "failed", [])
    assert cause in line


def test_outside_actions_it_says_so(ifubot):
    assert "only as a step" in ifubot("action").err


def test_a_squash_gets_a_repair_that_passes_the_gate(github, action):
    github.diverge({"a.py": "A = 1\n"}, {"a.py": "A = 2\n"}, {"a.py": "A = 3\n", "b.py": "B = 1\n"})
    action("merge", date=DATE)
    github.fork.commit(BRANCH, {"a.py": "A = 4\n"})
    github.land(1, "squash")
    step = action("landed", pull_event(github.issue(1), "closed"))
    repair = github.state.pulls[1]
    assert (step.exit_status, step.outputs["status"]) == (0, "needs-person")
    assert f"Land pull request {repair.number} with a merge commit" in step.summary
    action("check", pull_event(repair))
    assert gate(github, repair.number) == "success"
    github.land(repair.number)
    assert action("landed", pull_event(repair, "closed")).outputs["status"] == "skipped"
