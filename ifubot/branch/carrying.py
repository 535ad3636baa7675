"""Redo the changes between two commits on top of a third."""

from collections.abc import Callable, Collection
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

    def rewritten(tree: str, paths: Collection[str], rewrite: Callable[[bytes], bytes]) -> str:
        entries, files = repo.entries(tree, paths), repo.files(tree, paths)
        texts = {path: rewrite(text) for path, text in files.items()}
        return repo.edit_tree(tree, {p: File(text, entries[p].mode) for p, text in texts.items() if text != files[p]})

    moved = [change.path for change in repo.changes(before, after, renames=True) if change.old_path in marked]
    paths = {*marked, *moved}
    old, new, target = (rewritten(repo.commit(commit).tree, paths, masks.hide) for commit in (before, after, onto))
    root = repo.commit_tree(old, [], "before")
    first, second = repo.commit_tree(target, [root], "onto"), repo.commit_tree(new, [root], "after")
    raw = merge_tree(repo, first, second)
    clashes = read_conflicts(repo, raw, {"fork": first, "upstream": second})
    edits: dict[str, Entry | File | None] = {}
    for clash in clashes:
        edits |= hunk_edits(clash, lambda hunk: hunk.fork) or clash.outcomes["fork"]
    tree = repo.edit_tree(raw.tree, edits)
    written = {change.path for change in repo.changes(onto, tree)}
    return Carried(rewritten(tree, written, masks.reveal), sorted({own_path(clash.path) for clash in clashes}))
