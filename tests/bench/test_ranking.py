"""The script that fits the ranking's weights."""

import json
from math import exp

import pytest
from click.testing import CliRunner

from ifubot.model import Proposal
from ifubot.resolvers.ranking import Answer, Ballot
from tests.history import Fork
from tests.replay.past import MARKED, diverge, merge_by_hand, text

pytest.importorskip("scipy", reason="needs the `bench` extra")

from bench.logit import Example, fit
from bench.ranking import COLUMNS, main


def test_the_fit_finds_how_often_each_answer_and_none_was_right():
    ballot = Ballot({"always": 1}, [Answer(Proposal(role, ""), role, {}) for role in ("fork", "upstream")])
    shares = {(True, False): 6000, (False, True): 3000, (False, False): 1000}
    weights = fit([Example(ballot, right, weight) for right, weight in shares.items()])
    assert [exp(weights[f"{role} when always"]) for role in ("fork", "upstream")] == pytest.approx([6, 3], rel=0.01)


@pytest.fixture
def run(tmp_path):
    """Two repositories that always take one side: one in the merge, the other in a later fix."""
    rows = [COLUMNS]
    for side in ("fork", "upstream"):
        fork = Fork(tmp_path / f"takes+{side}/repo")
        for number in range(2):
            own, other = diverge(fork, number)
            parents = fork.rev("develop"), fork.rev("upstream")
            merge = merge_by_hand(fork, {"notes.txt": own if side == "fork" else text(MARKED)})
            landed = "-" if side == "fork" else fork.commit("develop", {"notes.txt": other})
            rows += [(f"takes/{side}", "2026-01-01", *parents, merge, landed)] * 2
    (tmp_path / "merges.tsv").write_text("".join("\t".join(row) + "\n" for row in rows))
    inputs = ("--clones", tmp_path, "--merges", tmp_path / "merges.tsv")
    return lambda *arguments: CliRunner().invoke(main, list(map(str, (*inputs, *arguments))), catch_exceptions=False)


def test_each_fold_learns_from_the_other_repository_alone_and_no_clone_is_written(run, tmp_path):
    stored = sorted(tmp_path.glob("takes+*/**/*"))
    done = run("--cross-validate", tmp_path / "folds", "--hold-out", "takes/fork", "--out", tmp_path / "held.json")
    assert done.stderr.count("from 2 hunks") == 3 and "| Stated odds |" in done.stdout
    for held, learnt in (("fork", "upstream"), ("upstream", "fork")):
        weights = json.loads((tmp_path / f"folds/takes+{held}.json").read_text())
        assert weights[f"{learnt} when always"] > 0 > weights[f"{held} when always"]
    assert (tmp_path / "held.json").read_bytes() == (tmp_path / "folds/takes+fork.json").read_bytes()
    assert sorted(tmp_path.glob("takes+*/**/*")) == stored


def test_a_misspelt_repository_is_refused(run, tmp_path):
    done = run("--hold-out", "takes/frok", "--out", tmp_path / "weights.json")
    assert done.exit_code == 2 and "takes/fork" in done.stderr and not (tmp_path / "weights.json").exists()
