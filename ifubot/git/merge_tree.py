"""Merge two commits in memory."""

import os
from typing import NamedTuple

from msgspec import Struct

from ifubot.errors import ExternalError
from ifubot.git.repository import Repository
from ifubot.model import Entry


class Notice(NamedTuple):
    """One thing that git could not settle."""

    paths: tuple[str, ...]
    type: str
    message: str


class RawMerge(Struct, frozen=True):
    tree: str
    stages: dict[str, dict[int, Entry]]  # 1 the base, 2 the first commit, 3 the second
    notices: list[Notice]


def merge_tree(repo: Repository, first: str, second: str, *bases: str) -> RawMerge:
    """Merge two full commit ids from the base that is given. With none or several, git finds their own."""
    base = bases[0] if len(bases) == 1 else None
    if repo.fetch_missing:
        _prefetch(repo, first, second, [base] if base else repo.merge_bases(first, second))
    git = repo.git
    if base:  # --merge-base needs git 2.40; with grafts, git also walks no history
        grafts = repo.scratch_path()
        grafts.write_text("".join(f"{side} {base}\n" for side in {first, second} - {base}) + f"{base}\n")
        git = git.with_env(GIT_GRAFT_FILE=str(grafts))
    done = git.attempt("merge-tree", "--write-tree", "-z", first, second)
    if done.status not in (0, 1) or not done.out:
        raise ExternalError(f"git merge-tree failed: {done.err}")
    fields = map(os.fsdecode, done.out.split(b"\0"))
    merge = RawMerge(next(fields), {}, [])
    for record in iter(lambda: next(fields, ""), ""):
        header, _, path = record.partition("\t")
        mode, oid, stage = header.split()
        merge.stages.setdefault(path, {})[int(stage)] = Entry(mode, oid)
    while (count := next(fields, "")).isdigit():  # git 2.39 ends with advice in free text
        notice = Notice(tuple(next(fields) for _ in range(int(count))), next(fields), next(fields).strip())
        if notice.type.startswith(("CONFLICT", "ERROR")):
            merge.notices.append(notice)
    if done.status and not merge.stages and not merge.notices:
        raise ExternalError(f"git merge-tree reported a conflict and named no path: {done.err}")
    return merge


def _prefetch(repo: Repository, first: str, second: str, bases: list[str]) -> None:
    """Git reads what both sides changed, and what a side added or deleted, to look for renames."""
    wanted: list[Entry | None] = []
    for base in bases:
        one, other = ({change.path: change for change in repo.changes(base, side)} for side in (first, second))
        for change in (*one.values(), *other.values()):
            if not (change.old and change.new) or (change.path in one and change.path in other):
                wanted += [change.old, change.new]
    repo.prefetch(entry.oid for entry in wanted if entry and not entry.is_submodule)
