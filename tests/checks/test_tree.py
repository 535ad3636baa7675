"""What people do to an IFU branch. Faults of the merge itself are case folders."""

import pytest

from tests.history import Special

BASE = "".join(f"step_{number} = {number}\n" for number in range(12))
OWN = "wavefront = query_device(64)\n"
FORK = BASE.replace("step_1 = 1", "step_1 = 'fork'").replace("step_8 =", "query_device = int\n" + OWN + "step_8 =")
UPSTREAM = BASE.replace("step_1 = 1", "step_1 = 'upstream'")
SETTLED = FORK.replace("'fork'", "'upstream'")
MANUAL = {".ifubot/policy.yaml": "rules:\n  - {id: by-hand, resolve: manual}\n"}


@pytest.fixture
def after(fork, merge, ifubot):
    """The findings once a person has committed these files on the IFU branch."""

    def commit(files):
        branch = merge().json["branch"]
        fork.commit(branch, files, author="Fork Developer")
        report = ifubot("check", "--repo", fork.path, "--base", "develop", branch, "--json").json
        return [(f["path"], f["kind"], f["blocking"], f["line"], f["message"]) for f in report["findings"]]

    return commit


@pytest.fixture
def conflicted(fork):
    fork.diverge({"a.py": BASE, **MANUAL}, {"a.py": FORK}, {"a.py": UPSTREAM})


@pytest.mark.parametrize(
    "files",
    [
        {"a.py": SETTLED},
        {"a.py": SETTLED.replace("\n", "\r\n")},
        {"a.py": SETTLED.replace("(64)", "(32)")},
        {"a.py": SETTLED.replace("(64)", "(\n    64\n)")},
        {"a.py": UPSTREAM, "b.py": "query_device = int\n" + OWN},
        {"other.txt": "The conflict waits.\n"},
    ],
    ids=["hunk-settled", "line-endings", "edited", "wrapped", "moved", "untouched"],
)
def test_no_fork_line_is_lost(conflicted, after, files):
    assert after(files) == []


@pytest.mark.parametrize("content", [SETTLED.replace(OWN, ""), UPSTREAM, None], ids=["line", "wholesale", "file"])
def test_fork_lines_dropped_outside_the_hunks_block(conflicted, after, content):
    [(path, kind, blocking, _, message)] = after({"a.py": content})
    assert (path, kind, blocking) == ("a.py", "lost-fork-lines", True) and "query_device" in message


@pytest.mark.parametrize("content", ["one line\n", "\0binary", Special("120000", "target")])
def test_a_file_that_only_the_fork_had_is_missed(fork, after, content):
    fork.diverge({"a": "1\n"}, {"own file": content}, {"a": "2\n"})
    assert [found[:3] for found in after({"own file": None})] == [("own file", "lost-fork-lines", True)]


@pytest.mark.parametrize("marker", ["<<<<<<< HEAD", "||||||| base", "=======", ">>>>>>> upstream"])
def test_a_marker_that_a_person_leaves_blocks(conflicted, after, marker):
    found = after({"a.py": SETTLED.replace("step_2", f"{marker}\nstep_2")})
    assert [finding[:4] for finding in found] == [("a.py", "conflict-marker", True, 3)]


def test_a_file_that_only_a_person_wrote_is_checked(conflicted, after):
    assert [found[:4] for found in after({"new.json": "{\n"})] == [("new.json", "syntax", True, 2)]


def test_a_finding_beside_a_conflict_has_the_line_of_the_marked_file(fork, merge):
    fork.diverge(
        {"a.py": "import os\n\n" + BASE, **MANUAL},
        {"a.py": "import os\n\n" + FORK + "os.sync()\n"},
        {"a.py": "\n" + UPSTREAM},
    )
    report = merge().json
    [finding] = report["findings"]
    assert fork.read(report["head_commit"], "a.py").splitlines()[finding["line"] - 1] == b"os.sync()"


def test_a_file_past_the_size_limit_is_said_to_be_unchecked(fork, merge):
    middle = "a\nb\n" + "x" * 8_000_000 + "\nc\nd\n"
    fork.diverge({"big": middle}, {"big": "fork\n" + middle}, {"big": middle + "upstream\n"})
    assert [(f["kind"], f["blocking"]) for f in merge().json["findings"]] == [("unchecked", False)]


def test_a_line_that_both_sides_added_while_upstream_removed_its_twin_is_not_lost(fork, merge):
    base = "sync()\n" + BASE
    fork.diverge({"a": base}, {"a": base + "sync()\n"}, {"a": BASE + "sync()\n"})
    assert merge().json["findings"] == []


def test_a_half_settled_file_is_checked_beside_its_markers(fork, merge, after):
    second = ("step_11 = 11", "step_11 = 'fork'"), ("step_11 = 11", "step_11 = 'upstream'")
    fork.diverge({"a.py": BASE, **MANUAL}, {"a.py": FORK.replace(*second[0])}, {"a.py": UPSTREAM.replace(*second[1])})
    marked = fork.read(merge("--dry-run").json["head_commit"], "a.py").decode()
    settled = marked.partition(">>>>>>> upstream\n")[2] + "last = misspelt\n"
    findings = after({"a.py": settled})
    assert [finding[1:4] for finding in findings] == [("undefined-name", True, settled.count("\n"))]


@pytest.mark.parametrize(("rocm", "status"), [("7.2", "out-of-range"), ("6.4", "failed")])
def test_the_lines_of_a_lifted_patch_are_its_own_affair_and_not_lost(fork, merge, ifubot, rocm, status):
    patch = "--- a/a.py\n+++ b/a.py\n@@ -2,2 +2,3 @@\n step_1 = 1\n+workaround = True\n step_2 = 2\n"
    policy = "patches:\n  - {file: old.diff, reason: Old., when: {rocm: '<7.2'}}\n"
    own = {".ifubot/policy.yaml": policy, ".ifubot/old.diff": patch}
    upstream = BASE + "step_12 = 12\n"
    fork.diverge(
        {"a.py": BASE}, own | {"a.py": BASE.replace("step_2 =", "workaround = True\nstep_2 =")}, {"a.py": upstream}
    )
    made = merge("--rocm", rocm).json
    fork.commit(made["branch"], {"a.py": upstream + "step_13 = 13\n"}, author="Fork Developer")
    report = ifubot("check", "--repo", fork.path, "--base", "develop", made["branch"], "--rocm", rocm, "--json").json
    assert made["findings"] == []
    assert [finding["kind"] for finding in report["findings"]] + [p["status"] for p in report["patches"]] == ([status])


def test_removing_a_marker_that_the_fork_had_loses_no_line(fork, after):
    fork.diverge({"notes.txt": "one\n", "a": "1\n"}, {"notes.txt": "one\n<<<<<<< HEAD\ntwo\n"}, {"a": "2\n"})
    assert after({"notes.txt": "one\ntwo\n"}) == []


def test_a_banner_that_begins_like_a_marker_can_be_lost(fork, after):
    fork.diverge({"notes.txt": "one\n", "a": "1\n"}, {"notes.txt": "one\n======== ROCm ========\n"}, {"a": "2\n"})
    assert len(after({"notes.txt": "one\n"})) == 1
