"""Patches across one merge and several."""

import pytest

from tests.history import Special

LINES = "".join(f"line {number}\n" for number in range(30))
FIXED = LINES.replace("line 10\n", "line 10 fixed\n")
PATCH = ".ifubot/fix.patch"


def patch_of(fork, before, after, message="Fix line ten\n\nIt was wrong."):
    fork.git("update-ref", "-d", "refs/heads/draft")
    fork.commit("draft", before)
    fork.commit("draft", after, message, author="Patch Author")
    return fork.git("format-patch", "-1", "--stdout", "--full-index", "draft")


def policy(*entries):
    return "patches:\n" + "".join(f"  - {{reason: Needed., {entry}}}\n" for entry in entries)


def carry(fork, extra="", before=None, after=None):
    before = before or {"a.c": LINES}
    fork.start(before)
    patch = patch_of(fork, before, after or {"a.c": FIXED})
    fork.commit("develop", {PATCH: patch, ".ifubot/policy.yaml": policy(f"file: fix.patch{extra}")})


@pytest.fixture
def ifu(fork, merge):
    """Let upstream commit, run an IFU and land it. Gives the statuses."""

    def run(files=None, message="Upstream change", *flags):
        fork.commit("upstream", files or {"news": str(fork.clock)}, message)
        tip = fork.rev("develop")
        run.result = result = merge("--dry-run", *flags).json
        assert fork.rev(f"{result['merge_commit']}^1") == tip
        fork.git("update-ref", "refs/heads/develop", result["head_commit"])
        return [patch["status"] for patch in result["patches"]]

    return run


def text(fork, path="a.c", revision="develop"):
    return fork.read(revision, path).decode()


def test_a_patch_is_a_commit_with_its_author_and_is_lifted_next_time(fork, ifu):
    carry(fork)
    for _ in range(2):
        assert ifu() == ["applied"]
        assert (text(fork), text(fork, revision="develop^")) == (FIXED, LINES)
    shown = fork.git("log", "-1", "--format=%an|%cn|%B", "develop").decode()
    assert shown.startswith("Patch Author|ifubot|Fix line ten\n\nIt was wrong.\n")
    assert "Ifubot-Patch: fix.patch" in shown


@pytest.mark.parametrize(
    ("extra", "taken", "status"),
    [
        ("", FIXED, "already-present"),
        (", retired_by: {pr: 7}", FIXED, "retired"),
        (", retired_by: {pr: 7}", LINES.replace("line 10\n", "line 10 mended\n"), "retired"),
    ],
)
def test_upstream_takes_it_and_reverts_it(fork, ifu, extra, taken, status):
    carry(fork, extra)
    assert ifu() == ["applied"]
    assert ifu({"a.c": taken}, "Mend line ten (#7)") == [status]
    assert (text(fork), ifu.result["conflicts"]) == (taken, [])
    assert (ifu(), text(fork)) == ([status], taken)
    assert (ifu({"a.c": LINES}, 'Revert "Mend line ten (#7)"'), text(fork)) == (["applied"], FIXED)


def test_a_commit_after_the_range_or_reverted_in_it_retires_nothing(fork, ifu):
    carry(fork)
    later = fork.commit("later", {"a.c": FIXED}, "Mend line ten", parent="upstream")
    fork.commit("develop", {".ifubot/policy.yaml": policy(f"file: fix.patch, retired_by: {{commit: {later}}}")})
    assert ifu() == ["applied"]
    fork.commit("upstream", {"a.c": FIXED}, merge="later")
    assert ifu({"a.c": LINES}, f"Undo\n\nThis reverts commit {later}.") == ["applied"]


def test_out_of_range_leaves_the_tree_even_if_a_person_committed_it(fork, ifu):
    carry(fork, ', when: {rocm: "<7.2"}')
    fork.commit("develop", {"a.c": FIXED + "fork\n"})
    assert (ifu(None, "Work", "--rocm", "7.10"), text(fork)) == (["out-of-range"], LINES + "fork\n")
    assert (ifu(None, "Work", "--rocm", "7.1.1"), text(fork)) == (["applied"], FIXED + "fork\n")


def test_leaving_spares_the_half_that_upstream_has(fork, ifu):
    both = FIXED.replace("line 25\n", "line 25 fixed\n")
    carry(fork, ', when: {rocm: "<7"}', after={"a.c": both})
    assert (ifu({"a.c": FIXED}), text(fork)) == (["applied"], both)
    assert (ifu({"a.c": LINES}), text(fork)) == (["applied"], both)
    ifu({"a.c": FIXED})
    assert (ifu(None, "Work", "--rocm", "7.0"), text(fork)) == (["out-of-range"], FIXED)


