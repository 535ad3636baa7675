"""Every command, in the order of an IFU's life, on a small repository and on a large one."""

import shlex
import sys
from pathlib import Path

from bench.generate import fill
from bench.measure import IFUBOT, Cost, git, measure, print_table, scratch
from bench.versus import environment
from tests.fake_github.server import FakeGitHub
from tests.fake_github.state import FORK, UPSTREAM

_BRANCH = "develop_IFU_20260101"
_MERGE = "merge --date 2026-01-01 --upstream main --fork develop"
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
    "patches apply --root . patches/0.diff",
    "patches refresh",
    f"{_MERGE} --publish",
)
AFTER_LANDING = ("landed --pr 1", "replay", f"init --upstream-repo {UPSTREAM}")


class _Unthrottled(FakeGitHub):
    """The fake's clock stands still here, so it would throttle for ever. `landed` still paces its own writes."""

    def _too_fast(self) -> bool:
        return False


def commands(small: Path, large: Path) -> None:
    columns = [f"{size} {unit}" for size in ("Small:", "Large:") for unit in ("seconds", "CPU seconds", "peak MB")]
    names = (f"`{command}`" for command in (*BEFORE_LANDING, *AFTER_LANDING))
    rows = [(name, *one, *other) for name, one, other in zip(names, _life(small), _life(large), strict=True)]
    print_table(("Command", *columns), rows)


def _life(source: Path) -> list[Cost]:
    with scratch() as work, _Unthrottled(work / "server") as hub:
        fill(hub.fork.path, source, "develop")
        fill(hub.upstream.path, source, "main")
        clone = work / "clone"
        git(work, "clone", "-q", "--shared", "--branch=develop", source, clone)
        git(clone, "branch", "-q", "main", "origin/main")
        git(clone, "remote", "set-url", "origin", f"{hub.url}/{FORK}.git")
        git(clone, "remote", "add", "upstream", f"{hub.url}/{UPSTREAM}.git")

        def run(command: str) -> Cost:
            cost = measure([IFUBOT, *shlex.split(command)], clone, environment(hub, work) | {"TMPDIR": str(work)})
            print(f"{command}: {cost}", file=sys.stderr)  # the whole takes minutes
            git(clone, "reset", "-q", "--hard")
            return cost

        costs = [run(command) for command in BEFORE_LANDING]
        hub.land(1)
        git(clone, "pull", "-q", "--ff-only", hub.fork.path, "develop")
        return costs + [run(command) for command in AFTER_LANDING]
