"""Which cases rest on evidence, however the ranking is fitted: all but those named `refuses-`."""

import pytest
import yaml

from ifubot.resolvers import ranking
from tests.test_cases import CASES, build

GROUPS = ("held", "format-only", "separate-edits", "both-added")


@pytest.mark.parametrize(
    "case",
    sorted(case for group in GROUPS for case in (CASES / group).iterdir()),
    ids=lambda case: f"{case.parent.name}/{case.name}",
)
def test_evidence(case, fork, merge, monkeypatch):
    ballots, rank = [], ranking.rank_file
    monkeypatch.setattr(ranking, "rank_file", lambda found: ballots.extend(found) or rank(found))
    build(fork, case, yaml.safe_load((case / "case.yaml").read_bytes()).get("messages", {}))
    merge("--dry-run")
    certain = [answer.proposal.resolver for ballot in ballots for answer in ballot.answers if answer.proposal.certain]
    assert ballots
    assert len(certain) == (0 if case.name.startswith("refuses-") else 1), certain
