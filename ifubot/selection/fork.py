"""Choose the fork's commit, and with it the policy."""

import posixpath
from contextlib import suppress

from msgspec.structs import replace

from ifubot.branch.names import IFU_NAME
from ifubot.errors import InputError
from ifubot.git.output import parse_entries
from ifubot.policy import POLICY_PATH, Policy, load_policy
from ifubot.selection.request import Request
from ifubot.selection.revisions import Finder, Found


def choose_fork(finder: Finder, request: Request) -> tuple[Found, Policy]:
    given = load_policy(request.policy) if request.policy is not None else None
    if request.fork is None:
        found = _usual_branch(finder, request, given or policy_at_hand(finder))
    else:
        found = finder.anywhere(request.fork, lambda: fork_address(finder, given or policy_at_hand(finder)))
    policy = given or _committed_policy(finder, found)
    if request.publish and not (found.url and found.is_tip and finder.origin):
        if not found.is_tip:
            raise InputError(f"--publish needs a branch to open the pull request against, not '{request.fork}'.")
        if not (url := found.url or fork_address(finder, policy)):
            raise InputError("--publish has nowhere to push. Set `fork.repo` in the policy, or add a remote `origin`.")
        found = finder.remote(url, f"refs/heads/{found.branch}")
        policy = given or _committed_policy(finder, found)
    with suppress(InputError):  # only links need it now
        found = replace(found, url=found.url or fork_address(finder, policy))
    return found, policy


def _committed_policy(finder: Finder, fork: Found) -> Policy:
    repo = finder.repo
    if repo.fetch_missing:  # the policy, what it extends and its patches, in one request
        listed = repo.git.run("ls-tree", "-r", "-z", fork.commit, "--", posixpath.dirname(POLICY_PATH))
        repo.prefetch(entry.oid for entry in parse_entries(listed).values() if entry.is_file)
    return load_policy(None, repo, fork.commit)


def fork_address(finder: Finder, policy: Policy) -> str | None:
    return finder.origin or finder.policy_address(policy.settings.fork.repo) or finder.remotes.get("origin")


def policy_at_hand(finder: Finder) -> Policy:
    """The policy at hand, asked only for where the fork is. The one that counts is on the branch that it names."""
    repo = finder.repo
    if finder.origin:
        return load_policy(None)
    commits = (commit for name in ("HEAD", "refs/remotes/origin/HEAD") if (commit := repo.find(name)))
    return load_policy(None, repo, next((commit for commit in commits if repo.entries(commit, [POLICY_PATH])), None))


def _usual_branch(finder: Finder, request: Request, policy: Policy) -> Found:
    """The branch that the policy names; else the one checked out or, in the cache, the default one."""
    repo, branch = finder.repo, policy.settings.fork.branch
    if finder.origin:
        found = finder.remote(finder.origin, branch or "HEAD")
        if request.policy is None:
            branch = _committed_policy(finder, found).settings.fork.branch
        return found if branch in (None, found.branch) else finder.remote(finder.origin, str(branch))
    if not branch:
        current = repo.home.attempt("symbolic-ref", "-q", "HEAD").out.decode(errors="surrogateescape").strip()
        branch = current.removeprefix("refs/heads/")
        branch = ifu["target"] if (ifu := IFU_NAME.fullmatch(branch)) else branch
    if not branch:
        raise InputError("No branch is checked out and the policy names none. Give the fork's branch with --fork.")
    own = repo.find(f"refs/heads/{branch}")
    url = fork_address(finder, policy) if finder.remotes or not own else None
    if own and (request.publish or not url):
        return Found(own, branch, None, is_tip=True)
    if not url:
        raise InputError(f"{repo.home.directory} has no branch '{branch}'. Give the fork's branch with --fork.")
    try:
        found = finder.remote(url, branch)
    except InputError as error:
        raise InputError(f"{error} To take a branch of this clone as it is, give --fork.") from None
    if own and repo.is_ancestor(found.commit, own):  # commits that are yet to be pushed, such as a new policy
        return replace(found, commit=own)
    if own and not repo.is_ancestor(own, found.commit):
        finder.progress(f"Your {branch} has diverged from the remote's; taking the remote's (--fork takes yours)")
    return found
