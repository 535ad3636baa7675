"""`--pick` and `--revert`: single upstream commits added to, or taken from, the merge."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

from ifubot.errors import InputError
from ifubot.git import Repository
from ifubot.git.merge_tree import merge_tree
from ifubot.git.patching import patch_between
from ifubot.model import Commit, Merge, PatchOutcome
from ifubot.plan import Plan
from ifubot.trailers import with_trailers

_LONGEST_SHOWN = 4_000


class OneOff(NamedTuple):
    key: str  # its trailer: Pick or Revert
    commit: Commit

    @property
    def name(self) -> str:
        return f"{self.key.lower()} {self.commit.id[:12]}"

    @property
    def ends(self) -> tuple[str, str]:
        """The commit that the change starts from, and the one that it leads to."""
        parent, own = self.commit.parents[0], self.commit.id
        return (parent, own) if self.key == "Pick" else (own, parent)

    @property
    def message(self) -> str:
        commit = self.commit
        if self.key == "Revert":
            return f'Revert "{commit.subject}"\n\nThis reverts commit {commit.id}.'
        return f"{commit.message.rstrip()}\n\n(cherry picked from commit {commit.id})"


def unsettled_paths(merge: Merge) -> set[str]:
    waiting = [conflict for conflict in merge.conflicts if conflict.status != "resolved"]
    return {path for conflict in waiting for edits in ([conflict.path], *conflict.outcomes.values()) for path in edits}


def one_offs(plan: Plan) -> Iterator[OneOff]:
    """Reverts, then picks, so that a pick can be the repaired form of what was reverted."""
    repo, sides = plan.sides.repo, plan.sides
    for key, ids in (("Revert", plan.reverts), ("Pick", plan.picks)):
        for commit in map(repo.commit, dict.fromkeys(ids)):
            given = f"--{key.lower()} {commit.id[:12]}"
            if not commit.parents:
                raise InputError(f"{given} is a root commit. Name the commit that made the change.")
            if key == "Pick" and commit.id in plan.reverts:
                raise InputError(f"{given} is also given to --revert. Give it to one of them.")
            if key == "Revert" and not any(repo.is_ancestor(commit.id, tip) for tip in (sides.upstream, sides.fork)):
                raise InputError(f"{given} is not part of this merge. Name a commit up to {sides.upstream[:12]}.")
            yield OneOff(key, commit)


def put_one_off(plan: Plan, one_off: OneOff, head: str, unsettled: Collection[str]) -> PatchOutcome:
    repo, (start, end), subject = plan.sides.repo, one_off.ends, one_off.commit.subject
    paths = tuple(change.path for change in repo.changes(start, end))
    if marked := [path for path in paths if path in unsettled]:
        return _failure(repo, one_off, paths, f"{marked[0]} is still in conflict.")
    raw = merge_tree(repo, head, end, start)
    changes = repo.changes(head, raw.tree)
    kept = {change.path: change.old for change in changes if plan.policy.kept(change.path)}
    paths = tuple(change.path for change in changes if change.path not in kept)
    clashes = [*raw.stages, *(path for notice in raw.notices for path in notice.paths), *(set(paths) & {*unsettled})]
    if clashes := sorted(path for path in clashes if not plan.policy.kept(path)):
        return _failure(repo, one_off, tuple(dict.fromkeys(clashes)), f"It conflicts in {clashes[0]}.")
    detail = subject + (f" (withheld from kept paths: {', '.join(kept)})" if kept else "")
    if not paths:
        return PatchOutcome(one_off.name, "already-present", detail)
    message = with_trailers(one_off.message, [(one_off.key, one_off.commit.id)])
    author = one_off.commit.author if one_off.key == "Pick" else None
    commit = repo.commit_tree(repo.edit_tree(raw.tree, kept), [head], message, author)
    return PatchOutcome(one_off.name, "applied", detail, commit, paths)


def _failure(repo: Repository, one_off: OneOff, paths: tuple[str, ...], why: str) -> PatchOutcome:
    verb = "cherry-pick -x" if one_off.key == "Pick" else "revert"
    detail = f"{one_off.commit.subject}: {why} Run `git {verb} {one_off.commit.id[:12]}` on the branch."
    shown = patch_between(repo, *one_off.ends)[:_LONGEST_SHOWN].decode(errors="replace")
    return PatchOutcome(one_off.name, "failed", detail, None, paths, shown)


def one_offs_at(plan: Plan, head: str) -> Iterator[PatchOutcome]:
    """Each is in if a commit on the branch names it, the bot's or a person's, or if it would change nothing."""
    repo = plan.sides.repo
    for one_off in one_offs(plan):
        phrase = "This reverts commit" if one_off.key == "Revert" else "cherry picked from commit"
        selection = ("--no-merges", "-F", f"--grep={phrase} {one_off.commit.id}", head)
        if made := repo.log(*selection, f"^{plan.sides.fork}", f"^{plan.sides.upstream}", changes=True):
            paths = tuple(change.path for change in made[0].changes)
            yield PatchOutcome(one_off.name, "applied", one_off.commit.subject, made[0].id, paths)
        elif (outcome := put_one_off(plan, one_off, head, ())).commit:
            yield _failure(repo, one_off, outcome.paths, "It is missing from the tree.")
        else:
            yield outcome
