"""Each fault at each request and push in turn: after a second run, GitHub is as one undisturbed run leaves it."""

import base64
import copy
import multiprocessing
import os
import shutil
import signal
import tempfile
from itertools import product
from pathlib import Path

import pytest

from ifubot import pipeline
from ifubot.cli import main
from ifubot.errors import ExternalError
from ifubot.git.cache import cache_root
from ifubot.git.locations import remote_url
from ifubot.git.remotes import fetch, open_repository
from tests.fake_github.scenes import (
    BRANCH,
    DATE,
    LANDED,
    LATER,
    NEXT_DAY,
    PUBLISH,
    clean_merge,
    one_conflict,
    opened,
    refs,
)
from tests.fake_github.server import TOKEN, json_reply
from tests.fake_github.snapshot import Snapshot
from tests.fake_github.state import FORK, Board

SECRETS = (TOKEN, base64.b64encode(f"x-access-token:{TOKEN}".encode()).decode())


def opening(hub, ifubot):
    one_conflict(hub)
    hub.state.logins = {"fork.developer@example.com": "fork-developer"}
    hub.state.collaborators = {"fork-developer": "write"}
    ifubot("merge", "--repo", FORK, "--dry-run")  # spares each run the fetches, which no fault disturbs
    return *PUBLISH, "--date", DATE


def updating(hub, ifubot):
    opened(hub, one_conflict)
    hub.fork.commit(BRANCH, {"a.txt": "both\n"}, "Settle a.txt")
    hub.fork.commit("develop", {"more.txt": "more\n"})
    return *PUBLISH, "--date", DATE


def superseding(hub, ifubot):
    opened(hub, clean_merge)
    hub.upstream.commit("main", {"later.txt": "later\n"}, time=NEXT_DAY)
    return *PUBLISH, "--date", LATER, "--supersede"


def landing(hub, ifubot):
    clean_merge(hub, "github: {board: {owner: ROCm, number: 7}}\n")
    hub.fork.commit("develop", {"b.txt": "b\n"}, "By a visitor", author="Visitor")
    hub.state.logins = {"fork.developer@example.com": "fork-developer", "visitor@example.com": "visitor"}
    hub.state.collaborators = {"fork-developer": "write"}
    hub.state.boards["ROCm", 7] = Board(fields={"branch": "TEXT"})
    ifubot(*PUBLISH, "--date", DATE)
    hub.land(1)
    with open_repository(FORK) as repo:  # as in `opening`
        fetch(repo, remote_url(FORK), ["develop"])
    return *LANDED, "1"


def repairing(hub, ifubot):
    clean_merge(hub, "github: {tracking_issues: false}\n")
    ifubot(*PUBLISH, "--date", DATE)
    hub.land(1, "squash")
    return *LANDED, "1"


def bad_gateway_after_the_effect(hub, proceed):
    proceed()
    return json_reply(502, {"message": "Bad Gateway"})


def no_answer(hub, proceed):
    """What a time-out comes to. The client's own clock is tested in github/test_client.py."""


def rate_limit(hub, proceed):
    return json_reply(403, {"message": "You have exceeded a secondary rate limit."}, Retry_After=30)


def expired_token(hub, proceed):
    hub.token = "renewed"
    return proceed()


def refused_push(hub, proceed):
    hub.set_hook(f"#!/bin/sh\necho 'Push protection found {TOKEN}'\nexit 1\n")
    return proceed()


def competing_push(hub, proceed):
    """A second run gets there first."""
    proceed()
    return proceed()


def killed(hub, proceed):
    """Kills the process that `run_and_kill` started, with its git, once the request has taken effect."""
    proceed()
    os.killpg(hub.process.pid, signal.SIGKILL)


def run_and_kill(hub, command, capfd):
    """A fork of this process has ifubot imported already."""

    def run():
        os.setsid()
        tempfile.tempdir = str(Path.home())  # what it leaves is searched for the token too
        main(command)

    capfd.readouterr()
    hub.process = multiprocessing.get_context("fork").Process(target=run)
    hub.process.start()
    hub.process.join()
    output = "".join(capfd.readouterr())
    assert hub.process.exitcode == -signal.SIGKILL, output
    return output


def assert_no_secret(*texts):
    files = [path.read_bytes().decode("latin-1") for path in Path.home().rglob("*") if path.is_file()]
    assert not any(secret in text for secret in SECRETS for text in (*texts, *files))


def inputs(hub):
    """All that a run reads: GitHub, and the cache's refs and objects, whose names say what they hold."""
    cached = {
        (path, "objects" in path.parts or path.read_bytes()) for path in cache_root().rglob("*") if path.is_file()
    }
    return repr(hub.state), *refs(hub).items(), frozenset(cached)


