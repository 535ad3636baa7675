"""Rank the answers to a hunk by how often answers with the same signs were right in the replay.

The model is a conditional logit: an answer's score is the weighted sum of its signs, and its odds are a softmax over
the scores, with 0 standing for "none of these". bench/ranking.py fits weights.json.
"""

import json
from collections.abc import Mapping, Sequence
from functools import cache
from math import exp, log
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from ifubot.conflicts.spot import Spot
from ifubot.model import NAMED, SIDES, Proposal, Side
from ifubot.resolvers import signs
from ifubot.resolvers.registry import FOR_HUNKS
from ifubot.resolvers.signs import Signs

WEIGHTS = Path(__file__).with_name("weights.json")
# People tend to take one side throughout a file: each further hunk that goes the same way doubles that choice's odds.
_TOGETHER = log(2)
_FIRM = 0.8  # evidence with these odds stands, whichever way the other hunks go
_LEAST_ODDS = 0.005  # what may have been rounded to nought


class Answer(Struct, frozen=True):
    """One text, for which several resolvers may have spoken."""

    proposal: Proposal
    role: str  # fork, upstream or mixed
    signs: Signs


class Ballot(Struct, frozen=True):
    """A hunk's answers. It holds no file versions, so all of a merge's can be kept at once."""

    signs: Signs
    answers: Sequence[Answer]


def ballot(spot: Spot, of_file: Signs) -> Ballot:
    groups: dict[tuple[bytes, ...], list[Proposal]] = {}
    for resolver in FOR_HUNKS:
        for proposal in resolver(spot):
            groups.setdefault(spot.essence(proposal.text), []).append(proposal)
    roles = {spot.essence(spot.hunk.side(side)): side for side in SIDES}
    answers = []
    for essence, proposals in groups.items():
        role = roles.get(essence, "mixed")
        votes = {f"{role} by {proposal.resolver}": 1.0 for proposal in proposals}
        best = next((proposal for proposal in proposals if proposal.certain), proposals[0])
        votes[f"{role} on evidence"] = best.certain
        answers.append(Answer(best, role, votes | signs.of_answer(spot, best.text)))
    return Ballot(of_file | signs.of_hunk(spot), answers)


def inputs(ballot: Ballot, answer: Answer) -> Signs:
    return answer.signs | {f"{answer.role} when {name}": value for name, value in ballot.signs.items() if value}


@cache
def _weights() -> dict[str, float]:
    weights: dict[str, float] = json.loads(WEIGHTS.read_bytes())
    return weights


def rank(ballot: Ballot, weights: Mapping[str, float] | None = None) -> list[Proposal]:
    """Best first, each with its odds."""
    weights = weights or _weights()
    scores = [
        exp(min(sum(weights.get(name, 0) * value for name, value in inputs(ballot, answer).items()), 50))
        for answer in ballot.answers
    ]
    ranked = sorted(zip(scores, ballot.answers, strict=True), key=lambda pair: -pair[0])
    return [replace(answer.proposal, odds=round(score / (1 + sum(scores)), 2)) for score, answer in ranked]


def rank_file(ballots: Sequence[Ballot], weights: Mapping[str, float] | None = None) -> list[list[Proposal]]:
    """Each hunk's answers, in an order whose firsts make the likeliest file. The odds stay each hunk's own."""
    ranked = [rank(ballot, weights) for ballot in ballots]
    sided = ([_side_first(side, *pair) for pair in zip(ballots, ranked, strict=True)] for side in SIDES)
    bonus = _TOGETHER * (len(ballots) - 1)
    choices = [(0.0, ranked), *((bonus, choice) for choice in sided)]
    return max(choices, key=lambda choice: choice[0] + sum(log(p[0].odds or _LEAST_ODDS) for p in choice[1]))[1]


def _side_first(side: Side, ballot: Ballot, ranked: list[Proposal]) -> list[Proposal]:
    texts = [answer.proposal.text for answer in ballot.answers if answer.role == side]
    best, wanted = ranked[0], next((proposal for proposal in ranked if proposal.text in texts), ranked[0])
    if wanted is best or (best.certain and (best.odds or 0) >= _FIRM):
        return ranked
    reason = f"{wanted.reason} It comes first because the file as a whole leans to {NAMED[side]}."
    return [replace(wanted, reason=reason), *(proposal for proposal in ranked if proposal is not wanted)]
