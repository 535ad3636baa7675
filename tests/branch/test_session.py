"""`ifubot resolve` with no clone, on a fork that is named as OWNER/NAME."""

from pathlib import Path

import pytest

from tests.branch.ifu import git
from tests.fake_github.scenes import BRANCH, DATE, PUBLISH
from tests.fake_github.state import FORK


@pytest.fixture
def resolve(github, ifubot, ifu, monkeypatch, tmp_path):
    github.diverge(*({"a.txt": f"{side}\n", "b.txt": f"{side}\n", f"{side}.txt": "x\n"} for side in "ofu"))
    ifubot(*PUBLISH, "--date", DATE)
    monkeypatch.setenv("IFUBOT_CACHE", str(tmp_path / "reviewer"))
    return lambda *arguments: ifubot("resolve", "--repo", FORK, *arguments)


def test_commits_wait_until_they_are_pushed(github, resolve):
    published = github.fork.rev(BRANCH)
    assert (resolve("take", "fork", "a.txt").status, github.fork.rev(BRANCH)) == (1, published)
    assert resolve("take", "upstream", "b.txt", "--push").status == 0
    assert [github.fork.read(BRANCH, path) for path in ("a.txt", "b.txt")] == [b"f\n", b"u\n"]


def test_a_push_drops_nobodys_commit(github, resolve):
    resolve("take", "fork", "a.txt")
    theirs = github.fork.commit(BRANCH, {"b.txt": "theirs\n"})
    assert (resolve("--push").status, github.fork.rev(BRANCH)) == (2, theirs)


def test_edit_checks_out_only_what_is_left(github, resolve):
    tree = Path(resolve("edit", "--json").json["work_tree"])
    assert sorted(file.name for file in tree.glob("*.txt")) == ["a.txt", "b.txt"]
    for name in ("a.txt", "b.txt"):
        (tree / name).write_text("mine\n")
    git(tree, "commit", "-am", "Settle both")
    assert resolve("--push").status == 0
    assert [github.fork.read(BRANCH, path) for path in ("a.txt", "u.txt")] == [b"mine\n", b"x\n"]
