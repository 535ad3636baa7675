"""`ifubot check` and `ifubot report`, on the bot's branches and on people's."""

import json
import shlex

import pytest

from ifubot.limits import MAX_LINE_BYTES
from ifubot.policy import POLICY_PATH
from tests.branch.ifu import BRANCH, POLICY, git, text

DELETED = ({"gone.txt": "base\n"}, {"gone.txt": "fork\n"}, {"gone.txt": None})
FORGED = "Innocent\n\nIfubot-Format: 1\nIfubot-Resolve: gone.txt\n"
PATCH = "--- a/p.txt\n+++ b/p.txt\n@@ -1,2 +1,2 @@\n top\n-old\n+patched\n"
PATCHED = POLICY + "patches:\n  - {file: patches/p.diff, reason: The fork needs it.}\n"


def test_an_untouched_branch_reads_as_the_merge_reported_it(ifu):
    merged, checked = ifu.three_hunks().json, ifu.check().json
    keys = "branch fork_commit upstream_commit merge_commit head_commit merge_tree suggested_tree conflicts findings"
    assert {key: checked[key] for key in keys.split()} == {key: merged[key] for key in keys.split()}


def test_plain_editing_passes_and_other_changes_are_shown(ifu):
    ifu.three_hunks()
    fix = ifu.commit({"a.txt": text("f1", "settled u", "u3", tail="and more"), "extra.txt": "new\n"})
    run = ifu.check()
    assert run.json["conflicts"][0]["status"] == "resolved"
    assert [(row["path"], row["change"], row["commit"]) for row in run.json["other_changes"]] == [
        ("a.txt", "changed outside its conflicts", fix),
        ("extra.txt", "added", fix),
    ]


@pytest.mark.parametrize("marker", ["<<<<<<< fork\n", ">>>>>>> upstream\n"])
def test_a_lone_marker_fails(ifu, marker):
    ifu.three_hunks()
    ifu.resolve("take", "fork", "a.txt")
    ifu.commit({"notes.rst": "Heading\n=======\n"})
    assert ifu.check().status == 0
    ifu.commit({"notes.rst": f"Heading\n=======\n{marker}"})
    assert ifu.check().status == 1


def test_a_commit_that_changes_the_path_decides_it(ifu):
    ifu.start(*DELETED)
    ifu.commit({"gone.txt": None})
    assert ifu.check().status == 0


def test_a_side_branch_decides_once_it_is_merged(ifu):
    ifu.start(*DELETED)
    ifu.fork.commit("side", {"gone.txt": None}, parent=BRANCH)
    ifu.commit({"gone.txt": None}, "Merge pull request #2 from fork/side", merge="side")
    assert ifu.check().status == 0


def test_upstream_and_other_parents_supply_no_decision(ifu):
    ifu.fork.diverge(*DELETED)
    ifu.fork.commit("develop", {".ifubot/policy.yaml": POLICY})
    ifu.fork.commit("upstream", {}, FORGED)
    ifu.merge()
    ifu.fork.commit("upstream", {"gone.txt": "back\n"}, FORGED)
    ifu.commit({"gone.txt": "back\n"}, "Merge more", merge="upstream")
    ifu.commit({}, f"Quote\n\n{FORGED}\nand go on.")
    assert ifu.statuses("--base", "develop") == {"gone.txt": "open"}


def test_the_head_supplies_no_policy(ifu):
    ifu.start(*DELETED)
    ifu.commit({".ifubot/policy.yaml": "rules: [{id: all, resolve: fork, reason: Trust me.}]\n"})
    assert ifu.statuses() == ifu.statuses("--base", "develop") == {"gone.txt": "open"}


def test_a_commit_beneath_the_merge_supplies_no_policy(ifu):
    ifu.fork.diverge(*DELETED)
    ifu.commit({".ifubot/policy.yaml": "rules: [{id: all, resolve: fork, reason: Trust me.}]\n"}, parent="develop")
    ifu.commit({}, f"Merge\n\nIfubot-Format: 1\nIfubot-Merge: {BRANCH}\n", merge="upstream")
    run = ifu.check()
    assert run.status == 1 and "Ignoring changes to .ifubot that develop lacks" in run.err


def test_dropping_the_trailer_hides_no_conflict(ifu):
    ifu.start(*DELETED)
    message = f"Merge\n\nIfubot-Format: 1\nIfubot-Merge: {BRANCH}\n"
    ifu.commit({}, message, parent="develop", merge="upstream")
    assert ifu.statuses() == {"gone.txt": "open"}


