"""Make or redo the IFU branch and push it with a lease, so that nobody's commit is overwritten."""

from collections.abc import Callable
from contextlib import suppress

from ifubot.branch.history import read_branch
from ifubot.errors import InputError
from ifubot.git.remotes import PushRefusedError, Update, fetch, push, remote_refs
from ifubot.git.settings import is_cache
from ifubot.github.values import RepositoryFacts
from ifubot.model import MergeResult
from ifubot.pipeline import integrate
from ifubot.plan import Plan
from ifubot.publishing.preflight import check_workflows
from ifubot.trailers import read_trailers
from ifubot.updating import update

_ATTEMPTS = 3  # against people who push at the same moment


def merge_and_push(
    plan: Plan, url: str, facts: RepositoryFacts, inherited: str | None, progress: Callable[[str], None]
) -> MergeResult:
    """A new branch starts from `inherited`, the head of an IFU that it supersedes."""
    repo, ref = plan.sides.repo, f"refs/heads/{plan.branch}"
    local = None if is_cache(repo) else repo.refs(ref).get(ref)
    remote, attempt = remote_refs(repo, url, ref).get(ref), 1

    def send(head: str) -> None:
        if head != remote:
            check_workflows(facts, repo, plan.sides.fork, head)
            progress(f"Pushing {plan.branch}")
            push(repo, url, [Update(ref, head, remote)])

    while True:
        try:
            if previous := _latest_work(plan, url, remote or inherited, local):
                result = update(plan, previous, progress)
                send(result.head)
            else:
                result = integrate(plan, progress, send)
            break
        except PushRefusedError:
            expected, remote = remote, remote_refs(repo, url, ref).get(ref)
            if remote == expected or attempt == _ATTEMPTS:
                raise
            attempt += 1
    if not is_cache(repo):
        _follow_locally(plan, local, result.head, progress)
    return result


def _latest_work(plan: Plan, url: str, published: str | None, local: str | None) -> str | None:
    """The clone's own branch counts if it adds a person's work, such as `ifubot resolve`, to what is published."""
    repo = plan.sides.repo
    if published:
        fetch(repo, url, [published])
    if not local or local == published or not _has_peoples_work(plan, local):
        return published
    if not published or repo.is_ancestor(published, local):
        return local
    return published if repo.is_ancestor(local, published) or _has_peoples_work(plan, published) else local


def _has_peoples_work(plan: Plan, head: str) -> bool:
    return not read_branch(plan.sides.repo, head, plan.sides.fork, plan.branch).only_bot


def holds_work_of(plan: Plan, url: str, head: str, earlier: str) -> bool:
    """Whether whatever people did up to `earlier` is in `head`, or is marked as open there."""
    fetch(plan.sides.repo, url, [earlier])
    return _holds(plan, head, earlier)


def _holds(plan: Plan, head: str, earlier: str) -> bool:
    repo = plan.sides.repo
    if repo.is_ancestor(earlier, head) or not _has_peoples_work(plan, earlier):
        return True
    commits = repo.log(f"--grep={earlier}", head, f"^{plan.sides.fork}", f"^{plan.sides.upstream}")
    return any(earlier in read_trailers(commit.message, "Update") for commit in commits)


def _follow_locally(plan: Plan, local: str | None, head: str, progress: Callable[[str], None]) -> None:
    if not local or _holds(plan, head, local):
        with suppress(InputError):  # it is checked out
            return plan.sides.repo.move_branch(plan.branch, head, local)
    progress(f"Your own {plan.branch} differs from the published one and is left as it is")
