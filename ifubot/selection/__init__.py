"""From options to a plan: open the repository, fetch both sides, choose the commits and name the branch."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path

from msgspec.structs import replace

from ifubot.conflicts.sides import Sides
from ifubot.errors import InputError
from ifubot.formats.versions import rocm_version
from ifubot.git.locations import remote_url
from ifubot.git.remotes import open_repository
from ifubot.plan import Plan
from ifubot.policy import Policy
from ifubot.selection.dates import commit_on, parse_date, today
from ifubot.selection.fork import choose_fork
from ifubot.selection.request import Request, Selection
from ifubot.selection.revisions import Finder, Found

__all__ = ["Request", "Selection", "select"]


@contextmanager
def select(
    request: Request, progress: Callable[[str], None] = lambda step: None, meanwhile: Callable[[], None] = lambda: None
) -> Iterator[Selection]:
    """Adds objects to the repository, and changes nothing else in it. `meanwhile` runs while git walks history."""
    day = None if request.date is None else parse_date(request.date)
    rocm = None if request.rocm is None else rocm_version(request.rocm)
    if "" in (request.repo, request.fork, request.upstream, request.upstream_repo, *request.picks, *request.reverts):
        raise InputError("A repository or revision is empty, perhaps from an unset variable. Give it or leave it out.")
    with open_repository(request.repo) as repo:
        finder = Finder(repo, progress, None if Path(request.repo).is_dir() else remote_url(request.repo))
        fork, policy = choose_fork(finder, request)
        target = fork.branch or policy.settings.fork.branch or fork.commit[:12]
        upstream = _choose_upstream(finder, request, policy, target)
        sides = Sides(repo, fork.commit, commit_on(repo, upstream.commit, day) if day else upstream.commit)
        with ThreadPoolExecutor() as pool:
            base = pool.submit(lambda: sides.base)
            meanwhile()
            base.result()  # refuses unrelated histories
        main = upstream.branch or policy.settings.upstream.branch
        picks, reverts = (
            tuple(dict.fromkeys(finder.anywhere(name, lambda: upstream.url, main).commit for name in names))
            for names in (request.picks, request.reverts)
        )
        if both := sorted({*picks} & {*reverts}):
            raise InputError(f"{both[0][:12]} is given to both --pick and --revert. Leave one out.")
        branch = f"{target}_IFU_{day or today():%Y%m%d}"
        plan = Plan(sides, policy, target, branch, rocm or policy.settings.rocm.target, picks, reverts)
        yield Selection(plan, fork.url, upstream.url, upstream.branch, explicit=bool(day) or not upstream.is_tip)


def _choose_upstream(finder: Finder, request: Request, policy: Policy, target: str) -> Found:
    usual = policy.settings.upstream

    def url() -> str | None:
        if request.upstream_repo:
            return finder.address(request.upstream_repo)
        return finder.policy_address(usual.repo) or finder.remotes.get("upstream")

    if request.upstream is None:
        if address := url():
            return finder.remote(address, usual.branch or "HEAD")
        if not usual.branch:
            raise InputError(
                f"Nothing says what to merge into {target}. Give --upstream or --upstream-repo, "
                "or commit a policy that names upstream on that branch (`ifubot init` writes one)."
            )
    revision = request.upstream or str(usual.branch)
    # Release branches have one name on both sides, and then the clone's own is the fork's.
    if (request.upstream_repo or revision == target) and (address := url()):
        return finder.remote(address, revision, usual.branch)
    found = finder.anywhere(revision, lambda: url() or finder.origin, usual.branch)
    with suppress(InputError):  # only links need it now
        found = replace(found, url=found.url or url())
    return found
