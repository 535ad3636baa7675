"""`ifubot patches`, in a checkout and on plain directories."""

import os
import subprocess

import pytest

from tests.carry.test_across import FIXED, LINES, patch_of, policy


@pytest.fixture
def root(tmp_path):
    (tmp_path / "root/include").mkdir(parents=True)
    (tmp_path / "root/include/a.h").write_text(LINES)
    return tmp_path / "root"


@pytest.fixture
def patch(fork, tmp_path):
    def write(before=None, after=None, name="fix.patch"):
        (tmp_path / name).write_bytes(patch_of(fork, before or {"include/a.h": LINES}, after or {"include/a.h": FIXED}))
        return tmp_path / name

    return write


@pytest.fixture
def apply(ifubot, root):
    return lambda *given: [
        p["status"] for p in ifubot("patches", "apply", "--root", root, "--json", *given).json["patches"]
    ]


def contents(root):
    return {str(path.relative_to(root)): path.is_file() and path.read_bytes() for path in root.rglob("*")}


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text,
        lambda text: text.partition(b"\n-- \n")[0],
        lambda text: text.replace(b"\n", b"\r\n"),
        lambda text: b"\xef\xbb\xbf" + text[text.index(b"diff --git") :].replace(b"\n", b"\r\n"),
        lambda text: text[text.index(b"--- a/") :].replace(b" a/", b" ").replace(b" b/", b" "),
    ],
)
@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_apply_takes_a_patch_as_saved_and_is_safe_to_repeat(apply, patch, root, saved, ending):
    file, header = patch(), root / "include/a.h"
    file.write_bytes(saved(file.read_bytes()))
    header.write_text(f"shifted\n{LINES}", newline=ending)
    header.chmod(0o640)
    assert [apply("--dry-run", file), apply(file), apply(file)] == [["applied"], ["applied"], ["already-present"]]
    assert contents(root) == {"include": False, "include/a.h": f"shifted\n{FIXED}".replace("\n", ending).encode()}
    assert header.stat().st_mode & 0o777 == 0o640


def test_a_stack_is_safe_to_repeat(apply, patch):
    files = patch(), patch({"include/a.h": FIXED}, {"include/a.h": FIXED.replace("fixed", "again")}, "next.patch")
    assert (apply(*files), apply(*files)) == (["applied"] * 2, ["already-present"] * 2)


def test_a_patch_goes_in_whole_or_not_at_all(ifubot, patch, root):
    (root / "z.h").write_text("changed\n")
    file = patch({"include/a.h": LINES, "z.h": "old\n"}, {"include/a.h": FIXED, "new/b.h": "b\n", "z.h": "new\n"})
    before = contents(root)
    run = ifubot("patches", "apply", "--root", root, file)
    assert (run.status, contents(root)) == (1, before)
    assert "-old\n+new" in run.out


def test_a_failed_write_is_undone(ifubot, patch, root, monkeypatch):
    file, before, rename = patch(after={"include/a.h": FIXED, "new/b.h": "b\n"}), contents(root), os.replace

    def full_disk(source, target):
        if target.name == "b.h":
            raise OSError(28, "No space left on device")
        rename(source, target)

    monkeypatch.setattr(os, "replace", full_disk)
    assert (ifubot("patches", "apply", "--root", root, file).status, contents(root)) == (3, before)


def test_nothing_is_written_outside_the_root(ifubot, apply, patch, root, tmp_path):
    file = patch()
    (root / "include").rename(tmp_path / "include")
    assert apply(file) == ["target-missing"]
    (root / "include").symlink_to(tmp_path / "include")
    assert apply(file) == ["failed"]
    file.write_bytes(file.read_bytes().replace(b"/include/", b"/../include/"))
    assert ifubot("patches", "apply", "--root", root, file).status == 2
    assert (tmp_path / "include/a.h").read_text() == LINES


def test_the_policy_selects_by_target_and_version(ifubot, apply, patch, root, tmp_path):
    patch(), patch({"own": "a\n"}, {"own": "b\n"}, "own.patch")
    file = tmp_path / "policy.yaml"
    file.write_text(policy("file: own.patch", 'file: fix.patch, target: rocm-install, when: {rocm: "<=6.3"}'))
    for flags, word in [((), "--rocm"), (("--rocm", "six"), "six"), (("fixx",), "fix.patch")]:
        run = ifubot("patches", "apply", "--root", root, "--policy", file, *flags)
        assert run.status == 2 and word in run.err
    assert (
        apply("--policy", file, "--rocm", "6.10")
        == apply("--policy", file, "--rocm", "7", tmp_path / "fix.patch")
        == ["out-of-range"]
    )
    (root / ".info").mkdir()
    (root / ".info/version").write_text("6.3.1-48\n")
    assert (apply("--policy", file), apply("--policy", file, "fix")) == (["applied"], ["already-present"])


