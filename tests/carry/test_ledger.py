"""`ifubot carried`, and what a merge says of the ledger."""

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


def kept_landings(run):
    return [finding["path"] for finding in run.json["findings"] if finding["kind"] == "kept-reverted-landing"]


@pytest.mark.parametrize(
    "message",
    ["Other words\n\n(cherry picked from commit {})", "Improve a\n\nPull Request resolved: #7", "Improve a (#7) (#2)"],
)
def test_a_pick_of_what_upstream_reverted_before_the_range_is_noted_once(fork, merge, message):
    fork.commit("upstream", BASE)
    landing = fork.commit("upstream", work("a"), "Improve a (#7)")
    fork.commit("upstream", {"a": BASE["a"]}, f'Revert "Improve a (#7)"\n\nThis reverts commit {landing}.')
    fork.commit("develop", work("a"), message.format(landing), parent="upstream", time=fork.clock - 60)
    fork.commit("upstream", work("b"), time=fork.clock + 600)
    first = merge("--dry-run")
    fork.git("update-ref", "refs/heads/develop", first.json["head_commit"])
    fork.commit("upstream", work("c"))
    assert (kept_landings(first), kept_landings(merge("--dry-run"))) == (["a"], [])


def test_a_landing_from_an_earlier_range_that_outlives_its_revert_is_noted(fork, merge):
    fork.start(BASE)
    landing = fork.commit("upstream", work("a"), "Improve a (#7)")
    fork.commit("develop", work("a"), f"Improve a\n\n(cherry picked from commit {landing})")
    fork.commit("develop", {"a": work("a")["a"] + "own\n"}, "Merge upstream", merge="upstream")
    fork.commit("upstream", {"a": BASE["a"]}, f"Undo\n\nThis reverts commit {landing}.")
    assert kept_landings(merge("--dry-run")) == ["a"]


def test_a_blob_that_the_server_lacks_costs_no_merge(fork, ifubot, tmp_path):
    fork.diverge(BASE, work("a"), work("b"))
    fork.git("config", "uploadpack.allowFilter", "true")
    clone = tmp_path / "clone"
    fork.git("clone", "-q", "--bare", "--filter=blob:none", fork.path.as_uri(), clone)
    lost = fork.rev("develop:a")
    (fork.path / "objects" / lost[:2] / lost[2:]).unlink()
    run = ifubot("merge", "--repo", clone, "--fork", "develop", "--upstream", "upstream", "--json")
    assert (run.status, [finding["kind"] for finding in run.json["findings"]]) == (0, ["unchecked"])
    assert run.json["findings"][0]["message"].startswith("Not checked: the fork's own commits.")


def test_a_merge_shows_only_what_it_changes(fork, merge):
    fork.start(BASE)
    taken, kept, _ = (fork.commit("develop", work(name), f"Improve {name}") for name in "abc")
    fork.commit("upstream", work("a"), "Other words")
    landing = fork.commit("upstream", work("b"), "Yet other words")
    fork.commit("upstream", {"b": BASE["b"]}, f"Undo\n\nThis reverts commit {landing}.")
    result = merge("--dry-run").json
    states = {row["commit"]: (row["state"], row["lines_before"], row["lines_after"]) for row in result["ledger"]}
    assert states == {taken: ("already-upstream", 2, 0), kept: ("reverted-upstream", 2, 2)}
    assert [(f["kind"], f["path"], f["blocking"]) for f in result["findings"]] == [
        ("kept-reverted-landing", "b", False)
    ]
    assert [(row["files"], row["added"], row["removed"]) for row in result["fork_diff"]] == [(3, 6, 0), (2, 4, 0)]


def test_a_revert_is_listed_until_upstream_makes_it_needless(fork, merge):
    fork.start(BASE)
    bad = fork.commit("upstream", work("a"), "Break a")
    fork.git("update-ref", "refs/heads/develop", merge("--dry-run", "--revert", bad).json["head_commit"])
    fork.commit("upstream", work("b"))
    assert [row["upstream_commit"] for row in merge("--dry-run").json["reverts"]] == [bad]
    fork.commit("upstream", {"a": BASE["a"]})
    assert not merge("--dry-run").json["reverts"]


@pytest.mark.parametrize(
    "message", ["Undo\n\nThis reverts commit {}, reversing", 'Revert "[AUTOGENERATED] develop_IFU_1"']
)
def test_a_reverted_ifu_blocks_until_it_is_undone(fork, merge, message):
    fork.diverge(BASE, work("a"), work("b"))
    fork.commit("topic", work("d"), parent="develop")
    feature = fork.commit("develop", work("d"), "Merge a feature", merge="topic")
    fork.commit("develop", {"d": "d is gone\n"}, f"Undo\n\nThis reverts commit {feature}, reversing")
    ifu = fork.commit("develop", work("b"), "Merge pull request #1\n\n[AUTOGENERATED] develop_IFU_1", merge="upstream")
    revert = fork.commit("develop", {"b": BASE["b"]}, message.format(ifu))
    fork.commit("upstream", work("c"))
    run = merge("--dry-run")
    assert (run.status, [finding["kind"] for finding in run.json["findings"]]) == (1, ["reverted-ifu"])
    fork.commit("develop", {"b": work("b")["b"] + "own\n"}, f"Redo\n\nThis reverts commit {revert}.")
    assert merge("--dry-run").status == 0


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
