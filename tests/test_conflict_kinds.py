"""Every kind of conflict that git reports, from the merge to a rule's or a person's choice of a side."""

import os
import re
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import pytest

from tests.history import Fork, Special

BRANCH = "develop_IFU_20260211"


def text(name, line="same"):
    """Long enough for git to follow a rename."""
    return "".join(f"{name} {number} {line if number == 5 else ''}\n" for number in range(12))


def link(target):
    return Special("120000", target)


def module(digit):
    return Special("160000", digit * 40)


A, B, F, U = text("alpha"), text("another file"), text("alpha", "fork"), text("alpha", "upstream")


class Clash(NamedTuple):
    base: dict
    fork: dict
    upstream: dict
    kinds: dict  # by path
    outcomes: dict = {}  # by side, where taking it gives something other than its own tree


CLASHES = {
    "content": Clash({"a": A}, {"a": F}, {"a": U}, {"a": "content"}),
    "add/add": Clash({}, {"a": F}, {"a": U}, {"a": "add/add"}),
    "renamed to one name": Clash(
        {"a": A, "b": B},
        {"a": None, "c": A},
        {"b": None, "c": B},
        {"c": "add/add"},
        {"fork": {"c": A}, "upstream": {"c": B}},
    ),
    "rename and content": Clash({"a": A}, {"a": F}, {"a": None, "b": U}, {"b": "content"}, {"fork": {"b": F}}),
    "modify/delete": Clash({"a": A}, {"a": F}, {"a": None}, {"a": "deleted-by-upstream"}),
    "delete/modify": Clash({"a": A}, {"a": None}, {"a": U}, {"a": "deleted-by-fork"}),
    "rename/rename": Clash({"a": A}, {"a": None, "f": A}, {"a": None, "u": A}, dict.fromkeys("afu", "rename")),
    "rename/rename and content": Clash(
        {"a": A}, {"a": None, "f": F}, {"a": None, "u": U}, dict.fromkeys("afu", "rename")
    ),
    "rename onto an added file": Clash(
        {"a": A}, {"a": None, "c": F}, {"a": U, "c": B}, {"c": "rename"}, {"upstream": {"c": B}}
    ),
    "rename/delete": Clash({"a": A}, {"a": None, "b": A}, {"a": None}, {"b": "deleted-by-upstream"}),
    "added in a moved directory": Clash(
        {"d/a": A},
        {"d/new": B},
        {"d/a": None, "e/a": A},
        {"e/new": "directory-rename"},
        {"fork": {"d/new": B, "e/a": A}, "upstream": {"e/a": A, "e/new": B}},
    ),
    "directory split": Clash(
        {"d/a": A, "d/b": B},
        {"d/new": "new\n"},
        {"d/a": None, "d/b": None, "x/a": A, "y/b": B},
        {"d": "directory-rename"},
        {key: {"d/new": "new\n", "x/a": A, "y/b": B} for key in ("fork", "upstream")},
    ),
    "directory collision": Clash(
        {"d/a": A, "e/b": B},
        {"d/new": "one\n", "e/new": "two\n"},
        {"d/a": None, "e/b": None, "x/a": A, "x/b": B},
        {"x/new": "directory-rename"},
        {key: {"d/new": "one\n", "e/new": "two\n", "x/a": A, "x/b": B} for key in ("fork", "upstream")},
    ),
    "file/directory": Clash({}, {"p": A}, {"p/x": B}, {"p": "file/directory"}),
    "directory/file": Clash({}, {"p/x": B}, {"p": A}, {"p": "file/directory"}),
    "edited file/directory": Clash({"p": A}, {"p": F}, {"p": None, "p/x": B}, {"p": "file/directory"}),
    "file/symlink": Clash({"l": A}, {"l": F}, {"l": link("there")}, {"l": "mode"}),
    "symlink/submodule": Clash({}, {"l": link("there")}, {"l": module("1")}, {"l": "mode"}),
    "only the mode": Clash({}, {"a": A}, {"a": Special("100755", A)}, {"a": "mode"}),
    "mode and content": Clash({}, {"a": F}, {"a": Special("100755", U)}, {"a": "mode"}),
    "symlink": Clash({"l": link("a")}, {"l": link("f")}, {"l": link("u")}, {"l": "symlink"}),
    "binary": Clash({"a": "\0a"}, {"a": "\0f"}, {"a": "\0u"}, {"a": "binary"}),
    "submodule": Clash({"s": module("1")}, {"s": module("2")}, {"s": module("3")}, {"s": "submodule"}),
    "submodule/delete": Clash({"s": module("1")}, {"s": module("2")}, {"s": None}, {"s": "deleted-by-upstream"}),
    "submodule/vendored": Clash({"s": module("1")}, {"s": module("2")}, {"s": None, "s/a": A}, {"s": "file/directory"}),
}


@pytest.fixture(autouse=True)
def person(sealed):
    Path("~/.gitconfig").expanduser().write_text("[user]\nname = Reviewer\nemail = reviewer@example.com\n")


def listing(fork, tree):
    return fork.git("ls-tree", "-r", tree).decode()


def policy(tmp_path, method):
    (tmp_path / "policy.yaml").write_text(f"rules: [{{id: all, class: any, resolve: {method}}}]")
    return "--policy", tmp_path / "policy.yaml"


def assert_fit_for_a_person(fork, tree):
    marks = fork.git("grep", "-h", "-E", "^[<|=>]{7}", tree, check=False).decode().splitlines()
    assert all(re.fullmatch(r"<{7,9} fork|\|{7,9} base|={7,9}|>{7,9} upstream", mark) for mark in marks), marks


