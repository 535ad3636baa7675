"""How an IFU landed, read from git: a pull request's body is edited too freely to be trusted."""

from itertools import takewhile
from typing import Literal

from msgspec import Struct

from ifubot.branch.history import read_branch
from ifubot.git import Repository
from ifubot.github.values import PullRequest
from ifubot.model import Commit


class Landing(Struct, frozen=True):
    pull: PullRequest
    method: Literal["merged", "squashed", "rebased"]
    before: str  # the target's tip just before
    commit: Commit  # and just after
    upstream: str  # the commit that the IFU merged
    tip: str  # the target's tip now


def read_landing(repo: Repository, pull: PullRequest, landed: str, tip: str) -> Landing:
    commit = repo.commit(landed)
    if commit.id == pull.head:  # pushed as a fast-forward
        branch = read_branch(repo, pull.head, None, pull.branch)
        return Landing(pull, "merged", branch.fork, commit, branch.upstream, tip)
    copies = [] if len(commit.parents) > 1 else _rebased_commits(repo, pull.head, commit.id)
    before = (copies[-1] if copies else commit).parents[0]
    upstream = read_branch(repo, pull.head, before, pull.branch).upstream
    if len(commit.parents) > 1:
        return Landing(pull, "merged", before, commit, upstream, tip)
    return Landing(pull, "rebased" if copies else "squashed", before, commit, upstream, tip)


def _rebased_commits(repo: Repository, head: str, landed: str) -> list[Commit]:
    """The copies of the branch's commits with which the target ends, newest first."""
    originals = {(commit.author, commit.subject) for commit in repo.log("--no-merges", head, f"^{landed}")}
    line = repo.log("--first-parent", f"-{len(originals)}", landed, f"^{head}")
    return list(takewhile(lambda commit: (commit.author, commit.subject) in originals, line))
