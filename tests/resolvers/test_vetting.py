"""Answers that fail a check."""

from ifubot.checks.candidate import Candidate
from ifubot.model import Conflict, Hunk, Proposal
from ifubot.resolvers.vetting import vet

GAP = b"# one\n# two\n# three\n"


def hunk(name, *answers, decided=False):
    proposals = tuple(Proposal("guess", "", text, odds=0.5 / (1 + rank)) for rank, text in enumerate(answers))
    return Hunk(*(b"%s = %d\n" % (name, n) for n in range(3)), proposals[0] if decided else None, proposals)


def vetted(*hunks):
    parts = tuple(part for one in hunks for part in (one, GAP))
    versions = (b"".join(getattr(one, name) + GAP for one in hunks) for name in ("base", "fork", "upstream"))
    conflict = Conflict("sizes.py", "content", "", None, None, None, None, {}, parts)
    return vet([(conflict, Candidate("sizes.py", b"", *versions))])[0]


def offered(one):
    return [proposal.text for proposal in one.suggestions]


def test_a_decision_that_fails_gives_way_to_a_suggestion():
    conflict = vetted(hunk(b"a", b"a = (3\n", b"a = 4\n", decided=True))
    assert (conflict.status, offered(conflict.hunks[0])) == ("suggested", [b"a = 4\n"])


def test_retries_start_at_the_findings_line():
    sound = [hunk(b"a%d" % n, b"a%d = 3\n" % n, b"a%d = 4\n" % n) for n in range(8)]
    conflict = vetted(*sound, hunk(b"z", b"z = missing\n", b"z = absent\n", b"z = 5\n"))
    assert offered(conflict.hunks[-1])[0] == b"z = 5\n"


def test_where_no_answer_passes_the_hunk_is_open_and_says_why():
    conflict = vetted(hunk(b"a", b"a = 3\n", decided=True), hunk(b"b", b"b = missing\n", b"b = (\n"))
    other, culprit = conflict.hunks
    assert (conflict.status, culprit.suggestions) == ("open", ())
    assert "`missing`" in culprit.note
    assert (other.decision, offered(other)) == (None, [b"a = 3\n"])
