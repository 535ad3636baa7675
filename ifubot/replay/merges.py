"""Find the merges to redo, each with the commits in which people may have finished it."""

from collections.abc import Iterator
from datetime import UTC, date, datetime

from msgspec import Struct
from msgspec.structs import replace

from ifubot.branch.history import MAX_BRANCH_COMMITS, Branch, read_branch
from ifubot.conflicts.past_merges import ForkHistory
from ifubot.conflicts.sides import Sides
from ifubot.errors import InputError
from ifubot.git import Repository


class Past(Struct, frozen=True):
    branch: Branch
    reviewed: bool  # the later commits are a branch of their own, whose end has the last word; else other work follows

    @property
    def day(self) -> date:
        return datetime.fromtimestamp(self.branch.merge.committer.time, UTC).date()


def _followed(history: ForkHistory, branch: Branch) -> Past:
    commits, is_branch = history.sequel(branch.merge, MAX_BRANCH_COMMITS)
    return Past(replace(branch, later=tuple(commits[1:])), reviewed=is_branch)


def past_merges(sides: Sides) -> Iterator[Past]:
    """Every merge of upstream that the fork holds, newest first."""
    history = ForkHistory(sides.fork_commits)
    for commit, fork, upstream in history.merges:
        # The fork's first pull request is merged into a commit of upstream's, and brings nothing from there.
        if sides.repo.merge_bases(fork, upstream) not in ([], [upstream]):
            yield _followed(history, Branch(commit.id[:12], commit, fork, upstream, fork, ()))


def named_merge(repo: Repository, name: str, fork: str | None, upstream: str | None) -> Past:
    """A merge, an IFU branch, or the commit that landed one. The two tips, where known, add what came after."""
    branch = read_branch(repo, repo.resolve(name), None, name)
    if upstream:
        held = [repo.is_ancestor(parent, upstream) for parent in (branch.fork, branch.upstream)]
        if held[0] == held[1]:
            raise InputError(f"{name} is no merge of upstream into the fork. Name another, or check --upstream.")
        if held[0]:
            branch = replace(branch, fork=branch.upstream, upstream=branch.fork, base=branch.upstream)
        branch = replace(branch, sides_guessed=False)
    if branch.later or branch.landed or not fork:
        return Past(branch, reviewed=True)
    after = repo.log("--topo-order", "--ancestry-path", f"{branch.head}..{fork}", changes=True)
    return _followed(ForkHistory(after), branch)
