"""What holds for every hunk, whichever resolver answers it."""

from hypothesis import assume, given, settings
from hypothesis import strategies as st

from ifubot.conflicts.case import Case
from ifubot.model import Conflict, Hunk
from ifubot.policy import load_policy
from ifubot.resolvers.engine import settle
from ifubot.text.diff import words
from ifubot.text.markers import MARKER
from ifubot.text.three_way import merge_finely, merge_lines, merge_tokens
from tests.history import Special

POLICY = load_policy("default")
LINES = [b"", b"import os", b"import sys", b"size = 1", b"size = 2", b"size  =  1", b"  run(a, b)", b"run(a, c)", b"}"]
HOLDERS = {"already-there", "reworked", "elsewhere", "once-in-file", "moved-past", "moved-past-part"}
blocks = st.lists(st.sampled_from(LINES), max_size=4)
texts = blocks.map(lambda block: b"".join(line + b"\n" for line in block))


def settled(base, fork, upstream, before=b"start\n"):
    parts = (before, Hunk(base, fork, upstream))
    conflict = Conflict("settings.cfg", "content", "", None, None, None, None, {}, parts)
    case = Case(conflict, POLICY.rule(conflict.path, "content"), before + base, before + fork, before + upstream)
    return settle([case], POLICY)[0].hunks[0]


@given(texts, texts)
def test_an_unchanged_side_gives_the_other(base, changed):
    for merge in (merge_lines, merge_tokens, merge_finely):
        assert merge(base, base, changed) == merge(base, changed, base) == changed


@given(texts, texts, st.booleans())
def test_beside_an_unchanged_side_nothing_else_is_applied(base, changed, by_fork):
    assume(base.split() != changed.split())
    hunk = settled(base, changed, base) if by_fork else settled(base, base, changed)
    assert changed in [proposal.text for proposal in (hunk.decision, *hunk.suggestions) if proposal]


@settings(max_examples=300)
@given(texts, texts, texts)
def test_nothing_that_a_side_added_vanishes_without_a_reason(base, fork, upstream):
    decision = settled(base, fork, upstream).decision
    if decision and not (words(fork) | words(upstream)) - words(base) <= words(decision.text):
        assert decision.resolver in HOLDERS and " ha" in decision.reason


@settings(max_examples=300)
@given(blocks, blocks, blocks, st.sampled_from([b"\n", b"\r\n"]), st.booleans())
def test_no_answer_has_markers_or_other_line_endings(base, fork, upstream, ending, final):
    versions = [ending.join([*block, b"end"]) + ending * final for block in (base, fork, upstream)]
    hunk = settled(*versions, before=b"start" + ending)
    for proposal in filter(None, (hunk.decision, *hunk.suggestions)):
        assert not MARKER.search(proposal.text)
        assert not {*b"\r\n"} & {*proposal.text.replace(ending, b"")}
        assert proposal.text.endswith(ending) == final or not proposal.text


def test_a_decision_keeps_the_executable_bit(fork, merge):
    changed = Special("100755", "make all  -j8\n")
    fork.diverge({"build.sh": "make all\n"}, {"build.sh": changed}, {"build.sh": "make all -j8\n"})
    result = merge()
    assert (result.status, result.json["conflicts"][0]["status"]) == (0, "resolved")
    assert fork.git("ls-tree", result.json["merge_tree"], "build.sh").startswith(b"100755")


def test_tokens_are_not_merged_into_an_empty_item():
    assert merge_tokens(b"f(a, b, c)", b"f(a, b, hip, c)", b"f(a, b, d)") == b"f(a, b, hip, d)"
    assert merge_tokens(b"f(a)", b"f(a, hip)", b"f()") is None
