import pytest

from tests.branch.ifu import BRANCH, POLICY, text
from tests.history import Special

OLD, FORKS, UPSTREAMS = (Special("160000", digit * 40) for digit in "123")
BROKEN = (
    {"a.py": "import os\n\n\ndef f():\n    return 1\n"},
    {"a.py": "import os\n\n\ndef f():\n    return os.sep\n"},
    {"a.py": "import sys\n\n\ndef f():\n    return 1\n"},
)


def hunks_named(run):
    return {row["command"].partition("--hunk ")[2][:1] for row in run.json["remaining"]}


def test_lists_what_is_left_with_stable_hunk_numbers(ifu):
    ifu.three_hunks()
    assert hunks_named(ifu.resolve("--json")) == {"1", "3"}
    run = ifu.resolve("take", "fork", "a.txt", "--hunk", 1, "--json")
    assert run.status == 1
    assert hunks_named(run) == {"3"}


def test_taking_a_side_keeps_clean_changes_and_settled_hunks(ifu):
    ifu.three_hunks()
    assert ifu.resolve("take", "fork", "./a.txt").status == 0
    assert ifu.read("a.txt") == text("f1", "settled u", "f3", tail="clean")
    assert ifu.fork.git("log", "-1", "--format=%an %cn", BRANCH) == b"Reviewer Reviewer\n"
    hunks = ifu.check().json["conflicts"][0]["hunks"]
    assert [hunk["decision"]["resolver"] for hunk in hunks] == ["person", "rule", "person"]
    assert hunks[0]["decision"]["commits"][0]["id"] == ifu.head


def test_a_settled_hunk_can_be_overruled_by_number(ifu):
    ifu.three_hunks()
    ifu.resolve("take", "fork", "a.txt", "--hunk", 2)
    ifu.resolve("take", "upstream", "a.txt")
    ifu.resolve("take", "both", "a.txt", "--hunk", 3)
    assert ifu.read("a.txt") == text("u1", "settled f", "f3\nvalue 2 = u3", tail="clean")


def test_equal_hunks_keep_their_own_numbers(ifu):
    ifu.start(*({"a.txt": text(side, side, side).replace("value 1", "value 0")} for side in "bfu"))
    ifu.resolve("take", "upstream", "a.txt", "--hunk", 1)
    ifu.resolve("take", "fork", "a.txt", "--hunk", 2)
    ifu.resolve("take", "upstream", "a.txt", "--hunk", 3)
    assert ifu.read("a.txt") == text("u", "f", "u").replace("value 1", "value 0")


def test_an_edit_beside_a_hunk_survives(ifu):
    ifu.three_hunks()
    ifu.commit({"a.txt": "mine\n" + ifu.read("a.txt")})
    ifu.resolve("take", "upstream", "a.txt")
    assert ifu.read("a.txt") == "mine\n" + text("u1", "settled u", "u3", tail="clean")


def test_an_edit_between_the_markers_is_not_overwritten(ifu):
    ifu.three_hunks()
    head = ifu.commit({"a.txt": ifu.read("a.txt").replace("f1", "half done")})
    run = ifu.resolve("take", "upstream", "a.txt")
    assert (run.status, ifu.head) == (2, head) and "hunk 1" in run.err


@pytest.mark.parametrize("path", ["a b.txt", "-a.txt", "a\nb.txt", "caf\udce9.txt"])
def test_bytes_modes_and_odd_paths_survive(ifu, path):
    ifu.start(*({path: Special("100755", f"top\r\n\r\n{side}")} for side in "bfu"))
    assert ifu.resolve("take", "both", "--", path).status == 0
    assert ifu.read(path) == "top\r\n\r\nf\r\nu"
    assert b"100755" in ifu.fork.git("ls-tree", BRANCH)


def test_both_sides_of_a_first_line_share_one_byte_order_mark(ifu):
    ifu.start(*({"a.txt": f"\ufeff{side}\nend\n"} for side in "bfu"))
    ifu.resolve("take", "both", "a.txt")
    assert ifu.read("a.txt") == "\ufefff\nu\nend\n"


def test_accepting_everything_gives_the_suggested_tree(ifu):
    sides = [{"a.txt": text(side, side), "gone.txt": side} for side in ("base", "fork", "upstream")]
    sides[1]["gone.txt"] = None
    merged = ifu.start(*sides, policy="rules: []\n").json
    assert "suggested" in {conflict["status"] for conflict in merged["conflicts"]}
    ifu.resolve("accept")
    assert ifu.fork.rev(f"{BRANCH}^{{tree}}") == merged["suggested_tree"]
    assert "suggested" not in ifu.statuses().values()
    assert ifu.resolve("accept").status == 2


