"""Paths with spaces, newlines, a leading dash, glob characters or bytes that are not UTF-8, in every command."""

import json
import os
import subprocess
from pathlib import Path

import pytest

from ifubot.policy import POLICY_PATH
from tests.branch.ifu import BRANCH, git, text
from tests.history import Fork

FOLDERS = ["two words", "new\nline", "-dash", "[a]*?", "caf\udce9", ':(top)"größe\\']
GUARD = "#if ROCM_VERSION >= 50000\nint a;\n#endif\n"
MAPPINGS = 'import collections\n\nCUDA_IDENTIFIER_MAP = collections.OrderedDict([\n    ("cudaFree", "{}"),\n])\n'.format
POLICY = "keep: [{paths: [kept.txt]}]\nrules: [{id: a, paths: [gone.txt], resolve: manual}]\nrocm: {floor: 6.4}\n"


def everywhere(files):
    return {f"{folder}/{name}": content for folder in FOLDERS for name, content in files.items()}


def at(name):
    return sorted(everywhere({name: ""}))


@pytest.fixture
def fork(tmp_path):
    fork = Fork(tmp_path / "the -fork\udce9")
    git(".", "config", "--global", "user.name", "Reviewer")
    git(".", "config", "--global", "user.email", "reviewer@example.com")
    base = {"a.txt": text("b"), "gone.txt": "b\n", "kept.txt": "b\n", "guard.cpp": GUARD, "patched.txt": "b\n"}
    base["use.py"] = "import os\na = 1\nb = 2\nc = 3\n"
    own = {"a.txt": text("f"), "gone.txt": "f\n", "use.py": base["use.py"] + "os.sync()\n"}
    upstream = {
        "a.txt": text("u"),
        "gone.txt": None,
        "kept.txt": "u\n",
        "use.py": base["use.py"].removeprefix("import os\n"),
    }
    fork.diverge(everywhere(base), {**everywhere(own), POLICY_PATH: POLICY}, everywhere(upstream))
    return fork


@pytest.fixture
def both(ifubot):
    """Run a command without and with --json, and give the JSON."""

    def run(*arguments):
        plain = ifubot(*arguments)
        assert plain.status in (0, 1) and plain.out, plain.err
        return ifubot(*arguments, "--json").json

    return run


def paths(rows):
    return sorted(row["path"] for row in rows)


def test_merge_report_check_and_resolve(fork, both, ifubot):
    repo, out = ("--repo", fork.path), Path("out \udce9\n")
    merged = both("merge", *repo, "--upstream", "upstream", "--date", "2026-02-11", "--report", out)
    for result in (merged, both("check", *repo), both("report", *repo, "--out", out)):
        assert paths(result["conflicts"]) == sorted(at("a.txt") + at("gone.txt"))
        assert paths(f for f in result["findings"] if f["kind"] == "undefined-name") == at("use.py")
        assert paths(result["withheld"]) == at("kept.txt")
    assert json.loads((out / "report.json").read_text())["conflicts"] == result["conflicts"]
    assert all("two words" in (out / name).read_text() for name in ("report.md", "report.html"))
    assert both("resolve", *repo)["needs_person"]
    for number, folder in enumerate(FOLDERS):
        verb, name = [(["take", "upstream"], "kept.txt"), (["done"], "gone.txt")][number % 2]
        for words in (["take", "upstream", "--json", "--", f"{folder}/a.txt"], [*verb, "--", f"{folder}/{name}"]):
            assert ifubot("resolve", *repo, *words).status == 1
        assert fork.read(BRANCH, f"{folder}/a.txt") == text("u").encode()
    left = [c for c in both("check", *repo)["conflicts"] if c["status"] != "resolved"]
    assert paths(left) == sorted(f"{folder}/gone.txt" for folder in FOLDERS[::2])


def test_the_commands_that_resolve_prints_can_be_pasted(fork, merge, ifubot):
    merge("--date", "2026-02-11")
    rows = ifubot("resolve", "--repo", fork.path, "--json").json["remaining"]
    script = "".join(f"printf '%s\\0' {row['command'].replace('|', '/')}\n" for row in rows)
    words = os.fsdecode(subprocess.run(["bash"], input=script.encode(), capture_output=True).stdout).split("\0")
    assert {*at("a.txt"), *at("gone.txt"), *at("use.py")} <= {word.removeprefix("./") for word in words}


def test_resolve_edit(fork, merge, ifubot, tmp_path):
    merge("--date", "2026-02-11")
    edited = ifubot("resolve", "edit", "--repo", fork.path, "--dir", tmp_path / "-work tree", "--json").json
    assert set(at("a.txt")) <= set(edited["unmerged"])
    assert all("<<<<<<<" in (tmp_path / "-work tree" / path).read_text() for path in at("a.txt"))


def test_carried_and_guards(fork, both):
    (commit,) = both("carried", "--repo", fork.path, "--upstream", "upstream")["commits"]
    assert commit["lines"] > 3 * len(FOLDERS)
    assert paths(both("guards", "--repo", fork.path)["guards"]) == at("guard.cpp")


def test_drift(fork, both, tmp_path):
    old = fork.commit("old", everywhere({"cuda_to_hip_mappings.py": MAPPINGS("hipFree")}))
    new = fork.commit("old", everywhere({"cuda_to_hip_mappings.py": MAPPINGS("hipRelease")}))
    companion = Fork(tmp_path / "a companion\udce9")
    companion.commit("develop", everywhere({"a.hip": "hipFree(p);\ncudaFree(p);\n"}))
    found = both("drift", "--repo", fork.path, "--old", old, "--new", new, "--against", companion.path)
    assert [row["key"] for row in found["changed"]] == ["cudaFree"]
    assert sorted(set(paths(found["at_risk"]))) == at("a.hip")


def test_patches(fork, both, ifubot, tmp_path):
    change = fork.commit("fix", everywhere({"patched.txt": "fixed\n"}), "Fix", parent="develop")
    work = tmp_path / "work \udce9"
    fork.git("worktree", "add", "-q", work, "develop")
    added = ifubot("patches", "add", change, "--repo", work, "--name", "patches/-a [fix].patch")
    assert added.status == 0, added.err
    git(work, "add", ".ifubot")
    git(work, "commit", "-qm", "Carry the fix")
    for verb in ("list", "refresh"):
        assert [patch["name"] for patch in both("patches", verb, "--repo", work)["patches"]] == [
            "patches/-a [fix].patch"
        ]
    head = both("merge", "--repo", fork.path, "--upstream", "upstream", "--dry-run")["head_commit"]
    assert {fork.read(head, path) for path in at("patched.txt")} == {b"fixed\n"}
    applied = both("patches", "apply", "--repo", work, "--root", work, "--target", "fork")
    assert applied["patches"][0]["status"] == "already-present"
    assert {(work / path).read_text() for path in at("patched.txt")} == {"fixed\n"}
