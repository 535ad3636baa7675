"""Tell which parent of a merge is the fork, where nobody said. People merge from either side."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from ifubot.git import Repository
from ifubot.model import Commit
from ifubot.policy import POLICY_PATH

# The first parent passes for upstream if it has this many authors, and over twice as many as the second.
_CROWD = 5


class Parents(NamedTuple):
    fork: str
    upstream: str
    guessed: bool = False


def orient(repo: Repository, merge: Commit) -> Parents:
    """The first sign of a fork that only one parent shows decides."""
    first, second = merge.parents
    usual, swapped = Parents(first, second), Parents(second, first)
    has_policy = [bool(repo.entries(parent, [POLICY_PATH])) for parent in merge.parents]
    if has_policy[0] != has_policy[1]:
        return usual if has_policy[0] else swapped
    histories, bases = repo.exclusive(first, second), repo.merge_bases(first, second)
    has_synced = [_merged_any(commits, bases) for commits in histories]
    if has_synced[0] != has_synced[1]:
        return usual if has_synced[0] else swapped
    if (current := repo.find("HEAD")) and repo.is_ancestor(merge.id, current) and is_on_line(repo, second, current):
        return swapped  # it landed on the line that its second parent is on
    of_first, of_second = (len({commit.author.email for commit in commits}) for commits in histories)
    return (swapped if of_first >= _CROWD and of_first > 2 * of_second else usual)._replace(guessed=True)


def _merged_any(commits: Sequence[Commit], bases: Collection[str]) -> bool:
    return any(parent in bases for commit in commits for parent in commit.parents[1:])


def is_on_line(repo: Repository, commit: str, tip: str) -> bool:
    """Whether first parents alone lead from the tip to this commit."""
    listed = repo.git.text("rev-list", "--first-parent", "--parents", tip, f"^{commit}")
    return commit == tip or listed.rpartition("\n")[2].split()[1:2] == [commit]
