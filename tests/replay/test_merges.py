"""Which merges are redone."""

import pytest

from tests.history import START
from tests.replay.past import MARKED, diverge, land, merge_by_hand, settle, text


def redone(run):
    return [row["merge"] for row in run.json["merges"]]


def test_only_merges_of_upstream_are_redone_and_no_ref_is_written(fork, replay):
    fork.start({"notes.txt": text("start")})
    fork.commit("feature", {"feature.txt": "new\n"}, parent="develop")
    land(fork, "feature")
    [first] = settle(fork, ["fork"])
    second = merge_by_hand(fork, {"notes.txt": diverge(fork, 1)[0]}, "ifu")
    land(fork, "ifu")
    refs = fork.git("for-each-ref")
    assert redone(replay("--json")) == [second, first]
    assert fork.git("for-each-ref") == refs


def test_last_and_since_narrow_the_merges(fork, replay):
    [old] = settle(fork, ["fork"])
    fork.clock = START + 3 * 86_400
    new = merge_by_hand(fork, {"notes.txt": diverge(fork, 1)[0]})
    assert redone(replay("--json", "--last", "1")) == redone(replay("--json", "--since", "2026-01-04")) == [new]
    assert redone(replay("--json", "--since", "2026-01-01")) == [new, old]
    assert "No merge of upstream was found since 2026-01-05" in replay("--since", "2026-01-05").out


def test_a_merge_of_the_fork_into_upstream_keeps_its_sides(fork, verdicts):
    own, _ = diverge(fork, 0)
    merge = fork.commit("develop", {"notes.txt": own}, parent="upstream", merge="develop")
    assert verdicts("fork") == verdicts("fork", merge) == [("notes.txt", "agree")]


def test_a_merge_is_named_by_its_commit_branch_or_landing_with_no_other_option(fork, ifubot):
    own, _ = diverge(fork, 0)
    merge = merge_by_hand(fork, {"notes.txt": text(MARKED)}, "develop_IFU_20260101")
    fix = fork.commit("develop_IFU_20260101", {"notes.txt": own})
    landing = land(fork, "develop_IFU_20260101")
    for names in ([merge], ["develop_IFU_20260101"], [landing], [merge, landing]):
        files = ifubot("replay", "--repo", fork.path, "--json", *names).json["files"]
        assert [(file["merge"], file["settled_in"]) for file in files] == [(merge, fix)]


def test_the_answer_is_hidden_from_the_resolvers(fork, replay):
    diverge(fork, 0)
    merge_by_hand(fork, {"notes.txt": text("nobody could guess this")}, "develop_IFU_20260101")
    [file] = replay("--json", "develop_IFU_20260101").json["files"]
    assert file["verdict"] == "differ" and "memory" not in file["resolvers"]


def test_a_conflict_that_recurs_counts_once(fork, replay):
    own, _ = diverge(fork, 0)
    merge_by_hand(fork, {"notes.txt": own}, "first")
    merge_by_hand(fork, {"notes.txt": own}, "second")
    assert [(row["conflicts"], row["cases"]) for row in replay("--json", "first", "second").json["merges"]] == [
        (1, 1),
        (1, 0),
    ]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--since", "01/02/2026"], "--since '01/02/2026'"),
        (["--last", "0"], "--last"),
        (["--list", "wrong"], "reordered"),
        (["nowhere"], "'nowhere' is no commit"),
        (["upstream"], "has no merge"),
        (["--upstream", "develop", "develop"], "no merge of upstream into the fork"),
        (["--repo", "no/clone"], "not a directory"),
    ],
)
def test_bad_arguments_get_one_message(fork, replay, arguments, message):
    settle(fork, ["fork"])
    run = replay(*arguments)
    assert (run.status, run.out) == (2, "") and message in run.err
