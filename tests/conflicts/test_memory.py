"""What people did in earlier merges, read from real histories."""

import pytest

BRANCH = "develop_IFU_20260101"
MARKED = "<<<<<<< HEAD\nblock = 64\n=======\nblock = 128\n>>>>>>> upstream"


def text(line):
    return {"launch.txt": f"first\nsecond\nthird\n{line}\nfourth\nfifth\nsixth\n"}


BASE, FORK, UPSTREAM, ANSWER = (text(f"block = {size}") for size in (256, 64, 128, "64 or 128"))


@pytest.fixture
def diverged(fork):
    fork.diverge(BASE, FORK, UPSTREAM)
    return fork


def land(fork, branch=BRANCH):
    files = {"launch.txt": fork.read(branch, "launch.txt")}
    fork.commit("develop", files, "Land the IFU", merge=branch)


def recur(fork):
    """Both sides go back to the base, sync, and make their changes again."""
    fork.commit("upstream", BASE)
    fork.commit("develop", BASE, "Sync", merge="upstream")
    fork.commit("develop", FORK)
    fork.commit("upstream", UPSTREAM)


def remembered(report):
    (conflict,) = report["conflicts"]
    (hunk,) = conflict["hunks"]
    found = [p["text"] for p in (hunk["decision"], *hunk["suggestions"]) if p and p["resolver"] == "memory"]
    return conflict["status"] if found else None, found


def test_a_resolution_that_landed_is_applied(diverged, merge):
    diverged.commit(BRANCH, ANSWER, "Merge", parent="develop", merge="upstream", author="Reviewer")
    land(diverged)
    recur(diverged)
    report = merge().json
    assert remembered(report) == ("resolved", ["block = 64 or 128\n"])
    assert diverged.read(report["merge_tree"], "launch.txt").decode() == ANSWER["launch.txt"]
    assert "Reviewer" in report["conflicts"][0]["hunks"][0]["decision"]["reason"]


def test_the_last_word_on_the_bots_branch_counts(diverged, merge):
    merge("--date", "2026-01-01")
    diverged.commit(BRANCH, FORK, "First try")
    diverged.commit(BRANCH, ANSWER, "After review")
    land(diverged)
    recur(diverged)
    assert remembered(merge().json) == ("resolved", ["block = 64 or 128\n"])


@pytest.mark.parametrize("branch", [BRANCH, "release/2.9_IFU_20260101"])
def test_a_resolution_on_another_branch_is_only_suggested(diverged, merge, branch):
    diverged.commit(branch, text(MARKED), "Merge", parent="develop", merge="upstream")
    diverged.commit(branch, ANSWER, "Fix the conflict")
    report = merge("--dry-run", "--date", "2026-02-01").json
    assert remembered(report) == ("suggested", ["block = 64 or 128\n"])
    assert diverged.read(report["suggested_tree"], "launch.txt").decode() == ANSWER["launch.txt"]


def test_another_hunk_is_not_the_same_hunk(diverged, merge):
    diverged.commit(BRANCH, ANSWER, "Merge", parent="develop", merge="upstream")
    diverged.commit("upstream", text("block = 512"))
    assert remembered(merge("--dry-run", "--date", "2026-02-01").json) == (None, [])


@pytest.mark.parametrize("left", [MARKED, "block = 64\n>>>>>>> upstream", "block = 64\n=======\nblock = 128"])
def test_a_resolution_that_held_markers_is_forgotten(diverged, merge, left):
    diverged.commit(BRANCH, text(left), "Merge", parent="develop", merge="upstream")
    land(diverged)
    recur(diverged)
    assert remembered(merge().json) == (None, [])


def test_the_bots_own_decision_is_no_memory(diverged, merge, tmp_path):
    (policy := tmp_path / "policy.yaml").write_text("rules: [{id: all, resolve: upstream, reason: For one merge.}]")
    assert merge("--date", "2026-01-01", "--policy", policy).json["conflicts"][0]["status"] == "resolved"
    diverged.commit(BRANCH, {"other.txt": "A person's commit to another file.\n"})
    land(diverged)
    recur(diverged)
    assert remembered(merge().json) == (None, [])


@pytest.mark.parametrize("by_bot", [False, True])
def test_a_file_that_the_fork_kept_deleted_stays_deleted(fork, merge, by_bot):
    fork.diverge(BASE | {"other.txt": "other\n"}, {"launch.txt": None}, UPSTREAM)
    if by_bot:
        assert merge("--date", "2026-01-01").json["conflicts"][0]["status"] == "suggested"
        fork.commit(BRANCH, {"launch.txt": None}, "Keep it deleted")
    else:
        fork.commit(BRANCH, {}, "Merge", parent="develop", merge="upstream")
    land(fork)
    fork.commit("upstream", ANSWER)
    report = merge().json
    assert report["conflicts"][0]["decision"]["resolver"] == "kept-deleted"
    assert fork.read(report["merge_tree"], "launch.txt") is None
