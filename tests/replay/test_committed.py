"""What counts as people's answer."""

import pytest

from tests.history import Special
from tests.replay.past import FILLER, MARKED, diverge, land, merge_by_hand, text


@pytest.mark.parametrize(
    ("committed", "verdict"),
    [
        (text("ours 0"), "agree"),
        (text("ours   0\n"), "agree"),
        (text("ours 0").replace("\n", "\r\n"), "agree"),
        (text("ours 0", last="tidied far from the conflict"), "agree"),
        (text("ours 0").replace("top\nours 0", "ours 0\ntop"), "reordered"),
        (text("  ours 0"), "differ"),
        (text("theirs 0"), "differ"),
        (None, "differ"),
    ],
)
def test_a_file_is_compared_but_for_layout_and_distant_edits(fork, verdicts, committed, verdict):
    diverge(fork, 0)
    merge_by_hand(fork, {"notes.txt": committed})
    assert verdicts("fork") == [("notes.txt", verdict)]


def test_markers_that_were_never_fixed_are_no_answer(fork, replay):
    diverge(fork, 0)
    merge_by_hand(fork, {"notes.txt": text(MARKED)})
    assert "Conflicted files: 1. Left out: 1" in replay().out


def test_the_fix_of_committed_markers_counts_and_later_work_does_not(fork, verdicts):
    own, other = diverge(fork, 0)
    merge_by_hand(fork, {"notes.txt": text(MARKED)})
    fork.commit("develop", {"other.txt": "unrelated\n"})
    fork.commit("develop", {"notes.txt": other}, "Fix the conflict")
    fork.commit("develop", {"notes.txt": own}, "Later work")
    assert (verdicts("upstream"), verdicts("fork")) == ([("notes.txt", "agree")], [("notes.txt", "differ")])


def test_a_second_thought_before_landing_counts_too(fork, verdicts):
    own, other = diverge(fork, 0)
    merge_by_hand(fork, {"notes.txt": own}, "ifu")
    fork.commit("ifu", {"notes.txt": other})
    land(fork, "ifu")
    assert verdicts("upstream") == verdicts("fork") == [("notes.txt", "agree")]


def test_what_git_left_beside_markers_is_no_decision(fork, verdicts):
    fork.start({"notes.txt": text("start"), "old.txt": "old\n"})
    fork.commit("develop", {"old.txt": "changed\n"})
    fork.commit("upstream", {"old.txt": None})
    own, _ = diverge(fork, 0)
    merge_by_hand(fork, {"notes.txt": text(MARKED)}, "ifu")
    fork.commit("ifu", {"notes.txt": own, "old.txt": None})
    land(fork, "ifu")
    assert verdicts("fork") == [("notes.txt", "agree"), ("old.txt", "differ")]


def test_files_without_markers_are_compared_whole(fork, verdicts):
    def files(mark):
        return {"a.bin": f"\0{mark}", "link": Special("120000", mark), "module": Special("160000", mark * 40)}

    fork.diverge(files("1"), files("2"), files("3"))
    merge_by_hand(fork, {"link": files("3")["link"]})
    assert verdicts("fork") == [("a.bin", "agree"), ("link", "differ"), ("module", "agree")]


def test_ifubot_is_no_evidence_for_itself(fork, merge, replay, policy):
    def files(word):
        mixed = f"ruled {word}\n{FILLER}free {word}\n"
        return {"mixed.txt": mixed, **dict.fromkeys(("bots.txt", "tidied.txt", "overruled.txt"), text(f"ruled {word}"))}

    fork.diverge(files("start"), files("ours"), files("theirs"))
    rules = policy("rules: [{id: ruled, hunk: ruled, resolve: fork}, {id: rest, resolve: manual}]")
    branch = merge(*rules).json["branch"]
    work = {
        "mixed.txt": f"ruled ours\n{FILLER}free theirs\n",
        "tidied.txt": text("ruled ours", last="tidied"),
        "overruled.txt": text("ruled theirs"),
    }
    fork.commit(branch, work)
    land(fork, branch)
    answer = replay(*rules, "--json").json
    assert [(file["path"], file["verdict"]) for file in answer["files"]] == [
        ("mixed.txt", "open"),
        ("overruled.txt", "differ"),
    ]
    assert [(row["cases"], row["agree"]) for row in answer["resolvers"] if row["resolver"] == "rule"] == [(1, 0)]


def test_on_ifubots_branch_a_conflict_without_markers_counts_once_a_person_decides(fork, merge, ifubot, verdicts):
    fork.diverge({"old.txt": "old\n"}, {"old.txt": "changed\n"}, {"old.txt": None})
    branch = merge().json["branch"]
    assert verdicts("fork", branch) == []
    fork.git("config", "user.name", "Fork Developer")
    fork.git("config", "user.email", "developer@example.com")
    done = ifubot("resolve", "take", "fork", "old.txt", "--repo", fork.path, "--branch", branch)
    assert verdicts("fork", branch) == [("old.txt", "agree")], done.err
