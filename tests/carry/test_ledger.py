"""The ledger, as `ifubot carried` shows it."""

import pytest

from ifubot.carry.ledger.states import ledger
from ifubot.conflicts.sides import Sides
from ifubot.git import Repository

BASE = {name: f"{name} begins\n" for name in "abcdefgh"}


def work(name, version=1):
    return {name: f"{name} begins\nthe long first line of {name}, version {version}\nthe second line of {name}\n"}


@pytest.fixture
def carried(ifubot, fork):
    def run(*flags):
        sides = ("--repo", fork.path, "--fork", "develop", "--upstream", "upstream")
        return {row["subject"]: row for row in ifubot("carried", *sides, "--json", *flags).json["commits"]}

    return run


def test_every_state(fork, carried):
    fork.start(BASE)
    for name in "abcdef":
        fork.commit("develop", work(name), f"[release/2.9] Improve {name} (#{ord(name)}) (#1)", author="Fork Developer")
    fork.commit("develop", {"f": BASE["f"], "g": "<<<<<<< HEAD\n"}, "Avoid bank conflicts")
    fork.commit("develop", {"g": "settled\n"}, "Tidy")
    same = fork.commit("upstream", work("a"), "Under another name")
    fork.commit("upstream", work("b"), "Improve b (#98)")
    fork.commit("upstream", work("c"), "Improve c (#99)")
    fork.commit("upstream", {"b": BASE["b"]}, 'Revert "Improve b (#98)"')
    fork.commit("upstream", {"c": BASE["c"]}, 'Revert "Improve c (#99)"')
    again = fork.commit("upstream", work("c", 2), 'Reapply "Improve c (#99)"')
    fork.commit("develop", work("c", 2), "Merge upstream", merge="upstream")
    later = fork.commit("upstream", {"d": work("d")["d"] + "and more\n"}, "Squashed work", time=fork.clock + 3 * 86_400)
    fork.commit("upstream", {"d": work("d")["d"] + "and still more\n"}, "Further work")
    rows = list(carried().values())[::-1]
    assert [(row["state"], row["lines"], row["upstream_commit"]) for row in rows if row["state"][:3] != "rev"] == [
        ("already-upstream", 0, same),
        ("relanded-upstream", 0, again),
        ("upstream-later", 2, later),
        ("carried", 2, None),
        ("overwritten", 0, None),
        ("carried", 1, None),
        ("conflict-fix", 1, None),
    ]
    assert (rows[1]["state"], rows[1]["author"], rows[1]["age_days"]) == ("reverted-upstream", "Fork Developer", 3)
    assert len(carried("--date", "2026-01-04", "--state", "already-upstream")) == 2
    with Repository.open(fork.path) as repo:
        tracked = {
            each.state for each in ledger(Sides(repo, fork.rev("develop"), fork.rev("upstream"))) if each.needs_tracking
        }
    assert tracked == {"carried", "overwritten", "reverted-upstream"}


def test_work_on_an_ifu_branch_and_lines_that_follow_a_rename(fork, carried):
    fork.start(BASE)
    fork.commit("develop", work("a") | {"b": "fork\n", "c": "fork\n", "h": "fork\n"}, "Own work")
    fork.commit("upstream", {"a": None, "dir/a": BASE["a"], "b": "upstream\n", "c": "upstream\n"})
    result = {"a": None, "dir/a": work("a")["a"], "b": "oops\n", "c": "oops\n"}
    fork.commit("ifu", result, "Merge", parent="develop", merge="upstream")
    later = {"Fix merge conflicts": {"b": "upstream\n"}, "Feature": {"c": "new work\n"}, "Elsewhere": {"h": BASE["h"]}}
    for subject, files in later.items():
        fork.commit("ifu", files, subject)
        result |= files
    fork.commit("develop", result, "Land", merge="ifu")
    rows = carried()
    assert rows["Own work"]["lines"] == 2
    assert [rows[subject]["state"] for subject in later] == ["conflict-fix", "carried", "overwritten"]


def test_a_file_split_in_two_keeps_only_its_new_lines(fork, carried):
    fork.start({"whole": "shared\n"})
    fork.commit("develop", {"whole": None, "one": "shared\n", "two": "shared\nnew\n"}, "Split")
    assert carried()["Split"]["state"] == "carried"


def test_lines_that_a_merge_reshaped_still_count(fork, carried):
    fork.start({"table": "old shape\n"})
    fork.commit("develop", {"table": 'old shape\n"cudaMemPool",\n("hipMemPool", CONV_TYPE),\n'}, "Map pools")
    fork.commit("upstream", {"table": "new shape\n"})
    fork.commit("develop", {"table": 'new shape\n("cudaMemPool", "hipMemPool"),\n'}, "Merge", merge="upstream")
    assert (carried()["Map pools"]["state"], carried()["Map pools"]["lines"]) == ("carried", 1)
