"""Rank the answers to a hunk by how often answers with the same signs were right in the replay.

The model is a conditional logit: an answer's score is the weighted sum of its signs, and its odds are a softmax over
the scores, with 0 standing for "none of these". bench/ranking.py fits weights.json.
"""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from math import exp
from pathlib import Path

from ifubot.conflicts.spot import Spot
from ifubot.model import SIDES, Proposal
from ifubot.resolvers import signs
from ifubot.resolvers.registry import FOR_HUNKS
from ifubot.resolvers.signs import Signs

WEIGHTS = Path(__file__).with_name("weights.json")


@dataclass(frozen=True)
class Answer:
    """One text, for which several resolvers may have spoken."""

    proposal: Proposal
    role: str  # fork, upstream or mixed
    signs: Signs


@dataclass(frozen=True)
class Ballot:
    """A hunk's answers. It holds no file versions, so all of a merge's can be kept at once."""

    signs: Signs
    answers: Sequence[Answer]

    def proven(self, role: str) -> bool:
        return any(answer.proposal.certain and answer.role == role for answer in self.answers)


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


def with_context(files: Sequence[Sequence[Ballot]]) -> list[list[Ballot]]:
    """Add what the evidence says of the other hunks in the same file and the same merge."""

    def tally(ballots: Sequence[Ballot]) -> Signs:
        return {
            **{f"proven {role}": sum(b.proven(role) for b in ballots) / len(ballots) for role in (*SIDES, "mixed")},
            **{name: sum(b.signs[name] for b in ballots) / len(ballots) for name in _SHARED_SIGNS},
        }

    tallies = [tally(ballots) if ballots else {} for ballots in files]
    voting = [found for found in tallies if found]
    merge = {f"merge {name}": sum(t[name] for t in voting) / (len(voting) + 1) for name in (voting or [{}])[0]}
    return [
        [replace(b, signs=b.signs | merge | {f"file {name}": value for name, value in own.items()}) for b in ballots]
        for ballots, own in zip(files, tallies, strict=True)
    ]


_SHARED_SIGNS = ("earlier merges took upstream", "fork names shared", "upstream names shared", "fork names ROCm")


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
