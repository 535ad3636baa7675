from ifubot.model import Hunk, Proposal
from ifubot.report.outline import account
from tests.report.results import conflict


def suggesting(text, odds):
    return Hunk(b"b\n", b"f\n", b"u\n", suggestions=(Proposal("side", "It is newer.", text, odds=odds),))


def test_a_lone_suggestion_comes_with_its_odds():
    assert account(conflict("a", suggesting(b"u\n", 0.56))) == "1 hunk left. Suggested (56% likely): It is newer."
    assert account(conflict("a", suggesting(b"u\n", None))) == "1 hunk left. Suggested: It is newer."


def test_several_suggestions_are_summed_up_and_not_told_by_the_first():
    hunks = suggesting(b"f\n", 0.9), suggesting(b"u\n", 0.3), suggesting(b"u\n", None)
    assert account(conflict("a", *hunks)) == (
        "3 hunks left. Suggested (the least sure 30% likely): upstream's lines for 2; the fork's lines for 1."
    )
