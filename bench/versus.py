"""ifubot beside today's workflow: check out, `git merge`, `git add -A`, commit."""

import sys
from pathlib import Path

from bench.hosted import environment, hosted
from bench.measure import IFUBOT, Cost, git, measure, print_table, scratch, typical
from tests.fake_github.state import FORK, UPSTREAM

# The merge exits 1 on a conflict, and its markers are committed. The last line fails unless a merge commit was made.
_TODAY = """
git checkout -q -b ifu "$1"
git merge -q --no-ff --no-commit "$2"
git add -A
git commit -qm Merge
git rev-parse --verify HEAD^2 || exit 2
"""
_TODAY_COLD = f"""
git clone -q --no-checkout "$1" clone && cd clone && git remote add upstream "$2" && git fetch -q upstream || exit 2
set -- origin/develop upstream/main
{_TODAY}
git push -q origin ifu || exit 2
"""
_COLUMNS = ("", "Seconds", "CPU seconds", "Peak MB")


def warm(clone: Path, fork: str, upstream: str, policy: str, runs: int) -> None:
    """Each run gets a new clone that borrows the objects, has no files checked out, and holds no earlier result."""
    sides = [git(clone, "rev-parse", f"{revision}^{{commit}}") for revision in (fork, upstream)]

    def run(*command: str) -> Cost:
        with scratch() as work:
            git(work, "clone", "-q", "--shared", "--no-checkout", "--config=gc.auto=0", clone.absolute(), ".")
            return measure(command, work)

    merge = (IFUBOT, "merge", "--fork", sides[0], "--upstream", sides[1], "--policy", policy, "--report", "report")
    today, ifubot = typical(runs, lambda: run("sh", "-c", _TODAY, "today", *sides), lambda: run(*merge))
    _compare(_COLUMNS, today, ifubot)


def cold(source: Path, runs: int) -> None:
    """From an empty directory to a pushed branch. ifubot also writes its reports and opens the pull request."""
    traffic: dict[bool, tuple[float, int]] = {}

    def run(is_ifubot: bool) -> Cost:
        with scratch() as work, hosted(source, work) as hub:
            if is_ifubot:
                command = [IFUBOT, "merge", "--repo", FORK, "--upstream-repo", UPSTREAM, "--publish", "--report", "out"]
            else:
                server = hub.url.replace("//", f"//x-access-token:{hub.token}@")
                command = ["sh", "-c", _TODAY_COLD, "today", f"{server}/{FORK}.git", f"{server}/{UPSTREAM}.git"]
            cost = measure(command, work, environment(hub, work))
            if not git(hub.fork.path, "for-each-ref", "refs/heads/ifu", "refs/heads/*_IFU_*"):
                raise SystemExit("No branch was pushed.")
            traffic[is_ifubot] = (hub.bytes / 1e6, hub.packs)
            print(f"{'ifubot' if is_ifubot else 'Today'}: {cost}, {hub.bytes:,} bytes", file=sys.stderr)  # it is slow
            return cost

    today, ifubot = typical(runs, lambda: run(False), lambda: run(True))
    _compare((*_COLUMNS, "MB transferred", "Fetches"), (*today, *traffic[False]), (*ifubot, *traffic[True]))


def _compare(columns: tuple[str, ...], today: tuple[float, ...], ifubot: tuple[float, ...]) -> None:
    ratios = [f"{new / old:.2f}×" if old else "" for old, new in zip(today, ifubot, strict=True)]
    print_table(columns, [("Today's workflow", *today), ("ifubot", *ifubot), ("Ratio", *ratios)])