def test_changed_context_and_renames_over_several_merges(fork, ifu):
    carry(fork)
    moved = LINES.replace("line 8\n", "eight\n")
    assert ifu({"a.c": moved}) == ["applied-3way"]
    assert ifu({"a.c": None, "b c.c": moved}) == ["applied-3way"]
    assert ifu({"b c.c": None, "d.c": moved}) == ["applied-3way"]
    assert text(fork, "d.c") == FIXED.replace("line 8\n", "eight\n")
    assert text(fork, "d.c", "develop^") == moved


def test_what_cannot_be_put_back_is_merged_unlifted(fork, ifu):
    carry(fork)
    ifu()
    assert ifu({"a.c": LINES.replace("line 10\n", "line 10 broken\n")}) == ["failed"]
    assert [conflict["path"] for conflict in ifu.result["conflicts"]] == ["a.c"]
    assert "line 10 fixed" in text(fork)


def test_a_conflict_elsewhere_in_the_file_keeps_the_patch(fork, ifu):
    carry(fork)
    ifu()
    fork.commit("develop", {"a.c": FIXED.replace("line 25\n", "fork\n")})
    assert ifu({"a.c": LINES.replace("line 25\n", "upstream\n")}) == ["already-present"]
    assert "line 10 fixed" in text(fork) and text(fork).count("<<<<<<<") == 1


def test_what_cannot_be_lifted_stays_and_is_reported(fork, ifu):
    carry(fork, ', when: {rocm: "<7"}')
    ifu()
    edited = FIXED.replace("line 11\n", "eleven\n")
    fork.commit("develop", {"a.c": edited})
    assert (ifu(), text(fork)) == (["already-present"], edited)
    assert (ifu(None, "Work", "--rocm", "7.0"), text(fork)) == (["failed"], edited)


def test_an_edited_patch_replaces_its_old_form(fork, ifu):
    carry(fork)
    ifu()
    better = LINES.replace("line 20\n", "line 20 fixed\n")
    fork.commit("develop", {PATCH: patch_of(fork, {"a.c": LINES}, {"a.c": better})})
    assert (ifu(), text(fork)) == (["applied"], better)


def test_a_failure_costs_no_other_patch(fork, ifu):
    carry(fork)
    files = {
        ".ifubot/gone.patch": patch_of(fork, {"gone.c": LINES}, {"gone.c": FIXED}),
        ".ifubot/bad.patch": patch_of(fork, {"a.c": "other\n"}, {"a.c": "text\n"}),
        ".ifubot/next.patch": patch_of(fork, {"a.c": FIXED}, {"a.c": FIXED.replace("fixed", "fixed twice")}),
        ".ifubot/policy.yaml": policy(*(f"file: {name}.patch" for name in ("gone", "bad", "fix", "next"))),
    }
    fork.commit("develop", files)
    for _ in range(2):
        assert ifu() == ["target-missing", "failed", "applied", "applied"]
        assert "fixed twice" in text(fork)


def test_never_a_look_alike_block(fork, ifu):
    block = "".join(f"  step {number};\n" for number in range(7))
    before = f"{block}{LINES}{block}"
    carry(fork, before={"a.c": before}, after={"a.c": before.replace("step 3", "step three", 1)})
    rewritten = f"  all new;\n{LINES}{block}"
    assert (ifu({"a.c": rewritten}), text(fork)) == (["failed"], rewritten)


def test_every_kind_of_change_goes_in_and_comes_out(fork, ifu):
    before = {"old": LINES, "dead": "x\n", "run": "go\n", "bin": b"\0a", "sub": Special("160000", "1" * 40)}
    after = {"old": None, "né w\n": FIXED, "dead": None, "run": Special("100755", "go\n"), "bin": b"\0b", "empty": ""}
    after |= {"sub": Special("160000", "2" * 40), "link": Special("120000", "run"), "-no end": "x", "bin2": b"\0"}
    carry(fork, ', when: {rocm: "<7"}', before, after)
    for _ in range(2):
        assert ifu() == ["applied"]
        assert fork.git("diff", "--name-only", "draft", "develop").split() == [
            PATCH.encode(),
            b".ifubot/policy.yaml",
            b"news",
        ]
    assert ifu(None, "Work", "--rocm", "7") == ["out-of-range"]
    assert not fork.git("diff", "upstream", "develop", "--", ":!.ifubot")


@pytest.mark.parametrize("content", [None, "no diff here\n", "--- a/a.c\n+++ b/a.c\n@@ -1,3 +1,3 @@\n line 0\n"])
def test_a_broken_or_missing_patch_is_named_before_any_work(fork, merge, content):
    carry(fork)
    fork.commit("develop", {PATCH: content})
    fork.commit("upstream", {"news": "1"})
    refs = fork.git("for-each-ref")
    run = merge()
    assert (run.status, fork.git("for-each-ref")) == (2, refs)
    assert "fix.patch" in run.err


