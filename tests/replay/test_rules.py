"""The rules that a replay proposes."""

import pytest
import yaml

from tests.replay.past import merge_by_hand, settle, text


@pytest.mark.parametrize("path", ["docs/notes.txt", "-odd [1]*: é.txt "])
def test_a_proposed_rule_loads_and_settles_as_people_did(fork, replay, policy, path):
    settle(fork, ["upstream"] * 3, path)
    shown = replay().out
    proposed = shown[shown.index("# Proposed") :]
    [rule] = yaml.safe_load(proposed)["rules"]
    assert (rule["resolve"], rule["class"]) == ("upstream", "docs" if path.startswith("docs") else "source")
    again = replay(*policy(proposed), "--json").json
    assert [(row["rule"], row["answers"], row["agree"]) for row in again["rules"]] == [(rule["id"], "applied", 3)]
    assert again["proposed_rules"] == ""


@pytest.mark.parametrize("sides", [["fork"] * 2, ["fork", "upstream", "fork", "fork"]])
def test_too_few_cases_or_one_exception_give_no_rule(fork, replay, sides):
    settle(fork, sides)
    assert replay("--json").json["proposed_rules"] == ""


def test_a_path_that_the_policy_leaves_to_people_gets_no_rule(fork, replay, policy):
    settle(fork, ["fork"] * 3)
    assert replay(*policy("rules: [{id: people, resolve: manual}]"), "--json").json["proposed_rules"] == ""


def test_people_who_take_the_whole_file_get_a_rule_for_the_whole_file(fork, replay):
    fork.start({"notes.txt": text("start")})
    for number in range(3):
        other = text(f"theirs {number}")
        fork.commit("develop", {"notes.txt": text(f"ours {number}").replace("line 1", "row 1")})
        fork.commit("upstream", {"notes.txt": other})
        merge_by_hand(fork, {"notes.txt": other})
    [rule] = yaml.safe_load(replay("--json").json["proposed_rules"])["rules"]
    assert (rule["resolve"], rule["scope"]) == ("upstream", "file")
