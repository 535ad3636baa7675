"""Which parent of a past merge `report` takes for the fork."""

import pytest

ORDERS = [("develop", "upstream"), ("upstream", "develop")]


@pytest.fixture
def report(ifubot, fork, tmp_path):
    """The fork's commit as a report of a new merge has it, and what the report says in doubt."""

    def run(order, *arguments):
        merge = fork.commit("sync", {}, "Merge", parent=order[0], merge=order[1])
        data = ifubot("report", "--repo", fork.path, merge, "--out", tmp_path / "out", "--json", *arguments).json
        return data["fork_commit"], [f["message"] for f in data["findings"] if f["kind"] == "sides-guessed"]

    fork.diverge({"a.txt": "a\n"}, {"f.txt": "f\n"}, {"u.txt": "u\n"})
    return run


@pytest.mark.parametrize("order", ORDERS)
def test_the_side_that_merged_the_other_before_is_the_fork_without_doubt(fork, report, order):
    fork.commit("develop", {"u.txt": "u\n"}, "Sync", merge="upstream")
    fork.commit("upstream", {"later.txt": "u\n"})
    for number in range(6):
        fork.commit("develop", {}, author=f"Fork Developer {number}")
    assert report(order) == (fork.rev("develop"), [])


@pytest.mark.parametrize("order", ORDERS)
def test_the_side_with_far_more_authors_is_guessed_to_be_upstream(fork, report, order):
    for number in range(4):
        fork.commit("upstream", {}, author=f"Upstream Developer {number}")
    chosen, [doubt] = report(order)
    assert chosen == fork.rev("develop") and f"--base {fork.rev('upstream')[:12]}" in doubt


def test_with_no_sign_the_first_parent_is_guessed_and_the_remedy_works(fork, report):
    chosen, [doubt] = report(ORDERS[1])
    assert chosen == fork.rev("upstream")
    assert report(ORDERS[1], *doubt.split("`")[1].split()) == (fork.rev("develop"), [])


@pytest.mark.parametrize("order", ORDERS)
def test_the_sides_stay_when_another_merge_brought_the_base_the_same_upstream(fork, ifubot, order):
    fork.diverge({"a.txt": "a\n"}, {"f.txt": "f\n"}, {"u.txt": "u\n"})
    own = fork.rev("develop")
    fork.commit("sync", {"f.txt": "f\n", "u.txt": "u\n"}, "Merge", parent=order[0], merge=order[1])
    fork.commit("develop", {"u.txt": "u\n"}, "Another merge", merge="upstream")
    assert ifubot("check", "--repo", fork.path, "--base", "develop", "sync", "--json").json["fork_commit"] == own
