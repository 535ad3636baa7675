"""Fetch from and push to a URL. In a user's clone this adds objects, and no ref, FETCH_HEAD or setting."""

import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from ifubot.errors import ExternalError, InputError
from ifubot.git import cache
from ifubot.git.credentials import REMOTE, WORKFLOW_REMEDY, connected
from ifubot.git.locations import identity, public_url, remote_url
from ifubot.git.process import Git
from ifubot.git.repository import Repository
from ifubot.git.settings import configured_remotes, is_cache
from ifubot.git.transfer import BlobFetcher, fetch_objects, succeeded

FULL_ID = re.compile(r"[0-9a-f]{40}|[0-9a-f]{64}")
# Leaves nothing out, yet marks the pack as a promisor's, which spares git a walk over all of a partial clone.
_EVERY_BLOB = "blob:limit=2g"


class Update(NamedTuple):
    ref: str  # in full
    new: str  # an object id
    old: str | None  # what the remote must hold now; None if it must not have the ref


class PushRefusedError(ExternalError):
    """The remote answered and said no, perhaps as a ref was not where its lease expected it."""


@contextmanager
def open_repository(location: str | Path, history: bool = True) -> Iterator[Repository]:
    """A directory as it is. For a URL or OWNER/NAME, the cached clone, which holds only what has been fetched."""
    if isinstance(location, Path) or Path(location).is_dir():
        with Repository.open(Path(location), history) as repo:
            yield _with_promisors(repo, history)
    else:
        with cache.cached_clone(remote_url(location)) as directory, Repository.open(directory) as repo:
            repo.fetch_missing = BlobFetcher(repo.home, {"origin": remote_url(location)})
            yield repo


def _with_promisors(repo: Repository, history: bool) -> Repository:
    promisors = {name: remote for name, remote in configured_remotes(repo).items() if remote.filter}
    for name, remote in promisors.items():
        if history and "tree:" in str(remote.filter):
            raise InputError(
                f"{repo.home.directory} is a treeless clone. Run `git config remote.{name}.partialCloneFilter "
                f"blob:none && git fetch --refetch {name}`, or give --repo the fork's URL."
            )
    if promisors:
        repo.fetch_missing = BlobFetcher(repo.home, {name: remote.url for name, remote in promisors.items()})
    return repo


def remote_refs(repo: Repository, url: str, *patterns: str) -> dict[str, str]:
    """The refs that match full names or globs. An annotated tag's commit is under `NAME^{}`, if that matches too."""
    # Only these flags narrow what the server sends, and GitHub has a ref for every pull request.
    kinds = {re.sub(r"^refs/(heads|tags)/.*", r"--\1", pattern) for pattern in patterns}
    flags = sorted(kinds) if kinds <= {"--heads", "--tags"} else []
    return {ref: oid for oid, ref in _list(repo, url, flags, patterns)}


def default_branch(repo: Repository, url: str) -> str | None:
    for target, ref in _list(repo, url, ["--symref"], ["HEAD"]):
        if ref == "HEAD" and target.startswith("ref: "):
            return target.removeprefix("ref: refs/heads/")
    return None


def _list(repo: Repository, url: str, flags: Sequence[str], patterns: Sequence[str]) -> list[list[str]]:
    done = connected(repo.home, url).attempt("ls-remote", *flags, "--", REMOTE, *patterns)
    return [line.split("\t") for line in succeeded(done, "reach", url).split("\n") if line]


def fetch(repo: Repository, url: str, revisions: Sequence[str]) -> list[str]:
    """Get branches, tags, full ref names, HEAD or full commit ids, with their history. Returns the commit of each."""
    return [commit for _, commit in fetch_refs(repo, url, revisions)]


