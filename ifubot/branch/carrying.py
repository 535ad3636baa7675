"""Redo the changes between two commits on top of a third."""

from collections.abc import Collection
from typing import NamedTuple

from ifubot.branch.masking import Masks
from ifubot.conflicts.reading import read_conflicts
from ifubot.git import Repository
from ifubot.git.merge_tree import merge_tree
from ifubot.merging import hunk_edits
from ifubot.model import Entry, File, own_path


class Carried(NamedTuple):
    tree: str
    clashes: list[str]  # paths where some change would not apply; there the tree has what `onto` has


def carry(repo: Repository, before: str, after: str, onto: str, marked: Collection[str] = ()) -> Carried:
    """`marked` are the paths that may hold markers. A resolution applies only where its hunk is still the same."""
    masks = Masks()

    def rewritten(tree: str, paths: Collection[str], hide: bool) -> str:
        entries = {path: entry for path, entry in repo.entries(tree, paths).items() if entry.is_file}
        blobs = repo.blobs(entry.oid for entry in entries.values())
        texts = {oid: masks.hide(blob) if hide else masks.reveal(blob) for oid, blob in blobs.items()}
        changed = {p: File(texts[e.oid], e.mode) for p, e in entries.items() if texts.get(e.oid) != blobs.get(e.oid)}
        return repo.edit_tree(tree, changed)

    moved = [change.path for change in repo.changes(before, after, renames=True) if change.old_path in marked]
    paths = {*marked, *moved}
    old, new, target = (rewritten(repo.commit(commit).tree, paths, True) for commit in (before, after, onto))
    root = repo.commit_tree(old, [], "before")
    first, second = repo.commit_tree(target, [root], "onto"), repo.commit_tree(new, [root], "after")
    raw = merge_tree(repo, first, second)
    clashes = read_conflicts(repo, raw, {"fork": first, "upstream": second})
    edits: dict[str, Entry | File | None] = {}
    for clash in clashes:
        edits |= hunk_edits(clash, lambda hunk: hunk.fork) or clash.outcomes["fork"]
    tree = repo.edit_tree(raw.tree, edits)
    written = {change.path for change in repo.changes(onto, tree)}
    return Carried(rewritten(tree, written, False), sorted({own_path(clash.path) for clash in clashes}))