@pytest.mark.parametrize("name", CLASHES)
def test_each_kind_is_reported_and_either_side_can_be_taken(name, fork, merge, ifubot, tmp_path):
    clash = CLASHES[name]
    fork.diverge(clash.base, clash.fork, clash.upstream)
    left = merge("--date", "2026-02-11", *policy(tmp_path, "manual"))
    found = {c["path"].partition("~")[0]: (c["kind"], c["class"], c["status"]) for c in left.json["conflicts"]}
    assert left.status == 1 and found == {path: (kind, "any", "open") for path, kind in clash.kinds.items()}
    tips = fork.rev("develop"), fork.rev("upstream")
    staged = fork.git("merge-tree", "--write-tree", "--name-only", "--no-messages", *tips, check=False)
    assert set(staged.decode().split()[1:]) <= {conflict["path"] for conflict in left.json["conflicts"]}
    assert_fit_for_a_person(fork, left.json["merge_tree"])

    for side, branch in (("fork", "develop"), ("upstream", "upstream")):
        wanted = listing(fork, fork.commit(f"{side}-taken", clash.outcomes[side]) if side in clash.outcomes else branch)
        fork.git("branch", "-f", BRANCH, left.json["head_commit"])
        taken = ifubot("resolve", "take", side, min(found), "--repo", fork.path, *policy(tmp_path, "manual"))
        assert (taken.status, listing(fork, BRANCH)) == (0, wanted), taken
        ruled = merge("--dry-run", *policy(tmp_path, side)).json
        assert {conflict["status"] for conflict in ruled["conflicts"]} == {"resolved"}
        assert listing(fork, ruled["merge_tree"]) == wanted


def test_criss_cross(fork, merge, tmp_path):
    fork.diverge({"a": A}, {"a": F}, {"a": U})
    tip = fork.rev("develop")
    fork.commit("develop", {"a": text("alpha", "fork's mix")}, merge="upstream")
    fork.commit("upstream", {"a": text("alpha", "upstream's mix")}, merge=tip)
    left = merge("--dry-run", *policy(tmp_path, "manual")).json
    assert b"<<<<<<< fork\nalpha 5 fork's mix\n||||||| base\n<<<<<<<<< fork\n" in fork.read(left["merge_tree"], "a")
    assert_fit_for_a_person(fork, left["merge_tree"])
    assert fork.read(merge(*policy(tmp_path, "upstream")).json["merge_tree"], "a") == fork.read("upstream", "a")


@pytest.mark.parametrize(
    "shape",
    [
        b"top\r\n%s\r\nend\r\n",
        b"top\n%s",
        b"top\r\n%s",
        b"\xef\xbb\xbf%s\ncaf\xe9\n",
        b"top\r%s\r",
        *(b"%s\n" + sign * width + b"\nmore %s\n" for sign in (b"=", b"<", b">") for width in (7, 31, 199, 200)),
    ],
    ids=lambda shape: f"{shape[:8]} {len(shape)}",
)
def test_bytes_and_modes_survive_and_an_underline_is_no_marker(shape, fork, merge, tmp_path):
    base, own, other = (shape.replace(b"%s", word) for word in (b"base", b"fork", b"upstream"))
    fork.diverge({"a": base}, {"a": Special("100755", own)}, {"a": other})
    result = merge(*policy(tmp_path, "upstream")).json
    assert fork.read(result["merge_tree"], "a") == other
    assert listing(fork, result["merge_tree"]).startswith("100755")


def test_markers_follow_the_files_line_endings(fork, merge, tmp_path):
    fork.diverge(*({"a": f"top\r\n{word}"} for word in "bfu"))
    marked = b"top\r\n<<<<<<< fork\r\nf\r\n||||||| base\r\nb\r\n=======\r\nu\r\n>>>>>>> upstream\r\n"
    assert fork.read(merge(*policy(tmp_path, "manual")).json["merge_tree"], "a") == marked


def all_at_once(fork, names):
    """Each clash in a folder of its own, with text of its own so that git finds no rename between them."""

    def own(folder, content):
        return content.replace("\n", f" {folder * 9}\n") if isinstance(content, str) else content

    fork.diverge(
        *(
            {
                f"{n}/{path}": own(f"{n},", content)
                for n, name in enumerate(names)
                for path, content in CLASHES[name][side].items()
            }
            for side in range(3)
        )
    )


def test_the_same_inputs_give_the_same_commit_under_any_hash_seed(fork):
    all_at_once(fork, CLASHES)
    command = [sys.executable, "-c", "import ifubot.cli; ifubot.cli.main()", "merge", "--upstream", "upstream"]
    command += ["--dry-run", "--json", "--date", "2026-02-11"]
    first, second = (
        subprocess.run(command, cwd=fork.path, env={**os.environ, "PYTHONHASHSEED": seed}, capture_output=True).stdout
        for seed in "12"
    )
    assert b'"merge_commit"' in first and first == second


def test_sha256(tmp_path, ifubot, monkeypatch):
    monkeypatch.setenv("GIT_DEFAULT_HASH", "sha256")
    fork = Fork(tmp_path / "sha256")
    all_at_once(fork, ["content", "modify/delete", "file/directory"])
    result = ifubot("merge", "--repo", fork.path, "--upstream", "upstream", "--json").json
    assert len(result["merge_commit"]) == 64 and len(result["conflicts"]) == 3
    for conflict in result["conflicts"]:
        ifubot("resolve", "take", "upstream", conflict["path"], "--repo", fork.path)
    assert listing(fork, result["branch"]) == listing(fork, "upstream")
    assert ifubot("check", "--repo", fork.path).status == 0
