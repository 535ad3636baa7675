import pytest

from tests.carry.test_ledger import BASE, work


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
