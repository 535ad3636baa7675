"""The gate in Actions."""

from urllib.parse import unquote

import pytest

from ifubot.trailers import with_trailers
from tests.actions.events import gate, pull_event
from tests.fake_github.scenes import BRANCH, DATE, clean_merge, one_conflict, opened
from tests.fake_github.server import POLICY, json_reply


@pytest.fixture
def check(github, action):
    """Check a pull request, opening it if the branch has none."""

    def run(branch=BRANCH, **more):
        known = [pull for pull in github.state.pulls if pull.branch == branch]
        pull = known[0] if known else github.state.add_pull(branch, "A change", head=github.fork.rev(branch), **more)
        step = action("check", pull_event(pull))
        return gate(github, pull.number), step

    return run


@pytest.fixture
def draft(github):
    opened(github, one_conflict)
    return github.issue(1)


def test_an_ordinary_pull_request_passes_and_is_left_alone(github, draft, check):
    github.fork.commit("side", {"side.txt": "x\n"}, parent="develop")
    github.fork.commit("topic", {"notes.txt": "    <<<<<<< HEAD\n>>>>>>>\n"}, parent="develop")
    github.fork.commit("topic", {"side.txt": "x\n"}, merge="side")
    state, step = check("topic", head_repo="contributor/pytorch", draft=True)
    assert (state, step.outputs["status"]) == ("success", "skipped")
    assert (github.issue(2).body, github.issue(2).labels, github.issue(2).draft) == (None, [], True)


def test_a_partial_fix_can_land_on_the_ifu_branch(github, draft, check):
    github.fork.commit("fix", {"a.txt": github.fork.read(BRANCH, "a.txt") + b"more\n"}, parent=BRANCH)
    assert check("fix", base=BRANCH)[0] == "success"


@pytest.mark.parametrize("broken", ["rules: 3\n", POLICY.replace("branch: main", "branch: gone")])
def test_a_broken_policy_does_not_block_its_own_repair(github, check, broken):
    clean_merge(github)
    github.fork.commit("develop", {".ifubot/policy.yaml": broken})
    github.fork.commit("mend", {".ifubot/policy.yaml": POLICY}, parent="develop")
    assert check("mend")[0] == "success"


@pytest.mark.parametrize("disguise", ["renamed", "squashed", "squashed by git", "by hand", "upstream itself"])
def test_an_ifu_by_another_name_is_gated(github, draft, check, disguise):
    marked = {"a.txt": github.fork.read(BRANCH, "a.txt")}
    draft.state = "closed"
    if disguise == "squashed":
        github.fork.commit("topic", marked, parent="develop")
    elif disguise == "squashed by git":
        github.fork.commit("topic", {"a.txt": "<<<<<<< HEAD\nleft\n=======\nright\n>>>>>>> main\n"}, parent="develop")
    elif disguise == "by hand":
        github.fork.commit("topic", {"a.txt": "left\n>>>>>>> main\n"}, parent="develop", merge=f"{BRANCH}^2")
    else:
        github.fork.git("branch", "topic", BRANCH if disguise == "renamed" else f"{BRANCH}^2")
    state, step = check("topic", head_repo="contributor/pytorch")
    assert (state, step.exit_status) == ("failure", 0)
    assert github.issue(2).body is None


@pytest.mark.parametrize("side", ["parent", "merge"])
@pytest.mark.parametrize("squashed", [False, True])
def test_a_second_merge_does_not_hide_an_unsettled_one(github, draft, check, side, squashed):
    marked = {"a.txt": github.fork.read(BRANCH, "a.txt")}
    below = github.fork.commit("squash", marked, parent="develop") if squashed else BRANCH
    other = github.fork.commit("other", {}, parent="develop") if side == "parent" else "develop"
    message = with_trailers("Merge", [("Merge", BRANCH)])
    github.fork.commit("topic", marked, message, **{"parent": other, "merge": other, side: below})
    state, step = check("topic")
    assert (state, "holds an earlier IFU" in step.summary) == ("failure", True)


def test_an_upstream_that_uses_ifubot_itself_is_no_obstacle(github, action, check):
    clean_merge(github)
    github.upstream.commit("side", {"side.txt": "x\n"}, parent="main~1")
    github.upstream.commit("main", {"side.txt": "x\n"}, with_trailers("Merge", [("Merge", "x")]), merge="side")
    action("merge", date=DATE)
    assert check()[0] == "success"


def test_a_pass_against_an_easier_base_does_not_count(github, draft, check):
    github.fork.git("branch", "easy", BRANCH)
    github.fork.commit(BRANCH, {"other.txt": "x\n"})
    github.fork.git("branch", "copy", BRANCH)
    state, step = check("copy", base="easy")
    assert (state, gate(github)) == ("failure", "failure")
    assert "Pull request 1 has the same head" in step.summary


def test_the_head_cannot_supply_the_policy(github, draft, check):
    lenient = POLICY + "keep: [{paths: [a.txt], reason: Mine.}]\n"
    github.fork.commit(BRANCH, {".ifubot/policy.yaml": lenient})
    state, step = check()
    assert (state, step.outputs["resolved"]) == ("failure", "0")


def test_a_ready_ifu_that_breaks_becomes_a_draft_again(github, draft, check):
    github.fork.commit(BRANCH, {"a.txt": "left\nright\n"})
    assert (check()[0], draft.draft) == ("success", False)
    github.fork.commit(BRANCH, {"new.py": "x = 1\nprint(missing)\n"})
    state, step = check()
    assert (state, draft.draft, step.outputs["blocking"]) == ("failure", True, "1")
    assert "::error file=new.py,line=2,title=blocking%3A undefined-name::" in step.log


def test_a_paused_ifu_gets_only_its_status(github, draft, check):
    github.fork.commit(BRANCH, {"a.txt": "left\nright\n"})
    draft.labels.append("ifu: paused")
    body = draft.body
    assert (check()[0], draft.draft, draft.body) == ("success", True, body)


def test_a_run_that_a_push_overtook_does_not_mark_it_ready(github, draft, check):
    good = github.fork.commit(BRANCH, {"a.txt": "left\nright\n"})

    def overtake(hub, proceed):
        hub.fork.commit(BRANCH, {"a.txt": ">>>>>>> upstream\n"})
        return proceed()

    github.faults[len(github.steps) + 2] = overtake
    assert (check()[0], draft.draft) == (None, True)
    assert github.state.statuses[good]["ifubot/check"]["state"] == "success"


def test_a_failure_replaces_an_earlier_pass(github, draft, check):
    github.fork.commit(BRANCH, {"a.txt": "left\nright\n"})
    start = len(github.steps)
    assert check()[0] == "success"
    listing = github.steps[start:].index("GET /pulls")
    github.faults[len(github.steps) + listing] = lambda hub, proceed: json_reply(403, {"message": "No 🙂"})
    state, step = check()
    assert (state, step.exit_status) == ("error", 3)
    assert "No ?" in github.state.statuses[draft.head]["ifubot/check"]["description"]


def test_a_path_stays_text_in_annotations(github, action, check):
    path = "a,line=9::b\n::error::c%0A.txt"
    github.diverge({path: "same\nbase\n"}, {path: "same\nleft\n"}, {path: "same\nright\n"})
    action("merge", date=DATE)
    _, annotation = check()[1].log.splitlines()
    properties = dict(pair.split("=", 1) for pair in annotation.split("::")[1].partition(" ")[2].split(","))
    assert (unquote(properties["file"]).replace("\u200b", ""), properties["line"]) == (path, "2")
