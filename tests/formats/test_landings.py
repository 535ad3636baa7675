import hashlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ifubot.formats.landings import Landings, bare_subject, picked_from, pull_requests
from ifubot.model import Commit, Signature

WHO = Signature("Developer", "developer@example.com", 0)
URL = "https://github.com/pytorch/pytorch/pull/"


def commit(message, salt=""):
    return Commit(hashlib.sha1((message + salt).encode()).hexdigest(), "", ("parent",), WHO, WHO, message)


LANDING = commit(f"[ROCm] Speed up sum (#12)\n\nPull Request resolved: {URL}12\nDifferential Revision: D77")


def test_what_a_message_says():
    picked = commit("[release/2.9][SWDEV-1] Speed up  sum (#12) (#3)\n\n(cherry picked from commit ABCDEF12)")
    assert pull_requests(picked) == [12, 3]
    assert picked_from(picked) == ["abcdef12"]
    assert bare_subject(picked.subject) == "speed up sum"
    assert pull_requests(commit("Sum\n\nPull Request resolved: pytorch#165789")) == [165789]
    assert pull_requests(commit('Revert "Speed up sum (#12)" (#14)')) == [14]


@pytest.mark.parametrize(
    "message",
    [
        f"Undo\n\nThis reverts commit {LANDING.id[:10]}.",
        'Revert "[ROCm] Speed up sum (#12)"',
        f'Revert "Something else"\n\nReverted {URL}12 on behalf of a maintainer',
        'Back out "Speed up sum" (#15)',
        "Revert D77: [pytorch][PR] Another title",
        "Revert #12",
    ],
)
def test_each_spelling_of_a_revert(message):
    revert = commit(message)
    assert Landings([revert, commit("Other work"), LANDING]).reverted == {LANDING.id: revert}


@pytest.mark.parametrize(
    "message",
    [
        LANDING.message,
        'Reapply "[ROCm] Speed up sum (#12)" (#20)',
        "[reland] Speed up sum (#21)",
        'Revert "Revert "[ROCm] Speed up sum (#12)""',
    ],
)
def test_the_last_state_counts(message):
    revert, again = commit('Revert "[ROCm] Speed up sum (#12)"'), commit(message, "again")
    assert Landings([again, revert, LANDING]).in_force(LANDING) == again
    assert LANDING.id not in Landings([again, revert, LANDING]).reverted
    assert LANDING.id in Landings([commit(f"Undo\n\nThis reverts commit {again.id}."), again, revert, LANDING]).reverted


def test_a_revert_of_an_older_commit_spares_a_namesake():
    assert not Landings([commit(f'Revert "Speed up sum"\n\nThis reverts commit {"1" * 40}.'), LANDING]).reverted


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        (f"Sum\n\n(cherry picked from commit {LANDING.id})", [("cherry-pick", True)]),
        ("Sum\n\nPull Request resolved: pytorch#12", [("pull request 12", True)]),
        ("[release/2.9] Speed up sum (#12) (#3)", [("pull request 12", True)]),
        ("Backport (#12) (#3)", [("pull request 12", False)]),
        ("[SWDEV-1] Speed up sum", [("same subject", False)]),
        ("The fork's own twelfth change (#12)", []),
    ],
)
def test_ties(message, expected):
    assert [(tie.evidence, tie.strong) for tie in Landings([LANDING]).ties(commit(message))] == expected


@given(st.lists(st.lists(st.sampled_from(['Revert "', "Reapply ", '"', "a b", " (#1)", "[x]", "\n"])).map("".join)))
def test_a_revert_always_follows_what_it_reverts(messages):
    commits = [commit(message, str(place)) for place, message in enumerate(messages)]
    order = [each.id for each in commits]
    assert all(order.index(by.id) < order.index(original) for original, by in Landings(commits).reverted.items())
