"""A branch whose merge ifubot would now settle another way, as after an upgrade or a change of policy."""

import pytest

from tests.branch.ifu import text
from tests.test_cases import CASES, tree

SIDES = [{"a.txt": text(side, f"second {side}")} for side in "bfu"]
CHANGES = [("manual", "upstream"), ("upstream", "manual"), ("upstream", "fork")]


def policy(first):
    return f"rules: [{{id: second, hunk: second, resolve: manual}}, {{id: first, resolve: {first}, reason: So be it.}}]"


def test_markers_that_it_would_now_settle_fail_the_gate_until_someone_does(ifu):
    ifu.start(*SIDES, policy("manual"))
    ifu.resolve("take", "fork", "a.txt", "--hunk", 2)
    ifu.fork.commit("develop", {".ifubot/policy.yaml": policy("upstream")})
    assert ifu.statuses("--base", "develop") == {"a.txt": "suggested"}
    assert ifu.resolve("accept", "a.txt", "--base", "develop").status == 0
    assert ifu.read("a.txt") == text("u", "second f")


@pytest.mark.parametrize(("then", "now"), CHANGES)
def test_an_update_keeps_a_persons_answer(ifu, then, now):
    ifu.start(*SIDES, policy(then))
    ifu.commit({"a.txt": text("mine", "second mine")})
    ifu.fork.commit("develop", {".ifubot/policy.yaml": policy(now)})
    assert ifu.merge().status == 0
    assert ifu.read("a.txt") == text("mine", "second mine")


@pytest.mark.parametrize(("then", "now"), CHANGES)
def test_an_update_settles_afresh_what_nobody_touched(ifu, then, now):
    ifu.start(*SIDES, policy(then))
    ifu.resolve("take", "fork", "a.txt", "--hunk", 2)
    ifu.fork.commit("develop", {".ifubot/policy.yaml": policy(now)})
    first, second = ifu.merge().json["conflicts"][0]["hunks"]
    assert second["decision"]["resolver"] == "person"
    if now == "manual":
        assert not first["decision"] and ifu.read("a.txt").count("<<<<<<<") == 1
    else:
        assert ifu.read("a.txt") == text(now[0], "second f")


def test_an_update_keeps_an_answer_that_overruled_a_resolver(ifu):
    base, fork, upstream = (tree(CASES / "separate-edits/within-one-line" / s) for s in ("base", "fork", "upstream"))
    assert ifu.start(base, fork, upstream, "{}").status == 0
    ifu.resolve("take", "fork", "scale.cpp", "--hunk", 1)
    for name in ("moved.txt", "again.txt"):
        ifu.fork.commit("develop", {name: "new\n"})
        assert ifu.merge().status == 0
        assert ifu.read("scale.cpp") == fork["scale.cpp"].decode()


def test_a_persons_own_text_does_not_pass_for_a_suggestion(ifu):
    ifu.start(*SIDES, "{}")
    ifu.commit({"a.txt": text("mine", "second mine")})
    reasons = {hunk["decision"]["reason"] for hunk in ifu.check().json["conflicts"][0]["hunks"]}
    assert reasons == {"Reviewer wrote their own."}


def test_what_the_bot_settled_then_passes_the_gate_as_no_persons_decision(ifu):
    ifu.start(*({"a.txt": text(side)} for side in "bfu"), policy("upstream"))
    ifu.fork.commit("develop", {".ifubot/policy.yaml": policy("manual")})
    run = ifu.check("--base", "develop")
    assert (run.status, run.json["conflicts"][0]["hunks"][0]["decision"]["resolver"]) == (0, "as-merged")


@pytest.mark.parametrize(("now", "status"), [("fork", 0), ("manual", 1)])
def test_an_update_settles_afresh_a_deletion_that_nobody_decided(ifu, now, status):
    ifu.start({"gone.txt": "base\n"}, {"gone.txt": "fork\n"}, {"gone.txt": None}, policy("upstream"))
    ifu.commit({"other.txt": "mine\n"})
    ifu.fork.commit("develop", {".ifubot/policy.yaml": policy(now)})
    assert (ifu.merge().status, ifu.read("gone.txt")) == (status, "fork\n")
