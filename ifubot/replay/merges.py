"""Find the merges to redo, each with the commits in which people may have finished it."""

from collections.abc import Iterator, Sequence
from datetime import UTC, date, datetime

from msgspec import Struct
from msgspec.structs import replace

from ifubot.branch.history import MAX_BRANCH_COMMITS, Branch, read_branch
from ifubot.conflicts.precedents import upstream_merges
from ifubot.conflicts.sides import Sides
from ifubot.errors import InputError
from ifubot.git import Repository
from ifubot.model import Commit


class Past(Struct, frozen=True):
    branch: Branch
    reviewed: bool  # the later commits are a branch of their own, whose end has the last word; else other work follows

    @property
    def day(self) -> date:
        return datetime.fromtimestamp(self.branch.merge.committer.time, UTC).date()


class _Descent:
    """A branch's commits, its tip first, to be walked forwards."""

    def __init__(self, commits: Sequence[Commit]) -> None:
        self._trunk = {commit.id for commit in commits[:1]}
        for commit in commits:
            if commit.id in self._trunk:
                self._trunk.update(commit.parents[:1])
        trunk_last = sorted(commits, key=lambda commit: commit.id in self._trunk)
        self._children = {parent: commit for commit in trunk_last for parent in commit.parents[:1]}
        self._landed = {parent for commit in commits for parent in commit.parents[1:]} - self._trunk
        self._next_merges = {merge.commit.id for merge in upstream_merges(commits)}

    def follow(self, branch: Branch) -> Past:
        """As far as the commit that landed, or the next merge of upstream."""
        line = [branch.merge]
        while line[-1].id not in self._landed and len(line) <= MAX_BRANCH_COMMITS:
            child = self._children.get(line[-1].id)
            if not child or child.id in self._next_merges:
                break
            line.append(child)
        return Past(replace(branch, later=tuple(line[1:])), reviewed=line[-1].id in self._landed)


def past_merges(sides: Sides) -> Iterator[Past]:
    """Every merge of upstream that the fork holds, newest first."""
    descent = _Descent(sides.fork_commits)
    for commit, fork, upstream in upstream_merges(sides.fork_commits):
        # The fork's first pull request is merged into a commit of upstream's, and brings nothing from there.
        if sides.repo.merge_bases(fork, upstream) not in ([], [upstream]):
            yield descent.follow(Branch(commit.id[:12], commit, fork, upstream, fork, ()))


def named_merge(repo: Repository, name: str, fork: str | None, upstream: str | None) -> Past:
    """A merge, an IFU branch, or the commit that landed one. The two tips, where known, add what came after."""
    branch = read_branch(repo, repo.resolve(name), None, name)
    if upstream:
        held = [repo.is_ancestor(parent, upstream) for parent in (branch.fork, branch.upstream)]
        if held[0] == held[1]:
            raise InputError(f"{name} is no merge of upstream into the fork. Name another, or check --upstream.")
        if held[0]:
            branch = replace(branch, fork=branch.upstream, upstream=branch.fork, base=branch.upstream)
    if branch.later or branch.landed or not fork:
        return Past(branch, reviewed=True)
    return _Descent(repo.log("--topo-order", "--ancestry-path", f"{branch.head}..{fork}", changes=True)).follow(branch)