@pytest.mark.parametrize(("side", "expected"), [("fork", FORKS), ("upstream", UPSTREAMS)])
def test_a_conflict_without_markers_needs_a_decision_even_for_the_side_in_the_tree(ifu, side, expected):
    ifu.start({"sub": OLD}, {"sub": FORKS}, {"sub": UPSTREAMS})
    ifu.commit({"other.txt": "unrelated\n"})
    assert ifu.statuses() == {"sub": "open"}
    assert ifu.resolve("take", side, "sub").status == 0
    assert ifu.fork.rev(f"{BRANCH}:sub") == expected.content
    assert ifu.check().json["conflicts"][0]["decision"]["side"] == side


def test_done_keeps_what_the_branch_has(ifu):
    ifu.start({"a.txt": "base\n"}, {"a.txt": "fork\n"}, {"a.txt": None})
    assert ifu.resolve("done", "a.txt").status == 0
    assert ifu.read("a.txt") == "fork\n"


def test_a_side_of_a_rename_settles_all_its_paths(ifu):
    content = text("a", "b")
    ifu.start({"old": content}, {"old": None, "ours": content}, {"old": None, "theirs": content})
    ifu.resolve("take", "fork", "ours")
    ifu.resolve("take", "upstream", "ours")
    assert set(ifu.statuses().values()) == {"resolved"}
    assert [ifu.read(path) for path in ("old", "ours", "theirs")] == [None, None, content]


def test_taking_a_withheld_path_keeps_the_forks_own_change(ifu):
    merged = ifu.start({"kept.cfg": text("a", "b")}, {"kept.cfg": text("f", "b")}, {"kept.cfg": text("a", "u")})
    assert merged.json["withheld"]
    ifu.resolve("take", "upstream", "kept.cfg")
    assert ifu.read("kept.cfg") == text("f", "u")
    assert not ifu.check().json["withheld"]


WRONG = [
    (["take", "fork", "a.tx"], "Did you mean a.txt?"),
    (["take", "fork", "/home/reviewer/clone/a.txt"], "Did you mean a.txt?"),
    (["--base", "", "accept"], "unset variable"),
    (["--branch", "", "accept"], "unset variable"),
    (["take", "fork", "../../etc/passwd"], "not one of this merge's conflicts"),
    (["take", "fork", "a.txt", "--hunk", 4], "numbered 1 to 3"),
    (["take", "fork", "a.txt", "--hunk", 0], "numbered 1 to 3"),
    (["take", "ours", "a.txt"], "'fork', 'upstream', 'both'"),
    (["accept", "a.txt", "--hunk", 1, "--suggestion", 9], "no suggestion 9"),
    (["accept", "--hunk", 1], "need a PATH"),
    (["done", "a.txt"], "still has conflict markers"),
    (["waive", "syntax", "a.txt", "--reason", "Fine."], "no blocking finding"),
    (["waive", "syntax", "a.txt", "--reason", " "], "needs a reason"),
    (["--branch", "nowhere", "accept"], "is no commit"),
    (["--branch", "upstream", "accept"], "no merge of its own"),
    (["take", "fork", "a.txt", "--push"], "needs a remote"),
]


def test_a_wrong_command_says_why_and_changes_nothing(ifu):
    head = ifu.three_hunks().json["head_commit"]
    for arguments, said in WRONG:
        run = ifu.resolve(*arguments)
        assert (run.status, ifu.head) == (2, head), arguments
        assert said in run.err


def test_several_branches_must_be_told_apart(ifu):
    ifu.three_hunks()
    ifu.fork.git("branch", "develop_IFU_20260101", BRANCH)
    assert f"{BRANCH}, develop_IFU_20260101" in ifu.resolve().err
    assert ifu.resolve("take", "fork", "a.txt", "--branch", BRANCH).status == 0


def test_a_waiver_holds_until_the_content_changes_and_survives_an_update(ifu):
    (finding,) = [finding for finding in ifu.start(*BROKEN).json["findings"] if finding["blocking"]]
    assert ifu.resolve("waive", finding["kind"], "a.py", "--reason", "Injected\nat run time.").status == 0
    ifu.fork.commit("develop", {"new.txt": "new\n"})
    assert ifu.merge().status == 0
    ifu.commit({"a.py": "# moved down\n" + ifu.read("a.py")})
    assert [f["waiver"] for f in ifu.check().json["findings"] if f["kind"] == finding["kind"]] == [
        "Injected at run time."
    ]
    ifu.commit({"a.py": ifu.read("a.py") + "\n\ndef g():\n    return other.sep\n"})
    assert ifu.check().status == 1


def test_a_carried_patch_stays_when_a_whole_path_is_taken(ifu):
    patch = "--- a/kept.cfg\n+++ b/kept.cfg\n@@ -1,2 +1,2 @@\n-value 0 = a\n+value 0 = patched\n unchanged 0.0\n"
    policy = POLICY + "patches:\n  - {file: p.diff, reason: The fork needs it.}\n"
    ifu.start({"kept.cfg": text("a", "b")}, {".ifubot/p.diff": patch}, {"kept.cfg": text("a", "u")}, policy)
    assert ifu.resolve("take", "upstream", "kept.cfg").status == 0
    assert ifu.read("kept.cfg") == text("patched", "u")
