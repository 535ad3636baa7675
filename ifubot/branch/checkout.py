"""A person's side of resolving: their identity, their branch and its work tree."""

import os
import re
import time
from collections.abc import Collection, Iterable, Iterator, Mapping
from pathlib import Path

from ifubot.branch.hunks import CurrentFile
from ifubot.branch.overlay import paths_of
from ifubot.branch.state import State
from ifubot.errors import InputError
from ifubot.git import Git, Repository
from ifubot.model import Conflict, Entry, Signature

_FROM_STDIN = ("--pathspec-from-file=-", "--pathspec-file-nul")


def identity(repo: Repository, environment: Mapping[str, str]) -> Signature:
    """Who `git commit` would name as the author, now."""
    given = {name: value for name, value in environment.items() if name in ("GIT_AUTHOR_NAME", "GIT_AUTHOR_EMAIL")}
    answer = repo.home.with_env(**given).attempt("var", "GIT_AUTHOR_IDENT").out.decode(errors="replace")
    if not (found := re.fullmatch(r"(.+) <(.*)> \d+ (\S+)\n", answer)):
        raise InputError("The commit will be yours, but git does not know you. Set user.name and user.email.")
    return Signature(found[1], found[2], int(time.time()), found[3])


def checkout_root(repo: Repository) -> Path | None:
    found = repo.home.attempt("rev-parse", "--show-toplevel")
    return None if found.status else Path(os.fsdecode(found.out).removesuffix("\n"))


def work_tree(repo: Repository, branch: str) -> Git | None:
    """Git in the work tree that has this branch checked out."""
    for record in repo.home.text("worktree", "list", "--porcelain", "-z").split("\0\0"):
        place, *facts = record.split("\0")
        if f"branch refs/heads/{branch}" in facts and (directory := Path(place.removeprefix("worktree "))).is_dir():
            return Git(directory)
    return None


def _joined(paths: Iterable[str]) -> bytes:
    return os.fsencode("".join(f"{path}\0" for path in sorted(paths)))


def _listed(git: Git, *command: str) -> set[str]:
    return set(git.text(*command).split("\0")[:-1])


def _differing(tree: Git, commit: str, staged_only: bool = False) -> set[str]:
    """Where the index or the files differ from a commit. Unmerged index entries hold nobody's work."""
    diff = ("diff", "--name-only", "-z", "--no-renames", "--no-ext-diff")
    staged = _listed(tree, *diff, "--cached", "--ignore-submodules=none", "--diff-filter=u", commit, "--")
    return staged if staged_only else staged | _listed(tree, *diff, "--ignore-submodules=all", commit, "--")


def advance(repo: Repository, branch: str, new: str, old: str | None, decided: Collection[str] = ()) -> None:
    """Move a branch from `old`, and its work tree with it. Refuses rather than lose a local edit."""
    if old and (tree := work_tree(repo, branch)):
        changes = repo.changes(old, new)
        paths = {change.path for change in changes} | (
            _listed(tree, "diff", "--name-only", "-z", "--diff-filter=U") & {*decided}
        )
        added = [change.path for change in changes if not change.old]
        untracked = _listed(tree, "ls-files", "-z", "--others", "--", *added) if added else set()
        # What equals the new head already is left from a run that was interrupted.
        if edited := sorted(untracked | (paths & _differing(tree, old) & _differing(tree, new))):
            raise InputError(
                f"{edited[0]} has uncommitted edits in {tree.directory}, which this would overwrite. "
                "Commit or discard them first."
            )
        repo.prefetch(change.new.oid for change in changes if change.new and not change.new.is_submodule)
        if paths:
            tree.run("reset", "-q", old, *_FROM_STDIN, stdin=_joined(paths))
        if changes:
            restore = ("restore", "-q", "--source", new, "--staged", "--worktree", "--no-recurse-submodules")
            tree.run(*restore, "--ignore-skip-worktree-bits", *_FROM_STDIN, stdin=_joined(c.path for c in changes))
    repo.home.run("update-ref", "-m", "ifubot resolve", f"refs/heads/{branch}", new, old or "")


def add_work_tree(repo: Repository, branch: str, directory: Path, only: Collection[str] | None) -> Git:
    """Check the branch out; with `only`, just those paths, which is all that a partial clone then downloads."""
    if directory.exists() and (not directory.is_dir() or any(directory.iterdir())):
        raise InputError(f"{directory} exists already. Give --dir a new or empty directory.")
    repo.home.run("worktree", "add", "-q", "--force", "--no-checkout", "--", str(directory.absolute()), branch)
    tree = Git(directory.absolute())
    if only is not None:
        entries = repo.entries(repo.resolve(f"refs/heads/{branch}"))
        wanted = (e for path, e in entries.items() if path in only or path.endswith((".gitattributes", ".gitignore")))
        repo.prefetch(entry.oid for entry in wanted if not entry.is_submodule)
        patterns = ("/" + re.sub(r"[\\*?[ ]", r"\\\g<0>", path).replace("\n", "?") + "\n" for path in sorted(only))
        tree.run("sparse-checkout", "set", "--no-cone", "--stdin", stdin=os.fsencode("".join(patterns)))
    tree.run("reset", "-q", "--hard", "--no-recurse-submodules")
    return tree


def stage_conflicts(state: State, tree: Git) -> list[str]:
    """Put what is left into the index as a merge would, and return those paths. Touches no file and nothing staged."""
    repo, head = state.repo, state.branch.head
    staged = _differing(tree, head, staged_only=True)
    left = [conflict for conflict in state.left if conflict.outcomes and staged.isdisjoint(paths_of(conflict))]
    entries, contents = repo.entries(head, [c.path for c in left]), repo.files(head, [c.path for c in left if c.parts])
    texts = {c.path: list(_versions(c, contents[c.path])) for c in left if c.path in contents}
    oids = iter(repo.write([text for versions in texts.values() for text in versions]))
    records = {}
    for conflict in left:
        path, stages = conflict.path, [conflict.base, conflict.fork, conflict.upstream]
        if path in texts:
            written = [Entry(entries[path].mode, next(oids)) for _ in stages]
            stages = [conflict.base and written[0], *written[1:]]
        if lines := [f"{e.mode} {e.oid} {stage}\t{path}\0" for stage, e in enumerate(stages, 1) if e]:
            records[path] = f"0 {'0' * len(head)}\t{path}\0" + "".join(lines)
    tree.run("update-index", "-z", "--index-info", stdin=os.fsencode("".join(records.values())))
    return list(records)


def _versions(conflict: Conflict, content: bytes) -> Iterator[bytes]:
    """The file as it stands, with the hunks that are left as the base, the fork and upstream have them."""
    file = CurrentFile(conflict.parts, content)
    left = {i: hunk for i, hunk in enumerate(conflict.hunks) if file.places[i].marked and file.places[i].span}
    for version in ("base", "fork", "upstream"):
        yield file.with_answers({index: getattr(hunk, version) for index, hunk in left.items()})
