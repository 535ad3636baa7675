"""Every command, in the order of an IFU's life, on a small repository and on a large one."""

import shlex
import sys
from pathlib import Path

from bench.hosted import environment, hosted
from bench.measure import IFUBOT, Cost, git, measure, print_table, scratch
from tests.fake_github.state import FORK, UPSTREAM

_BRANCH = "develop_IFU_20260101"
_MERGE = "merge --date 2026-01-01 --upstream main --fork develop"
# Each gets an issue. Past 75, `landed` waits out GitHub's rate limit, which says nothing about ifubot.
_COMMITS_SINCE_LAST_IFU = 50
BEFORE_LANDING = (
    "--help",
    "demo",
    "doctor",
    f"{_MERGE} --report ../report",
    f"check {_BRANCH}",
    f"report {_BRANCH} --out ../report",
    f"resolve --branch {_BRANCH}",
    f"resolve --branch {_BRANCH} accept",
    _MERGE,  # again, over a person's commit
    "carried --fork develop --upstream main",
    "guards --rev develop --floor 6.4",
    "drift --old develop --new main --against .@develop",
    "patches list",
    "patches add develop",
    "patches apply --root . patches/0.diff",
    "patches refresh",
    f"{_MERGE} --publish",
    "action",  # the check of that pull request, from an empty cache
)
AFTER_LANDING = ("landed --pr 1", "replay", f"init --upstream-repo {UPSTREAM}")


def commands(small: Path, large: Path) -> None:
    columns = [f"{size} {unit}" for size in ("Small:", "Large:") for unit in ("seconds", "CPU seconds", "peak MB")]
    names = (f"`{command}`" for command in (*BEFORE_LANDING, *AFTER_LANDING))
    rows = [(name, *one, *other) for name, one, other in zip(names, _life(small), _life(large), strict=True)]
    print_table(("Command", *columns), rows)


def _life(source: Path) -> list[Cost]:
    with scratch() as work, hosted(source, work) as hub:
        git(hub.fork.path, "tag", "develop_IFU_20251201_post", f"develop~{_COMMITS_SINCE_LAST_IFU}")
        for email in set(git(source, "log", "--format=%ae", "main..develop").split()):
            login = hub.state.logins[email] = email.partition("@")[0]
            hub.state.collaborators[login] = "write"
        clone = work / "clone"
        git(work, "clone", "-q", "--shared", "--branch=develop", source, clone)
        git(clone, "branch", "-q", "main", "origin/main")
        git(clone, "remote", "set-url", "origin", f"{hub.url}/{FORK}.git")
        git(clone, "remote", "add", "upstream", f"{hub.url}/{UPSTREAM}.git")
        env = environment(hub, work) | _check_job(work)

        def run(command: str) -> Cost:
            cost = measure([IFUBOT, *shlex.split(command)], clone, env)
            print(f"{command}: {cost}", file=sys.stderr)  # the whole takes minutes
            git(clone, "reset", "-q", "--hard")
            return cost

        costs = [run(command) for command in BEFORE_LANDING]
        hub.land(1)
        git(clone, "pull", "-q", "--ff-only", hub.fork.path, "develop")
        return costs + [run(command) for command in AFTER_LANDING]


def _check_job(work: Path) -> dict[str, str]:
    """What a runner gives the action."""
    (work / "event").write_text('{"pull_request": {"number": 1}}')
    files = {"GITHUB_EVENT_PATH": "event", "GITHUB_OUTPUT": "output", "GITHUB_STEP_SUMMARY": "summary"}
    job = {"INPUT_COMMAND": "check", "GITHUB_REPOSITORY": FORK, "GITHUB_RUN_ID": "1", "RUNNER_TEMP": str(work)}
    return job | {name: str(work / file) for name, file in files.items()}