def test_picks_and_reverts(fork, ifu, merge):
    fork.start({"a.c": LINES})
    fork.commit("develop", {"own": "1\n"})
    bad = fork.commit("upstream", {"a.c": FIXED}, "Break it")
    fix = fork.commit("later", {"b.c": "b\n", ".ifubot/policy.yaml": "{}"}, "Mend", parent="upstream", author="Mender")
    assert merge("--revert", fix).status == 2
    assert ifu(None, "Work", "--pick", fix, "--revert", bad) == ["applied", "applied"]
    assert (text(fork), text(fork, "b.c"), fork.read("develop", ".ifubot/policy.yaml")) == (LINES, "b\n", None)
    shown = fork.git("log", "-2", "--format=%an %B", "develop").decode()
    assert shown.startswith("Mender Mend") and f"Ifubot-Pick: {fix}" in shown and f"Ifubot-Revert: {bad}" in shown
    clash = fork.commit("later", {"a.c": FIXED.replace("fixed", "again")})
    assert ifu(None, "Work", "--pick", fix, "--pick", clash) == ["already-present", "failed"]


BLOCK = "".join(f"  step {number};\n" for number in range(7))
MENDED = BLOCK.replace("step 3", "step three")


@pytest.mark.parametrize("twin", [BLOCK, MENDED])
def test_history_tells_a_block_from_its_twin(fork, ifu, twin):
    carry(fork, before={"a.c": BLOCK + LINES + twin}, after={"a.c": MENDED + LINES + twin})
    ifu()
    for _ in range(2):
        reworked = f"  new {fork.clock};\n" + BLOCK.replace("step 0", "a").replace("step 1", "b").replace("step 5", "c")
        reworked = reworked.replace("step 6", "d")
        assert ifu({"a.c": reworked + LINES + twin}) == ["applied-3way"]
        assert text(fork) == reworked.replace("step 3", "step three") + LINES + twin


def test_patches_for_other_versions_may_share_lines(fork, ifu):
    carry(fork)
    newer = FIXED.replace("line 11\n", "line 11 too\n")
    listed = policy('file: new.patch, when: {rocm: ">=7"}', 'file: fix.patch, when: {rocm: "<7"}')
    fork.commit(
        "develop", {".ifubot/new.patch": patch_of(fork, {"a.c": LINES}, {"a.c": newer}), ".ifubot/policy.yaml": listed}
    )
    for _ in range(2):
        assert (ifu(None, "Work", "--rocm", "7.0"), text(fork)) == (["applied", "out-of-range"], newer)
    assert (ifu(None, "Work", "--rocm", "6.4"), text(fork)) == (["out-of-range", "applied"], FIXED)


def test_check_judges_the_heads_tree(fork, merge, ifubot):
    carry(fork)
    moved = LINES.replace("line 8\n", "eight\n")
    fork.commit("upstream", {"a.c": moved})
    branch = merge().json["branch"]

    def check():
        run = ifubot("check", "--repo", fork.path, "--base", "develop", branch, "--json")
        return run.status, [patch["status"] for patch in run.json["patches"]]

    assert check() == (0, ["applied-3way"])
    fork.commit(branch, {"a.c": moved})
    assert check() == (1, ["failed"])
    fork.commit(branch, {"a.c": FIXED.replace("line 9\n", "nine\n")})
    assert check() == (0, ["applied-3way"])


def test_a_partial_clone_fetches_the_files_of_a_series_together(fork, ifubot, tmp_path):
    def packs_after_a_merge(count):
        files = {f"{n}.c": f"{LINES}{n}\n" for n in range(count)}
        listed = {f".ifubot/{name}.patch": patch_of(fork, {name: LINES}, {name: FIXED}) for name in files}
        entries = policy(*(f"file: {name}.patch" for name in files))
        fork.git("update-ref", "refs/heads/develop", start)
        fork.commit("develop", {**files, **listed, ".ifubot/policy.yaml": entries})
        clone = tmp_path / f"clone-{count}"
        fork.git("clone", "-q", "--bare", "--filter=blob:none", fork.path.as_uri(), clone)
        run = ifubot("merge", "--repo", clone, "--fork", "develop", "--upstream", "upstream", "--json")
        assert [patch["status"] for patch in run.json["patches"]] == ["applied"] * count
        return len(list(clone.glob("objects/pack/*.pack")))

    fork.diverge({"base": "1\n"}, {"own": "1\n"}, {"news": "1\n"})
    start = fork.rev("develop")
    fork.git("config", "uploadpack.allowFilter", "true")
    assert packs_after_a_merge(2) == packs_after_a_merge(6)


def test_a_patch_follows_upstreams_change_of_line_endings(fork, ifu):
    carry(fork)
    assert ifu() == ["applied"]
    for ending in ("\r\n", "\n"):
        assert ifu({"a.c": LINES.replace("\n", ending)}) == ["applied"]
        assert fork.read("develop", "a.c").decode() == FIXED.replace("\n", ending)
