"""`/ifubot` comments."""

import re
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ifubot.actions.orders import command_lines, read_order
from ifubot.errors import InputError
from ifubot.report.inert import code_block
from tests.actions.events import MAINTAINER, comment_event, gate
from tests.fake_github.scenes import BRANCH, opened, refs

PATHS = ("a.txt", "my notes.txt", "-x.txt")


def three_conflicts(hub):
    hub.diverge(*(dict.fromkeys(PATHS, text) for text in ("base\n", "left\n", "right\n")))


@pytest.fixture
def say(github, action):
    """Comment on a draft with three conflicts. Gives the status and the reply."""
    opened(github, three_conflicts)

    def run(body, login=MAINTAINER, number=1):
        step = action("comment", comment_event(github, number, body, login))
        return step.outputs["status"], github.issue(number).comments[-1].body

    return run


def test_the_commands_that_the_report_prints_settle_it_as_the_commenter(github, say):
    printed = dict.fromkeys(re.findall(r"`(/ifubot take upstream [^`]*)`", github.issue(1).body))
    status, reply = say("\r\n".join(["Thanks.", *printed]))
    assert (status, gate(github), github.issue(1).draft) == ("ready", "success", False)
    assert [github.fork.read(BRANCH, path) for path in PATHS] == [b"right\n"] * 3
    who = f"{MAINTAINER} 42+{MAINTAINER}@users.noreply.127.0.0.1"
    assert github.fork.git("log", "-3", "--format=%an %ae %cn %ce", BRANCH).decode() == f"{who} {who}\n" * 3
    assert reply.count("Committed") == 3 and github.fork.rev(BRANCH) in reply


def test_a_wrong_command_is_explained_and_changes_nothing(github, say):
    before = refs(github)
    for body, cause in {
        "/ifubot take fork a.txt\n/ifubot take fork b.txt": "Did you mean a.txt?",
        "/ifubot take fork a.txt --hunk 2": "has no hunk 2",
        "/ifubot accept a.txt --hunk 1 --suggestion 9": "no suggestion 9",
        "/ifubot take ours a.txt": "invalid choice",
        "/ifubot accept --policy default": "Unrecognized arguments",
        "/ifubot take fork 'a.txt": "not closed",
        "/ifubot": "/ifubot accept [PATH]",
        "/ifubot done a.txt": "still has conflict markers",
        "/ifubot update\n/ifubot accept": "a comment of its own",
        "/ifubot refresh\n" * 51: "can hold 50",
        "/ifubot take fork '@everyone fixes #1'": "@\u200beveryone fixes #\u200b1",
    }.items():
        status, reply = say(body)
        assert (status, cause in reply, refs(github)) == ("refused", True, before), reply


def test_only_writers_command_and_only_an_open_unpaused_ifu(github, say):
    take, before = "/ifubot take fork a.txt", github.fork.rev(BRANCH)
    github.state.collaborators["reader"] = "read"
    assert all("write access" in say(take, login)[1] for login in ("reader", "stranger"))
    github.state.add_pull(BRANCH, head=before, head_repo="contributor/pytorch")
    assert "not an IFU branch" in say(take, number=2)[1]
    assert say("/ifubot refresh", number=2)[0] == "needs-person"
    github.issue(1).labels.append("ifu: paused")
    assert "pauses ifubot" in say(take)[1]
    github.issue(1).state = "closed"
    assert "closed" in say(take)[1]
    assert say(f"<!-- ifubot:edited 1 -->\n{take}")[0] == "skipped"
    assert github.fork.rev(BRANCH) == before


def test_a_push_at_the_same_moment_is_kept(github, say, monkeypatch):
    from ifubot.actions import comment

    push = comment.push

    def overtaken(*arguments):
        if not github.fork.read(BRANCH, "new.txt"):
            github.fork.commit(BRANCH, {"new.txt": "theirs\n"})
        push(*arguments)

    monkeypatch.setattr(comment, "push", overtaken)
    say("/IFUBOT Take Fork “my notes.txt” —hunk 1")
    assert [github.fork.read(BRANCH, path) for path in ("my notes.txt", "new.txt")] == [b"left\n", b"theirs\n"]


def test_a_refused_push_fails_the_job_and_is_told(github, say):
    github.set_hook("#!/bin/sh\necho 'The branch is protected'\nexit 1\n")
    status, reply = say("/ifubot take fork a.txt")
    assert (status, "The branch is protected" in reply, "Committed" in reply) == ("failed", True, False)


def test_a_waiver_and_an_update(github, say):
    github.fork.commit(BRANCH, {"new.py": "print(missing)\n"})
    takes = "".join(f"/ifubot take both -- './{path}'\n" for path in PATHS)
    assert say(takes)[0] == "needs-person"
    assert say("/ifubot waive undefined-name `new.py` --reason 'The runner defines it.'")[0] == "ready"
    assert "was already up to date" in say("/ifubot update")[1]
    base = github.fork.commit("develop", {"later.txt": "x\n"})
    assert (say("/ifubot update")[0], gate(github)) == ("ready", "success")
    assert github.fork.read(BRANCH, "later.txt") and f"rocm_base: {base}" in github.issue(1).body


@pytest.mark.parametrize(
    "body",
    ["> /ifubot accept", "Try /ifubot accept", "    /ifubot accept", "<!--\n/ifubot accept\n-->", "/ifubots accept"],
)
def test_talk_about_a_command_is_none(body):
    assert not list(command_lines(body))


PIECES = st.lists(
    st.sampled_from(["/ifubot ", "accept ", "take ", "--hunk ", "-h", "'", "```", "~~~", "\n", "1", "--"])
)


@given(PIECES.map("".join))
def test_any_text_is_read_or_refused_and_none_commands_from_a_code_block(text):
    assert list(command_lines(f"{code_block(text)}/ifubot refresh")) == ["refresh"]
    for line in command_lines(text):
        with suppress(InputError):
            assert callable(read_order(line))
