"""From options to a plan: open the repository, fetch both sides, choose the commits and name the branch."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from datetime import date

from msgspec.structs import replace

from ifubot.errors import InputError
from ifubot.formats.versions import rocm_version
from ifubot.git import Repository
from ifubot.git.remotes import open_repository
from ifubot.selection.dates import commit_on, parse_date
from ifubot.selection.request import Request, Selection

__all__ = ["Request", "Selection", "select"]


@contextmanager
def select(
    request: Request, progress: Callable[[str], None] = lambda step: None, meanwhile: Callable[[], None] = lambda: None
) -> Iterator[Selection]:
    """Adds objects to the repository, and changes nothing else in it. `meanwhile` runs while git walks history."""
    day = None if request.date is None else parse_date(request.date)
    request = request if request.rocm is None else replace(request, rocm=rocm_version(request.rocm))
    if "" in (request.repo, request.fork, request.upstream, request.upstream_repo, *request.picks, *request.reverts):
        raise InputError("A repository or revision is empty, perhaps from an unset variable. Give it or leave it out.")
    with open_repository(request.repo) as repo, ThreadPoolExecutor() as pool:
        pool.submit(_walk_ahead, repo, request, day)
        from ifubot.selection.choosing import choose  # its libraries load while git works

        selection = choose(repo, request, day, progress)
        base = pool.submit(lambda: selection.plan.sides.base)
        meanwhile()
        base.result()  # refuses unrelated histories
        yield selection


def _walk_ahead(repo: Repository, request: Request, day: date | None) -> None:
    """Where the clone has both revisions, git can walk their history while the policy loads. The answer is kept."""
    if request.fork and request.upstream and not (request.upstream_repo or repo.fetch_missing):
        fork, upstream = repo.resolve(request.fork), repo.resolve(request.upstream)
        repo.divergence(fork, commit_on(repo, upstream, day) if day else upstream)
