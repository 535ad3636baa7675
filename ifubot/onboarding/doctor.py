"""Examine a fork's set-up. Changes nothing, here or on a remote."""

from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from ifubot.branch.checkout import checkout_root
from ifubot.carry.patches.fitting import fit, write_files
from ifubot.carry.patches.placing import MismatchError
from ifubot.carry.patches.series import load_series, out_of_range
from ifubot.git import Repository
from ifubot.git.locations import github_name, identity, public_url
from ifubot.git.remotes import default_branch, remote_refs
from ifubot.onboarding import coverage, hosting, workflows
from ifubot.onboarding.install import WORKFLOWS, without_remote
from ifubot.onboarding.verdict import Verdict, expect, guarded
from ifubot.policy import POLICY_PATH, Policy, load_policy
from ifubot.selection.revisions import Finder


class _Fork(Struct, frozen=True, dict=True):
    repo: Repository
    policy: Policy
    branch: str | None
    commit: str

    @cached_property
    def paths(self) -> set[str]:
        return set(self.repo.entries(self.commit))

    @cached_property
    def finder(self) -> Finder:
        return Finder(self.repo, lambda step: None, None)

    def url(self, side: str, remote: str) -> str | None:
        named = getattr(self.policy.settings, side).repo
        return self.finder.policy_address(named) or self.finder.remotes.get(remote)


def examine(repo: Repository, branch: str | None, choice: str | None) -> Iterator[Verdict]:
    """Raises InputError for a policy that cannot be read, since all else depends on it."""
    yield Verdict("git", "ok", f"{repo.home.text('version')}, and a clone with its whole history.")
    root = checkout_root(repo)
    # A policy that is being written is examined as it is on disk.
    draft = root / POLICY_PATH if root and not (choice or branch) and (root / POLICY_PATH).is_file() else None
    policy = load_policy(str(draft) if draft else choice, repo, repo.resolve(branch or "HEAD"))
    if branch:
        target: str | None = without_remote(repo, branch)
    else:
        target = policy.settings.fork.branch or repo.home.text("branch", "--show-current") or None
    names = (f"refs/heads/{branch or target}", f"refs/remotes/origin/{branch or target}", branch or "HEAD")
    fork = _Fork(repo, policy, target, next(filter(None, map(repo.find, names))))
    committed = repo.files(fork.commit, [POLICY_PATH]).get(POLICY_PATH)
    if choice:
        yield Verdict("policy", "ok", f"{choice} is valid.")
    elif draft and (committed or b"").splitlines() != draft.read_bytes().splitlines():
        remedy = "A merge reads only what is committed there, so commit it."
        yield Verdict("policy", "fix", f"{POLICY_PATH} is valid, but not as it is on {target or 'HEAD'}. {remedy}")
    else:
        fork = replace(fork, policy=load_policy(None, repo, fork.commit))  # so its patches must be committed too
        examined = branch or target or "HEAD"
        missing = f"{examined} has no {POLICY_PATH}, so `default` applies. Run `ifubot init`, and commit."
        yield expect("policy", committed is not None, f"{POLICY_PATH} is valid.", missing)
    yield from coverage.examine(policy, fork.paths)
    yield from guarded("patches", _patches(fork))
    yield from guarded("workflows", _workflows(fork, root if draft else None))
    yield from guarded("remotes", _upstream(fork))
    yield from guarded("remotes", _own_remote(fork))
    yield from guarded("token", _hosting(fork))


def _patches(fork: _Fork) -> Iterator[Verdict]:
    repo, head = fork.repo, fork.commit
    series = load_series(fork.policy)
    for index, carried in enumerate(series):
        name, target = carried.name, carried.entry.target
        if target != "fork":
            yield Verdict("patches", "ok", f"{name} is a valid patch; it is for {target}.")
        elif skipped := out_of_range(carried, fork.policy.settings.rocm.target):
            yield Verdict("patches", "ok", f"{name} is a valid patch. {skipped.detail}")
        else:
            try:
                edits = fit(repo, carried.patch, head).edits
            except MismatchError as error:
                later = {path for other in series[index + 1 :] for path in other.patch.paths}
                if later & {*carried.patch.paths}:
                    yield Verdict("patches", "note", f"{name} does not show in the tree; a later patch may cover it.")
                else:
                    yield Verdict("patches", "fix", f"{name} does not apply. {error} Rewrite it, or drop its entry.")
                continue
            head = repo.commit_tree(write_files(repo, head, edits), [head], name)
            yield Verdict("patches", "ok", f"{name} {'applies' if edits else 'is in the tree'}.")


def _workflows(fork: _Fork, root: Path | None) -> Iterator[Verdict]:
    if root:
        files = {path.name: path.read_bytes() for path in (root / WORKFLOWS).glob("*") if path.is_file()}
    else:
        found = fork.repo.files(fork.commit, [path for path in fork.paths if path.startswith(f"{WORKFLOWS}/")])
        files = {path.removeprefix(f"{WORKFLOWS}/"): content for path, content in found.items()}
    yield from workflows.examine(files, fork.policy)


def _reach(fork: _Fork, side: str, url: str, branch: str | None) -> Verdict:
    ref = f"refs/heads/{branch}"
    found = ref in remote_refs(fork.repo, url, ref) if branch else bool(default_branch(fork.repo, url))
    what = f"branch {branch}" if branch else "default branch"
    remedy = f"{public_url(url)} has no {what}. Correct `{side}.branch` in the policy."
    return expect("remotes", found, f"{side}: {public_url(url)} answers and has its {what}.", remedy)


def _upstream(fork: _Fork) -> Iterator[Verdict]:
    branch = fork.policy.settings.upstream.branch
    if url := fork.url("upstream", "upstream"):
        yield _reach(fork, "upstream", url, branch)
        if identity(url) == identity(fork.url("fork", "origin") or ""):
            yield Verdict("remotes", "fix", "The fork and upstream are one repository. Set `fork.repo` to the fork.")
    else:
        remedy = "Nothing says where upstream is. Set `upstream.repo` in the policy."
        yield expect("remotes", bool(branch and fork.repo.find(branch)), f"upstream: {branch} of this clone.", remedy)


def _own_remote(fork: _Fork) -> Iterator[Verdict]:
    if url := fork.url("fork", "origin"):
        yield _reach(fork, "fork", url, fork.branch)
        ref = f"refs/heads/{fork.branch}"
        if (pushed := remote_refs(fork.repo, url, ref).get(ref)) and fork.repo.is_ancestor(pushed, fork.commit):
            paths = (change.path for change in fork.repo.changes(pushed, fork.commit))
            if any(path == POLICY_PATH or path.startswith(f"{WORKFLOWS}/") for path in paths):
                remedy = "--publish and the workflows read only what is pushed."
                yield Verdict("remotes", "note", f"{fork.branch} has unpushed changes to the set-up. {remedy}")


def _hosting(fork: _Fork) -> Iterator[Verdict]:
    yield from hosting.examine(github_name(fork.url("fork", "origin")), fork.branch, fork.policy)