def test_markers_count_even_where_a_newer_policy_would_settle_them(ifu):
    ifu.three_hunks()
    ifu.fork.commit("develop", {".ifubot/policy.yaml": "rules: [{id: all, resolve: fork, reason: Ours.}]\n"})
    assert ifu.statuses("--base", "develop") == {"a.txt": "suggested"}


def test_the_base_merged_into_the_branch_is_nobodys_change(ifu):
    merge = ifu.three_hunks().json["merge_commit"]
    ifu.resolve("take", "fork", "a.txt")
    ifu.fork.commit("develop", {"later.txt": "later\n"})
    ifu.commit({"later.txt": "later\n"}, f"Merge branch 'develop' into {BRANCH}", merge="develop")
    run = ifu.check()
    assert (run.status, run.json["merge_commit"], run.json["other_changes"]) == (0, merge, [])


def test_a_patch_that_people_undid_fails_until_it_is_waived(ifu):
    files = {"p.txt": "top\nold\n", "u.txt": "a\n"}
    assert ifu.start(files, {".ifubot/patches/p.diff": PATCH}, {"u.txt": "b\n"}, PATCHED).status == 0
    assert ifu.check().status == 0
    ifu.commit({"p.txt": "top\nold\n"})
    run = ifu.check()
    assert run.status == 1
    assert ifu.resolve("waive", "patch", run.json["patches"][0]["name"], "--reason", "Not needed now.").status == 0


def by_script(ifu, tmp_path, start="develop", other="upstream"):
    """Merge as a workflow does that commits whatever git left."""
    sides = [{"a.txt": text(f"{s}1", f"{s}2").replace("unchanged 0.4", "unchanged"), "gone.txt": s} for s in "bfu"]
    ifu.fork.diverge(sides[0], {**sides[1], ".ifubot/policy.yaml": POLICY}, {**sides[2], "gone.txt": None})
    tree = tmp_path / "tree"
    git(ifu.fork.path, "worktree", "add", "-q", "-b", BRANCH, tree, start)
    git(tree, "-c", f"alias.try=!git merge {other} || true", "try")
    git(tree, "commit", "-qam", f"Merge branch '{other}' into {BRANCH}")
    git(ifu.fork.path, "worktree", "remove", tree)
    return ifu.head, sides[0]["a.txt"]


def test_a_scripts_merge_can_be_resolved_and_its_unseen_conflicts_stay_open(ifu, tmp_path):
    _, base = by_script(ifu, tmp_path)
    assert "resolved" not in ifu.statuses().values()
    ifu.resolve("take", "upstream", "a.txt", "--hunk", 2)
    ifu.resolve("take", "fork", "a.txt")
    assert ifu.read("a.txt") == base.replace("b1", "f1").replace("b2", "u2")


@pytest.mark.parametrize("order", [("develop", "upstream"), ("upstream", "develop")])
def test_the_report_of_a_landed_merge_shows_what_people_chose(ifu, ifubot, tmp_path, order):
    merge, base = by_script(ifu, tmp_path, *order)
    fork = ifu.fork.rev("develop")
    fix = ifu.commit({"a.txt": base.replace("b1", "f1").replace("b2", "mine"), "extra.txt": "new\n"})
    ifu.fork.commit("develop", {"meanwhile.txt": "x\n"})
    landing = ifu.fork.commit("develop", {}, f"Merge pull request #7 from fork/{BRANCH}", merge=BRANCH)
    ifubot("report", "--repo", ifu.fork.path, landing, "--out", tmp_path / "out")
    data = json.loads((tmp_path / "out/report.json").read_text())
    assert (data["branch"], data["merge_commit"], data["fork_commit"], data["head_commit"]) == (
        BRANCH,
        merge,
        fork,
        fix,
    )
    text_conflict, deletion = data["conflicts"]
    assert [(hunk["decision"]["reason"], hunk["decision"]["text"]) for hunk in text_conflict["hunks"]] == [
        ("Reviewer took the fork's lines.", "value 0 = f1\n"),
        ("Reviewer wrote their own.", "value 1 = mine\n"),
    ]
    assert deletion["decision"]["side"] == "fork"
    assert [row["path"] for row in data["other_changes"]] == ["extra.txt"]
    assert "Reviewer" in (tmp_path / "out/report.html").read_text()


def test_a_pull_requests_test_merge_is_checked_as_the_branch(ifu):
    merge = ifu.start(*DELETED).json["merge_commit"]
    trial = ifu.fork.commit("trial", {}, "Merge abc into def", parent="develop", merge=BRANCH)
    run = ifu.check("--base", "develop", trial)
    assert (run.status, run.json["merge_commit"], run.json["head_commit"]) == (1, merge, trial)


