"""A case that must be refused is refused for want of evidence, however the ranking is fitted."""

import pytest
import yaml

from ifubot.resolvers import ranking
from tests.test_cases import CASES, build

GROUPS = ("held", "format-only", "separate-edits", "both-added")


@pytest.mark.parametrize(
    "case",
    sorted(case for group in GROUPS for case in CASES.glob(f"{group}/refuses-*")),
    ids=lambda case: f"{case.parent.name}/{case.name}",
)
def test_no_answer_is_certain(case, fork, merge, monkeypatch):
    ballots, rank = [], ranking.rank_file
    monkeypatch.setattr(ranking, "rank_file", lambda found: ballots.extend(found) or rank(found))
    build(fork, case, yaml.safe_load((case / "case.yaml").read_bytes()).get("messages", {}))
    merge("--dry-run")
    assert ballots
    assert [answer.proposal for ballot in ballots for answer in ballot.answers if answer.proposal.certain] == []