@pytest.fixture
def checkout(fork, tmp_path, monkeypatch):
    def make():
        fork.git("worktree", "add", "-q", "--detach", str(tmp_path / "work"), "develop")
        monkeypatch.chdir(tmp_path / "work")
        return tmp_path / "work"

    return make


ENTRY = '- file: patches/fix-line-ten.patch\n  reason: "Why: so"\n  when: {rocm: "<7.2"}\n  retired_by: {pr: 7}\n'
INDENTED = "".join(f"  {line}\n" for line in ENTRY.splitlines())


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("# ours\nextends: default  # é", f"# ours\nextends: default  # é\n\npatches:\n{INDENTED}"),
        (
            "\ufeffpatches:  # none\r\nextends: default\r\n",
            f"\ufeffpatches:  # none\n{INDENTED}extends: default\n".replace("\n", "\r\n"),
        ),
        (
            "patches:\n- file: old.patch\n  reason: >\n    Old.\n# next\nextends: default\n",
            f"patches:\n- file: old.patch\n  reason: >\n    Old.\n{ENTRY}# next\nextends: default\n",
        ),
        (
            "patches: []  # none\n",
            'patches: [{file: patches/fix-line-ten.patch, reason: "Why: so", when: {rocm: "<7.2"}, '
            "retired_by: {pr: 7}}]  # none\n",
        ),
    ],
)
def test_add_keeps_the_policys_layout(ifubot, fork, checkout, before, after):
    fork.start({"a.c": LINES})
    fork.commit(
        "develop", {".ifubot/policy.yaml": before, ".ifubot/old.patch": patch_of(fork, {"b": "1\n"}, {"b": "2\n"})}
    )
    fork.commit("topic", {"a.c": FIXED}, "Fix line ten\n\nBody.\n---\nMore.", parent="develop", author="Zoë Developer")
    work = checkout()
    assert ifubot("patches", "add", "topic", "--rocm", "seven").status == 2
    assert not (work / ".ifubot/patches").exists()
    assert ifubot("patches", "add", "topic", "--reason", "Why: so", "--rocm", "<7.2", "--retired-by", "#7").status == 0
    assert (work / ".ifubot/policy.yaml").read_bytes().decode() == after
    assert ifubot("patches", "add", "topic").status == 2
    assert ifubot("patches", "list", "--json").json["patches"][-1]["status"] == "applies"
    subprocess.run(["git", "apply", ".ifubot/patches/fix-line-ten.patch"], check=True)
    assert (work / "a.c").read_text() == FIXED


@pytest.mark.parametrize("reason", ["null", "a\x7f\x85b", "two\nlines", "é: " + "long " * 50])
def test_add_keeps_any_reason_as_typed(ifubot, fork, checkout, reason):
    fork.start({"a.c": LINES})
    fork.commit("topic", {"a.c": FIXED}, parent="develop")
    checkout()
    ifubot("patches", "add", "topic", "--reason", reason, "--retired-by", "https://example.com/a/b/pull/7/files")
    (listed,) = ifubot("patches", "list", "--json").json["patches"]
    assert (listed["reason"], listed["upstream_pr"]) == (reason, 7)


@pytest.mark.parametrize("flags", [("--reason", "caf\udce9"), ("--name", "caf\udce9"), ("--name", "policy.yaml/fix")])
def test_add_refuses_what_a_policy_cannot_hold(ifubot, fork, checkout, flags):
    fork.start({"a.c": LINES})
    fork.commit("topic", {"a.c": FIXED}, parent="develop")
    work = checkout()
    run = ifubot("patches", "add", "topic", *flags)
    assert (run.status, flags[0] in run.err, (work / ".ifubot").exists()) == (2, True, False)


def test_refresh_rewrites_only_what_moved(ifubot, fork, merge, checkout):
    fork.start({"a.c": LINES, "b.c": LINES})
    files = {f".ifubot/{name}.patch": patch_of(fork, {f"{name}.c": LINES}, {f"{name}.c": FIXED}) for name in "ab"}
    fork.commit("develop", {**files, ".ifubot/policy.yaml": policy("file: a.patch", "file: b.patch")})
    fork.commit("upstream", {"a.c": None, "c.c": LINES.replace("line 8\n", "eight\n"), "b.c": LINES + "end\n"})
    fork.git("update-ref", "refs/heads/develop", merge("--dry-run").json["head_commit"])
    work = checkout()
    assert [p["status"] for p in ifubot("patches", "list", "--json").json["patches"]] == ["already-present"] * 2
    for expected in (["rewritten", "unchanged"], ["unchanged", "unchanged"]):
        assert [p["status"] for p in ifubot("patches", "refresh", "--json").json["patches"]] == expected
    assert (work / ".ifubot/b.patch").read_bytes() == files[".ifubot/b.patch"]
    rewritten = (work / ".ifubot/a.patch").read_text()
    assert "From: Patch Author" in rewritten and "+++ b/c.c\n" in rewritten and "\n eight\n" in rewritten
