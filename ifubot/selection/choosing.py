"""Choose both commits, the policy and the name of the branch."""

from collections.abc import Callable
from contextlib import suppress
from datetime import date
from pathlib import Path

from msgspec.structs import replace

from ifubot.conflicts.sides import Sides
from ifubot.errors import InputError
from ifubot.git import Repository
from ifubot.git.locations import remote_url
from ifubot.plan import Plan
from ifubot.policy import Policy
from ifubot.selection.dates import commit_on, today
from ifubot.selection.fork import choose_fork
from ifubot.selection.request import Request, Selection
from ifubot.selection.revisions import Finder, Found


def choose(repo: Repository, request: Request, day: date | None, progress: Callable[[str], None]) -> Selection:
    finder = Finder(repo, progress, None if Path(request.repo).is_dir() else remote_url(request.repo))
    fork, policy = choose_fork(finder, request)
    target = fork.branch or policy.settings.fork.branch or fork.commit[:12]
    upstream = _choose_upstream(finder, request, policy, target)
    sides = Sides(repo, fork.commit, commit_on(repo, upstream.commit, day) if day else upstream.commit)
    main = upstream.branch or policy.settings.upstream.branch
    picks, reverts = (
        tuple(dict.fromkeys(finder.anywhere(name, lambda: upstream.url, main).commit for name in names))
        for names in (request.picks, request.reverts)
    )
    if both := sorted({*picks} & {*reverts}):
        raise InputError(f"{both[0][:12]} is given to both --pick and --revert. Leave one out.")
    branch = f"{target}_IFU_{day or today():%Y%m%d}"
    plan = Plan(sides, policy, target, branch, request.rocm or policy.settings.rocm.target, picks, reverts)
    return Selection(plan, fork.url, upstream.url, upstream.branch, explicit=bool(day) or not upstream.is_tip)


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
                f"or commit {'and push ' * request.publish}a policy that names upstream on that branch "
                "(`ifubot init` writes one)."
            )
    revision = request.upstream or str(usual.branch)
    # Release branches have one name on both sides, and then the clone's own is the fork's.
    if (request.upstream_repo or revision == target) and (address := url()):
        return finder.remote(address, revision, usual.branch)
    found = finder.anywhere(revision, lambda: url() or finder.origin, usual.branch)
    with suppress(InputError):  # only links need it now
        found = replace(found, url=found.url or url())
    return found