def fetch_refs(repo: Repository, url: str, revisions: Sequence[str]) -> list[tuple[str, str]]:
    """As `fetch`, with the ref that each revision turned out to be; empty for a commit id."""
    spellings = {name: _spellings(name) for name in revisions if not FULL_ID.fullmatch(name)}
    listed = remote_refs(repo, url, *(ref for refs in spellings.values() for ref in refs)) if spellings else {}
    refs = [next((ref for ref in spellings.get(name, ()) if ref in listed), "") for name in revisions]
    commits = [listed.get(ref, name) for ref, name in zip(refs, revisions, strict=True)]
    for commit in commits:
        if not FULL_ID.fullmatch(commit):
            raise InputError(f"{public_url(url)} has no branch or tag '{commit}'. Check its spelling.")
    if commits:
        _fetch_commits(repo, url, commits)
    if is_cache(repo):  # so that the next fetch brings only what is new; another run may be doing the same
        names = (f"refs/ifubot/{cache.short_name(f'{url} {name}')}" for name in revisions)
        moves = {f"update {ref} {new}\n" for ref, new in zip(names, commits, strict=True)}
        repo.home.attempt("update-ref", "--stdin", stdin="".join(moves).encode())
    return list(zip(refs, commits, strict=True))


def _fetch_commits(repo: Repository, url: str, commits: Sequence[str]) -> None:
    promisor = next((remote for remote in configured_remotes(repo).values() if remote.filter), None)
    # Only the first promisor's blobs are left for later: it has no other remote's, and a push needs those anyway.
    object_filter = promisor and (promisor.filter if identity(promisor.url) == identity(url) else _EVERY_BLOB)
    done = fetch_objects(repo.home, url, commits, object_filter)
    if unknown := re.search(r"not our ref (\w+)", done.err if done.status else ""):
        raise InputError(f"{public_url(url)} has no commit {unknown[1]}. Check its spelling.")
    if "shallow roots" in done.err:  # to git, only a warning
        raise InputError(f"{public_url(url)} is a shallow clone. Run `git fetch --unshallow` there.")
    succeeded(done, "fetch from", url)


def _spellings(name: str) -> list[str]:
    if name == "HEAD" or name.startswith("refs/"):
        return [f"{name}^{{}}", name]
    return [f"refs/heads/{name}", f"refs/tags/{name}^{{}}", f"refs/tags/{name}"]


@contextmanager
def commits_only(repo: Repository, url: str, commits: Collection[str]) -> Iterator[Repository]:
    """A scratch repository with these commits of another project and their ancestors, but no tree or blob."""
    directory = repo.scratch_path()
    repo.home.run("init", "--quiet", "--bare", "--template=", str(directory))
    succeeded(fetch_objects(Git(directory), url, commits, "tree:0"), "fetch from", url)
    with Repository.open(directory) as scratch:
        yield scratch


def push(repo: Repository, url: str, updates: Sequence[Update]) -> None:
    """Compare and swap refs of the remote. A ref that holds its new value already is no failure."""
    if not updates:
        return
    flags = ["--porcelain", "--atomic", "--no-verify", "--no-follow-tags", "--no-signed", "--recurse-submodules=no"]
    flags += [f"--force-with-lease={ref}:{old or ''}" for ref, _, old in updates]
    done = connected(repo.home, url).attempt("push", *flags, REMOTE, *(f"{new}:{ref}" for ref, new, _ in updates))
    refused = re.findall(r"^!\t\w*:(\S+)\t(.*)$", done.out.decode(errors="replace"), re.MULTILINE)
    if refused:
        reasons = [f"{ref}: {reason}" for ref, reason in refused]
        said = [line.rstrip() for line in done.err.splitlines() if line.startswith("remote:")]
        about_workflows = any("to create or update workflow" in line for line in (*reasons, *said))
        remedy = WORKFLOW_REMEDY if about_workflows else "Nothing was changed there; run it again."
        raise PushRefusedError("\n".join([f"{public_url(url)} refused the push.", *reasons, *said, remedy]))
    succeeded(done, "push to", url)