AT_A_PUSH = (refused_push, competing_push)
ENDING_MIDWAY = (bad_gateway_after_the_effect, expired_token, *AT_A_PUSH)
EVERY_FAULT = (*ENDING_MIDWAY, no_answer, rate_limit, killed)
PASSING_AT_A_READ = (bad_gateway_after_the_effect, no_answer, rate_limit)


# The last three scenes read as the first two do, so there only the writes are disturbed.
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")  # the server's threads hold no lock that a run takes
@pytest.mark.parametrize("scene", [opening, landing, updating, superseding, repairing])
def test_a_second_run_reaches_the_same_end(github, ifubot, capfd, scene):
    command, thorough = scene(github, ifubot), scene in (opening, landing)
    github.steps, github.creations = [], []
    start = Snapshot(github)
    status = ifubot(*command).status
    expected = copy.deepcopy(github.state), refs(github)
    steps = [(index, step) for index, step in enumerate(github.steps) if thorough or step in github.writes]
    assert "push" in github.steps and status in (0, 1)
    reads = [index for index, step in steps if step not in github.writes]
    for fault in PASSING_AT_A_READ if thorough else ():
        start.restore()
        github.faults = {index + retries: fault for retries, index in enumerate(reads)}  # at all of them in one run
        run = ifubot(*command)
        assert (run.status, github.faults, (github.state, refs(github))) == (status, {}, expected), fault.__name__
        assert_no_secret(run.out, run.err)
    recovered = set()  # many faults leave the same behind, and one second run from there is proof for all
    for fault, (index, step) in product(EVERY_FAULT if thorough else ENDING_MIDWAY, steps):
        if (fault in AT_A_PUSH and step != "push") or (fault in PASSING_AT_A_READ and index in reads):
            continue
        case = fault.__name__, index, step
        start.restore()
        github.faults = {index: fault}
        if fault is killed:
            finished, output = False, run_and_kill(github, command, capfd)
        else:
            first = ifubot(*command)
            assert first.status in (status, 3), (case, first.err)
            finished, output = first.status == status, first.out + first.err
        assert not github.faults, case
        assert_no_secret(output)
        github.token = TOKEN
        if not finished:  # a run that rode out the fault must be complete as it is
            if (left := inputs(github)) in recovered:
                continue
            recovered.add(left)
            second = ifubot(*command)
            assert second.status == status, case
            assert_no_secret(second.out, second.err)
        assert (github.state, refs(github)) == expected, case


@pytest.mark.parametrize("scene", [opening, updating])
def test_a_persons_push_at_the_same_moment_is_kept(github, ifubot, scene):
    command = scene(github, ifubot)
    if scene is opening:
        ifubot(*command)
        github.fork.commit("develop", {"more.txt": "more\n"})
    pushed = []

    def person_first(hub, proceed):
        assert hub.steps[-1] == "push"
        pushed.append(hub.fork.commit(BRANCH, {"late.txt": "late\n"}))
        return proceed()

    github.faults[len(github.steps) + 2] = person_first
    assert ifubot(*command).json["head_commit"] == github.fork.rev(BRANCH)
    for ancestor in (*pushed, "develop"):
        github.fork.git("merge-base", "--is-ancestor", ancestor, BRANCH)
    assert (github.fork.read(BRANCH, "late.txt"), len(github.state.pulls)) == (b"late\n", 1)


def test_checks_that_break_off_during_the_push_are_made_by_the_next_run(github, ifubot, monkeypatch):
    def cut_off(merged):
        raise ExternalError("The network went away.")

    command = opening(github, ifubot)
    with monkeypatch.context() as patch:
        patch.setattr(pipeline, "assess", cut_off)
        assert (ifubot(*command).status, github.state.pulls) == (3, [])
    pushed = github.fork.rev(BRANCH)
    assert (ifubot(*command).json["head_commit"], github.issue(1).head, github.issue(1).draft) == (pushed, pushed, True)


def test_the_token_is_in_no_argument_output_file_or_text_on_github(github, ifubot, monkeypatch):
    log, wrapper = Path.home() / "arguments", Path.home() / "bin/git"
    wrapper.parent.mkdir()
    wrapper.write_text(f'#!/bin/sh\necho "$@" >> "{log}"\nexec "{shutil.which("git")}" "$@"\n')
    wrapper.chmod(0o755)
    monkeypatch.setenv("PATH", f"{wrapper.parent}{os.pathsep}{os.environ['PATH']}")
    clean_merge(github)
    published = ifubot(*PUBLISH, "--date", DATE, "--report", Path.home() / "report")
    github.land(1)
    landed = ifubot(*LANDED, 1)
    assert (published.status, landed.status, log.read_text().count(" push ")) == (0, 0, 2)
    assert_no_secret(published.out, published.err, landed.out, landed.err, repr(github.state))