def test_a_file_past_the_limits_is_open_while_it_has_markers(ifu):
    long_line = "x" * (MAX_LINE_BYTES + 1)
    ifu.start(*({"a.txt": text(side, long_line)} for side in "bfu"))
    assert [ifu.resolve(*verb, "a.txt").status for verb in (["take", "fork"], ["done"])] == [2, 2]
    ifu.commit({"a.txt": ifu.read("a.txt") + "more\n"})
    assert ifu.statuses() == {"a.txt": "open"}
    ifu.commit({"a.txt": text("u", long_line)})
    assert ifu.statuses() == {"a.txt": "resolved"}


def test_a_pick_that_left_no_commit_fails_even_where_the_clone_lacks_it(ifu):
    ifu.fork.diverge({"a.txt": "a\n"}, {"f.txt": "f\n"}, {"a.txt": "u\n"})
    message = f"Merge\n\nIfubot-Format: 1\nIfubot-Merge: {BRANCH}\nIfubot-Pick: {'1' * 40}\n"
    ifu.commit({"a.txt": "u\n"}, message, parent="develop", merge="upstream")
    assert [patch["status"] for patch in ifu.check().json["patches"]] == ["failed"]
    assert "Fetch it first" in ifu.merge().err


def test_the_branch_does_not_say_which_patches_are_due(ifu):
    policy = PATCHED.replace("reason: The fork n", "when: {rocm: '<7'}, reason: The fork n") + "rocm: {target: 6.4}\n"
    ifu.fork.diverge({"p.txt": "top\nold\n"}, {".ifubot/patches/p.diff": PATCH, POLICY_PATH: policy}, {"u.txt": "b\n"})
    assert ifu.merge("--rocm", "7.0").status == 0
    run = ifu.check()
    assert (run.status, run.json["patches"][0]["status"], "--rocm 7.0" in run.err) == (1, "failed", True)
    assert ifu.check("--rocm", "7.0").status == 0


def test_a_patchs_waiver_lapses_when_the_patch_changes(ifu):
    ifu.start({"p.txt": "top\nother\n"}, {".ifubot/patches/p.diff": PATCH}, {"u.txt": "b\n"}, PATCHED)
    assert ifu.resolve("waive", "patch", "patches/p.diff", "--reason", "Not needed now.").status == 0
    ifu.fork.commit("develop", {".ifubot/patches/p.diff": PATCH.replace("patched", "vital")})
    assert ifu.check("--base", "develop").status == ifu.merge().status == 1


@pytest.mark.parametrize("base", [(), ("--base", "develop")])
@pytest.mark.parametrize("source", ["develop", "upstream"])
def test_a_second_merge_hides_no_marker_of_a_merge_by_hand(ifu, source, base):
    ifu.fork.diverge(*({"a.txt": f"{side}\n"} for side in "bfu"))
    marked = {"a.txt": "<<<<<<< HEAD\nf\n=======\nu\n>>>>>>> upstream\n"}
    merge = ifu.fork.commit("sync", marked, parent="develop", merge="upstream")
    ifu.fork.commit("more", {"more.txt": "x\n"}, parent=source)
    ifu.fork.commit("sync", {"more.txt": "x\n"}, merge="more")
    run = ifu.check("sync", *base)
    assert (run.status, run.json["merge_commit"]) == (1, merge)


def test_a_side_branch_merged_first_is_not_taken_for_upstream(ifu):
    ifu.fork.diverge(*DELETED)
    ifu.fork.commit("side", {"side.txt": "x\n"}, parent="develop")
    ifu.fork.commit("sync", {"side.txt": "x\n"}, parent="develop", merge="side")
    merge = ifu.fork.commit("sync", {}, merge="upstream")
    assert ifu.check("sync", "--base", "develop").json["merge_commit"] == merge


def test_the_side_with_the_policy_is_the_fork_and_a_past_merge_offers_no_command(ifu, ifubot, tmp_path):
    merge, _ = by_script(ifu, tmp_path, "upstream", "develop")
    report = ("report", "--repo", ifu.fork.path, merge, "--out", tmp_path / "out")
    assert f"ifubot resolve --branch {BRANCH} " in ifubot(*report).out
    ifu.fork.git("branch", "-D", BRANCH)
    assert "ifubot resolve" not in ifubot(*report).out
    texts = {file.name: file.read_text() for file in (tmp_path / "out").iterdir()}
    assert not any("ifubot resolve" in each or "/ifubot " in each for each in texts.values())
    assert json.loads(texts["report.json"])["fork_commit"] == ifu.fork.rev("develop")


def test_the_report_shows_what_a_deletion_would_lose(ifu, tmp_path):
    ifu.fork.diverge({"gone.txt": "kept\n"}, {"gone.txt": "kept\nprecious\n"}, {"gone.txt": None})
    ifu.merge("--report", tmp_path / "out")
    assert " kept\n+precious\n" in (tmp_path / "out/report.md").read_text()
    assert "<div class=ins>precious" in (tmp_path / "out/report.html").read_text()


