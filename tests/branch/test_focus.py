"""A step on one file, which leaves the others unread."""

import pytest

from tests.branch.ifu import BRANCH, POLICY, text

SIDES = [{name: text(side, f"settled {side}", side) for name in ("a.txt", "b.txt", "c.txt")} for side in "bfu"]
PATCH = "--- a/{0}\n+++ b/{0}\n@@ -6,2 +6,2 @@\n unchanged 0.4\n-end\n+patched\n"


def test_the_other_files_are_named_until_the_last_step_gives_the_verdict(ifu):
    ifu.start(*SIDES)
    run = ifu.resolve("take", "fork", "a.txt", "--hunk", 1)
    assert run.status == 1 and "a.txt --hunk 3" in run.out and run.out.endswith("in full\n  b.txt\n  c.txt\n")
    run = ifu.resolve("take", "fork", "a.txt")
    assert run.status == 1 and "2 other files" in run.out
    ifu.commit({"b.txt": text("u", "settled u", "u")})
    run = ifu.resolve("take", "fork", "c.txt")
    assert run.status == 0 and "3 conflicts resolved" in run.out


def test_json_lists_every_file(ifu):
    ifu.start(*SIDES)
    rows = ifu.resolve("take", "fork", "a.txt", "--json").json["remaining"]
    assert [row["where"].partition(":")[0] for row in rows] == ["b.txt", "b.txt", "c.txt", "c.txt"]


@pytest.mark.parametrize("path", ["a.txt", "b.txt", "c.txt"])
def test_with_a_patch_the_step_is_the_same_as_after_a_whole_merge(ifu, path):
    base, fork, upstream = ({"a.txt": text(s), "b.txt": text(s), "c.txt": text(f"settled {s}")} for s in "bfu")
    fork |= {path: fork[path].replace("end", "patched"), ".ifubot/p.diff": PATCH.format(path)}
    merged = ifu.start(base, fork, upstream, POLICY + "patches: [{file: p.diff, reason: The fork needs it.}]\n").json
    trees = set()
    for flags in ([], ["--json"]):
        ifu.fork.git("branch", "-f", BRANCH, merged["head_commit"])
        assert ifu.resolve("take", "upstream", "a.txt", *flags).status == 1
        trees.add(ifu.fork.rev(f"{BRANCH}^{{tree}}"))
    assert len(trees) == 1 and ifu.read("a.txt") == text("u", tail="patched" if path == "a.txt" else "end")
    assert (merged["patches"][0]["status"] == "applied") == (path == "c.txt")


def test_markers_that_a_side_had_are_no_reason_to_withhold_the_verdict(ifu):
    sample = "<<<<<<< fork\nf\n=======\nu\n>>>>>>> upstream\n"
    ifu.start(*({"a.txt": text(side), "b.txt": text(side) + sample} for side in "bfu"))
    ifu.resolve("take", "fork", "b.txt")
    assert ifu.resolve("take", "fork", "a.txt").status == 0
