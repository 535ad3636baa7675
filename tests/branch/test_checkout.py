"""Resolving in a clone, in a work tree, and with no clone at all."""

from pathlib import Path

import pytest

from tests.branch.ifu import BRANCH, git, text


@pytest.fixture
def clone(ifu, tmp_path, monkeypatch):
    sides = [{"a.txt": text(side, f"settled {side}", side), "gone.txt": f"{side}\n"} for side in "bfu"]
    ifu.start({**sides[0], "other.txt": "other\n"}, sides[1], {**sides[2], "gone.txt": None})
    git(tmp_path, "clone", "-q", ifu.fork.path, "clone")
    monkeypatch.chdir(tmp_path / "clone")
    return tmp_path / "clone"


def test_a_branch_that_only_the_remote_has_is_resolved_and_pushed(ifu, ifubot, clone):
    ifubot("resolve", "take", "fork", "a.txt")
    assert ifu.head != git(clone, "rev-parse", BRANCH).strip()
    assert ifubot("resolve", "--push", "take", "upstream", "gone.txt").status == 0
    assert ifu.check().status == 0
    assert git(clone, "status", "-sb") == "## develop...origin/develop\n"


def test_a_push_drops_nobodys_commit(ifu, ifubot, clone):
    head = ifu.commit({"theirs.txt": "first\n"})
    run = ifubot("resolve", "take", "fork", "a.txt", "--push")
    assert (run.status, ifu.head) == (2, head) and "Pull them first" in run.err


def test_a_checkout_follows_and_keeps_other_edits(ifubot, clone):
    git(clone, "switch", "-q", BRANCH)
    Path("other.txt").write_text("staged\n")
    git(clone, "add", "other.txt")
    ifubot("resolve", "take", "upstream", "a.txt")
    ifubot("resolve", "take", "upstream", "gone.txt")
    assert Path("a.txt").read_text() == text("u", "settled u", "u")
    assert git(clone, "status", "--porcelain") == "M  other.txt\n"


def test_a_local_edit_is_never_overwritten(ifubot, clone):
    git(clone, "switch", "-q", BRANCH)
    head = git(clone, "rev-parse", "HEAD")
    Path("a.txt").write_text("my work\n")
    run = ifubot("resolve", "take", "upstream", "a.txt")
    assert run.status == 2 and "uncommitted edits" in run.err
    assert (Path("a.txt").read_text(), git(clone, "rev-parse", "HEAD")) == ("my work\n", head)


def test_edit_gives_stages_for_mergetool_with_settled_hunks_kept(ifubot, clone):
    tree = Path(ifubot("resolve", "edit", "--json").json["work_tree"])
    assert tree == clone.parent / BRANCH
    assert git(tree, "status", "--porcelain") == "UU a.txt\nUD gone.txt\n"
    assert [git(tree, "show", f":{stage}:a.txt") for stage in (1, 2, 3)] == [text(s, "settled u", s) for s in "bfu"]
    tool = ("-c", 'mergetool.t.cmd=cp "$LOCAL" "$MERGED"', "-c", "mergetool.t.trustExitCode=true")
    git(tree, *tool, "-c", "mergetool.keepBackup=false", "mergetool", "--tool=t", "-y", "a.txt")
    assert ifubot("resolve", "edit", "--json").json["unmerged"] == ["gone.txt"]  # what is staged stays staged
    ifubot("resolve", "take", "upstream", "gone.txt")
    git(tree, "commit", "-qm", "Settle the rest")
    assert ifubot("check").status == 0
    assert git(tree, "status", "--porcelain") == ""


def test_edit_leaves_a_directory_in_use_alone(ifubot, clone):
    assert "exists already" in ifubot("resolve", "edit", "--dir", clone).err


def test_no_clone_is_needed(ifu, ifubot, clone, monkeypatch):
    ifu.fork.git("config", "uploadpack.allowFilter", "true")
    ifu.fork.git("config", "uploadpack.allowAnySHA1InWant", "true")
    monkeypatch.chdir(clone.parent)
    remote = ("--repo", ifu.fork.path.as_uri())
    assert "Not pushed yet" in ifubot("resolve", *remote, "take", "upstream", "gone.txt").out
    tree = Path(ifubot("resolve", *remote, "edit", "--json").json["work_tree"])
    assert {path.name for path in tree.iterdir()} == {".git", "a.txt"}
    (tree / "a.txt").write_text(text("mine", "settled u", "mine"))
    git(tree, "commit", "-qam", "Settle the rest")
    monkeypatch.chdir(tree)
    assert ifubot("resolve", "--push").status == 0
    assert (ifu.read("other.txt"), ifu.read("gone.txt")) == ("other\n", None)
    assert ifubot("check", *remote, "--base", "develop").status == 0
