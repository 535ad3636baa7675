"""The order of a hunk's answers, alone and beside the file's other hunks."""

from math import log

import pytest

from ifubot.model import Proposal
from ifubot.resolvers.ranking import Answer, Ballot, rank, rank_file

WEIGHTS = {"score": 1.0}


def ballot(proven=None, **odds):
    none = 1 - sum(odds.values())
    proposals = {role: Proposal(role, "Why.", role.encode(), certain=role == proven) for role in odds}
    return Ballot({}, [Answer(proposals[role], role, {"score": log(odds[role] / none)}) for role in odds])


def firsts(*ballots):
    return [ranked[0].resolver for ranked in rank_file(ballots, WEIGHTS)]


LEANS_MIXED = ballot(fork=0.25, upstream=0.3, mixed=0.4)
CLEAR = {
    "fork": ballot(fork=0.8, upstream=0.05, mixed=0.1),
    "upstream": ballot(fork=0.05, upstream=0.8, mixed=0.1),
    "mixed": ballot(fork=0.05, upstream=0.1, mixed=0.8),
}


def test_answers_come_best_first_and_leave_room_for_none_of_them():
    ranked = rank(LEANS_MIXED, WEIGHTS)
    assert [(p.resolver, p.odds) for p in ranked] == [("mixed", 0.4), ("upstream", 0.3), ("fork", 0.25)]
    assert rank_file([LEANS_MIXED], WEIGHTS) == [ranked]
    assert rank_file([], WEIGHTS) == []


@pytest.mark.parametrize("side", ["fork", "upstream"])
def test_a_close_call_goes_the_way_of_the_file_says_so_and_keeps_its_own_odds(side):
    clear, close = rank_file([CLEAR[side], LEANS_MIXED], WEIGHTS)
    assert [proposal.resolver for proposal in close[:2]] == [side, "mixed"]
    assert "leans to" in close[0].reason and clear[0].reason == "Why."
    assert {p.resolver: p.odds for p in close} == {"fork": 0.25, "upstream": 0.3, "mixed": 0.4}


def test_clear_hunks_go_their_own_ways():
    assert firsts(*CLEAR.values()) == [*CLEAR]


def test_firm_evidence_stands_against_any_number_of_other_hunks():
    odds, others = {"fork": 0.85, "upstream": 0.1}, [CLEAR["upstream"]] * 20
    assert firsts(ballot("fork", **odds), *others) == ["fork", *["upstream"] * 20]
    assert firsts(ballot(**odds), *others) == ["upstream"] * 21