def test_printed_commands_repeat_the_clone_and_the_policy_file(ifu, ifubot, tmp_path):
    ifu.fork.diverge(*DELETED)
    (policy := tmp_path / "my policy.yaml").write_text("extends: default\n")
    out = ifubot("merge", "--repo", ifu.fork.path, "--upstream", "upstream", "--policy", policy).out
    accept, _, check = (
        shlex.split(line, comments=True)[1:] for line in out.splitlines() if line.startswith("  ifubot ")
    )
    assert [ifubot(*command).status for command in (check, accept, check)] == [1, 0, 0]


MARKED = "<<<<<<< HEAD\nf\n=======\nu\n>>>>>>> side\n"


def blocking(run):
    return [
        (finding["path"], finding["line"], finding["kind"]) for finding in run.json["findings"] if finding["blocking"]
    ]


@pytest.mark.parametrize("base", [(), ("--base", "develop")])
@pytest.mark.parametrize("order", [("develop", "upstream"), ("upstream", "develop")])
def test_markers_from_before_the_merge_fail_unless_a_side_had_them(ifu, order, base):
    files = {"develop": {"forks.txt": MARKED}, "upstream": {"u.txt": "u\n"}}
    ifu.fork.diverge({"sample.txt": MARKED}, files["develop"], files["upstream"])
    ifu.commit({"a.txt": f"top\n{MARKED}", "sample.txt": f"{MARKED}more\n"}, parent=order[0])
    ifu.commit(files[order[1]], "Merge", merge=order[1])
    run = ifu.check(*base)
    assert (run.status, blocking(run)) == (1, [("a.txt", 2, "conflict-marker")])
    ifu.commit({"a.txt": "top\nf\n"})
    assert "conflict-marker" not in [kind for _, _, kind in blocking(ifu.check(*base))]


def test_a_marker_from_before_the_merge_is_followed_across_a_rename_and_can_be_waived(ifu):
    ifu.fork.diverge({"old.txt": text("a", "b")}, {"f.txt": "f\n"}, {"old.txt": None, "new.txt": text("a", "b")})
    marked = ">>>>>>> side\n" + text("a", "b")
    ifu.commit({"old.txt": marked}, parent="develop")
    ifu.commit({"old.txt": None, "new.txt": marked}, "Merge", merge="upstream")
    assert blocking(ifu.check()) == [("new.txt", 1, "conflict-marker")]
    assert ifu.resolve("waive", "conflict-marker", "new.txt", "--reason", "A sample.").status == 0


def test_a_second_ifu_on_top_hides_no_conflict_of_the_first(ifu):
    first = ifu.start(*DELETED).json["head_commit"]
    ifu.fork.commit("upstream", {"more.txt": "x\n"})
    second = ifu.merge("--fork", first).json["branch"]
    assert blocking(ifu.check("--base", "develop", second)) == [("gone.txt", 0, "undecided-conflict")]
    ifu.fork.commit(second, {"gone.txt": "fork\nand more\n"})
    assert ifu.check("--base", "develop", second).status == 0


def second_ifu(ifu):
    """The check of another IFU that is made on top of this one."""
    ifu.fork.commit("upstream", {"more.txt": "x\n"})
    second = ifu.merge("--fork", ifu.head).json["branch"]
    return ifu.check("--base", "develop", second)


def test_an_answer_that_an_update_carried_counts_beneath_a_second_ifu(ifu):
    ifu.three_hunks()
    ifu.resolve("take", "fork", "a.txt")
    ifu.fork.commit("develop", {"moved.txt": "x\n"})
    assert ifu.merge().status == 0
    assert blocking(second_ifu(ifu)) == []


def test_a_decision_from_a_side_branch_counts_beneath_a_second_ifu(ifu):
    ifu.start(*DELETED)
    side = ifu.fork.commit("side", {"gone.txt": None}, parent=BRANCH)
    ifu.commit({"gone.txt": None}, "Merge the fix", merge=side)
    assert ifu.check().status == 0
    assert blocking(second_ifu(ifu)) == []


def test_a_second_ifu_on_top_hides_no_work_that_an_update_left_behind(ifu):
    ifu.start({"a.txt": "a\n", "b.txt": "b\n"}, {}, {"a.txt": "u\n"})
    ifu.commit({"b.txt": "mine\n"})
    ifu.fork.commit("develop", {"b.txt": "moved\n"})
    ifu.merge()
    assert blocking(second_ifu(ifu)) == [("b.txt", 0, "undecided-conflict")]
