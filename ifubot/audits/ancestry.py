"""Notice that an earlier IFU was squashed or rebased: the fork has upstream's content, but not its commits."""

from collections.abc import Callable, Collection, Sequence

from ifubot.model import Commit, Entry, Finding
from ifubot.review import Merged, Remarks

Version = tuple[str, Entry | None]  # a path and what a commit put there
# Less than this may be a few cherry-picks, unless the copy calls itself an IFU.
_MIN_COMMITS, _MIN_FILES = 5, 10


def review(merged: Merged) -> Remarks:
    sides, policy = merged.plan.sides, merged.plan.policy
    copies = {(c.path, c.new): commit for commit in sides.fork_commits for c in commit.changes}
    shared = {(c.path, c.new) for commit in sides.upstream_commits for c in commit.changes} & copies.keys()
    if len(shared) < _MIN_FILES and not any(_names_an_ifu(copies[version]) for version in shared):
        return
    line = sides.upstream_commits
    if any(len(commit.parents) > 1 for commit in line):
        span = f"{sides.fork}..{sides.upstream}"
        line = sides.repo.log("--first-parent", "--diff-merges=first-parent", span, changes=True)
    touched = {path for path, _ in copies}
    count, copied = _copied_prefix(line[::-1], copies, lambda path: path in touched or bool(policy.kept(path)))
    copiers = {copies[version].id: copies[version] for version in copied}
    named = [commit for commit in copiers.values() if _names_an_ifu(commit)]
    if not named and (count < _MIN_COMMITS or len(copied) < _MIN_FILES):
        return
    last, culprit = line[-count], max(named or copiers.values(), key=lambda commit: (len(commit.changes), commit.id))
    how = f"squashed into {culprit.id[:12]}" if named or 2 * len(copiers) <= count else "rebased"
    message = (
        f"An earlier IFU was {how}: the fork has the content of upstream's commits up to {last.id[:12]} but not "
        f"their ancestry, so git merges them again and finds conflicts that were settled. To repair it, run "
        f"`git merge -s ours {last.id}` on {merged.plan.target}, land that as a merge commit, and run the IFU again."
    )
    yield Finding("", 0, "lost-ancestry", False, message)


def _names_an_ifu(commit: Commit) -> bool:
    return "_IFU_" in commit.subject or "Ifubot-Merge: " in commit.message


def _copied_prefix(
    line: Sequence[Commit], copies: Collection[Version], explained: Callable[[str], bool]
) -> tuple[int, list[Version]]:
    """How many of upstream's commits, oldest first, the fork has copied, and the file versions that show it.

    The repair declares them all merged, so a prefix counts only if the fork touched every path that it changes.
    """
    start: dict[str, Entry | None] = {}
    now: dict[str, Entry | None] = {}
    matching: set[str] = set()
    unexplained: set[str] = set()
    differing = best = count = 0
    for number, commit in enumerate(line, 1):
        for change in commit.changes:
            path, original = change.path, start.setdefault(change.path, change.old)
            differing += (change.new != original) - (now.get(path, original) != original)
            now[path] = change.new
            matching.discard(path)
            unexplained.discard(path)
            if change.new != original and (path, change.new) in copies:
                matching.add(path)
            elif change.new != original and not explained(path):
                unexplained.add(path)
        if not unexplained and len(matching) > best and 2 * len(matching) >= differing:
            best, count = len(matching), number
    versions = {change.path: change.new for commit in line[:count] for change in commit.changes}
    return count, [version for version in versions.items() if version in copies]
