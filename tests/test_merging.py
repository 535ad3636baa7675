"""What a policy's rules and kept paths do to a merge."""

import pytest

from ifubot.policy import POLICY_PATH
from tests.branch.ifu import text

ONE, TWO = text(*"abc"), "".join(f"another line {number}\n" for number in range(20))
HUNKS = ({"a": text("a", "b", "c")}, {"a": text("f", "skip f", "c", tail="own")}, {"a": text("u", "skip u", "clean")})


@pytest.fixture
def merged(fork, merge):
    """The merge's JSON, and its files but for the policy."""

    def run(policy, base, own, upstream):
        fork.diverge(base, {**own, POLICY_PATH: policy}, upstream)
        result = merge().json
        paths = fork.git("ls-tree", "-r", "--name-only", result["merge_tree"]).decode().split()
        return result, {path: fork.read(result["merge_tree"], path).decode() for path in paths if path != POLICY_PATH}

    return run


@pytest.mark.parametrize(
    ("rules", "wanted"),
    [
        ("{id: a, resolve: fork}", text("f", "skip f", "clean", tail="own")),
        ("{id: a, resolve: upstream}", text("u", "skip u", "clean", tail="own")),
        ("{id: a, resolve: fork, scope: file}", HUNKS[1]["a"]),
        ("{id: a, resolve: upstream, scope: file}", HUNKS[2]["a"]),
        ("{id: a, paths: [b], resolve: fork}, {id: b, resolve: upstream, scope: file}", HUNKS[2]["a"]),
        ("{id: a, kinds: [binary], resolve: fork}, {id: b, resolve: upstream, scope: file}", HUNKS[2]["a"]),
        ("{id: a, resolve: upstream, scope: file}, {id: b, hunk: skip, resolve: fork}", HUNKS[2]["a"]),
        ("{id: a, hunk: skip u$, resolve: fork}, {id: b, resolve: upstream}", text("u", "skip f", "clean", tail="own")),
        (
            "{id: a, hunk: skip, resolve: fork}, {id: b, resolve: upstream, scope: file}",
            text("u", "skip f", "clean", tail="own"),
        ),
    ],
    ids=range(9),
)
def test_the_first_rule_that_matches_takes_its_side(merged, rules, wanted):
    result, files = merged(f"rules: [{rules}]", *HUNKS)
    assert (result["conflicts"][0]["status"], files) == ("resolved", {"a": wanted})


def test_a_manual_hunk_keeps_its_markers_while_the_rest_is_settled(merged):
    result, files = merged("rules: [{id: a, hunk: skip, resolve: manual}, {id: b, resolve: fork, scope: file}]", *HUNKS)
    assert result["conflicts"][0]["status"] == "open"
    assert files["a"].startswith("value 0 = f\n") and files["a"].count("<<<<<<< fork\nvalue 1 = skip f\n") == 1


def test_a_hunk_pattern_matches_whatever_the_line_endings_and_encoding(fork, merge):
    policy = "rules: [{id: a, hunk: '^caf.* f$', resolve: fork}, {id: b, resolve: manual}]"
    fork.diverge({"a": b"caf\xe9 b\r\n"}, {"a": b"caf\xe9 f\r\n", POLICY_PATH: policy}, {"a": b"caf\xe9 u\r\n"})
    assert fork.read(merge().json["merge_tree"], "a") == b"caf\xe9 f\r\n"


def test_a_rule_names_a_clash_with_a_directory_by_its_own_path(merged):
    assert merged("rules: [{id: a, paths: [/p], resolve: fork}]", {}, {"p": ONE}, {"p/x": TWO})[1] == {"p": ONE}


KEPT = {  # base, fork, upstream; the merge's files; the paths that it reports as withheld
    "edit": ({"k/a": ONE}, {}, {"k/a": TWO, "b": TWO}, {"k/a": ONE, "b": TWO}, ["k/a"]),
    "addition": ({}, {}, {"k/a": ONE}, {}, ["k/a"]),
    "deletion": ({"k/a": ONE}, {}, {"k/a": None}, {"k/a": ONE}, ["k/a"]),
    "conflict": ({"k/a": "b\n"}, {"k/a": "f\n"}, {"k/a": "u\n"}, {"k/a": "f\n"}, ["k/a"]),
    "edit against a deletion": ({"k/a": ONE}, {"k/a": None}, {"k/a": TWO}, {}, ["k/a"]),
    "deletion against an edit": ({"k/a": ONE}, {"k/a": TWO}, {"k/a": None}, {"k/a": TWO}, ["k/a"]),
    "binary conflict": ({"k/a": "\0b"}, {"k/a": "\0f"}, {"k/a": "\0u"}, {"k/a": "\0f"}, ["k/a"]),
    "move out": ({"k/a": ONE}, {}, {"k/a": None, "a": ONE}, {"k/a": ONE, "a": ONE}, ["k/a"]),
    "move in": ({"a": ONE}, {"a": ONE + "own\n"}, {"a": None, "k/a": ONE}, {"a": ONE + "own\n"}, ["a", "k/a"]),
    "the fork's move in": ({"a": ONE}, {"a": None, "k/a": ONE}, {"a": ONE + "new\n"}, {"k/a": ONE}, ["k/a"]),
    "file to directory": ({"k/a": ONE}, {}, {"k/a": None, "k/a/x": TWO}, {"k/a": ONE}, ["k/a", "k/a/x"]),
    "directory against a file": ({}, {"k/a": ONE}, {"k/a/x": TWO}, {"k/a": ONE}, ["k/a", "k/a/x"]),
    "file against a directory": ({}, {"k/a/x": ONE}, {"k/a": TWO}, {"k/a/x": ONE}, ["k/a"]),
    "file over the directory": ({"k/a": ONE}, {}, {"k/a": None, "k": TWO}, {"k/a": ONE}, ["k", "k/a"]),
    "coupled": ({"k/a": "1\n", "pin": "1\n"}, {}, {"pin": "2\n"}, {"k/a": "1\n", "pin": "1\n"}, ["pin"]),
    "the policy's folder": ({}, {}, {".ifubot/x.patch": ONE}, {}, [".ifubot/x.patch"]),
}


@pytest.mark.parametrize("name", KEPT)
def test_kept_paths_stay_the_forks_and_the_report_says_what_was_withheld(merged, name):
    *sides, wanted, withheld = KEPT[name]
    result, files = merged("keep: [{paths: [/k/**]}]\ncoupled: [[k/a, pin]]", *sides)
    assert files == wanted
    assert sorted(row["path"] for row in result["withheld"]) == withheld
    assert all(conflict["status"] == "resolved" for conflict in result["conflicts"])
