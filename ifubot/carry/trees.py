"""Put a patch on a commit's tree: by three-way merge where an earlier version is known, and after renames."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from ifubot.carry.applying import Files, apply_diffs
from ifubot.carry.diffs import PatchFile
from ifubot.carry.hunks import MismatchError
from ifubot.git import Repository
from ifubot.git.apply import find_blobs, merge_text
from ifubot.model import Commit, Entry, File, PatchStatus

Delta = Mapping[str, tuple[File | None, File | None]]  # each file without a patch and with it
_GITLINK = b"Subproject commit "
_MOST_RENAMES = 20


class Fit(NamedTuple):
    edits: Files
    status: PatchStatus
    renamed: Mapping[str, str]


def read_files(repo: Repository, tree: str, paths: Collection[str]) -> dict[str, File | None]:
    """As patches see them: a submodule is one line of text."""
    entries = repo.entries(tree, paths)
    blobs = repo.blobs(entry.oid for entry in entries.values() if not entry.is_submodule)
    files: dict[str, File | None] = dict.fromkeys(paths)
    for path, entry in entries.items():
        if not entry.is_submodule and entry.oid not in blobs:
            raise MismatchError(f"{path} is too large to patch.")
        files[path] = File(blobs.get(entry.oid, b"%s%s\n" % (_GITLINK, entry.oid.encode())), entry.mode)
    return files


def write_files(repo: Repository, tree: str, files: Files) -> str:
    links = {
        path: Entry(file.mode, file.content.removeprefix(_GITLINK).decode(errors="replace").strip())
        for path, file in files.items()
        if file and file.mode == "160000"
    }
    return repo.edit_tree(tree, {**files, **links})


def delta_of(repo: Repository, commit: Commit) -> Delta:
    paths = [change.path for change in commit.changes]
    before, after = (read_files(repo, tree, paths) for tree in (commit.parents[0], commit.id))
    return {path: (before[path], after[path]) for path in paths}


def merge_delta(repo: Repository, delta: Delta, files: Files) -> dict[str, File | None]:
    """The files that change when the delta is merged into them."""
    edits = {}
    for path, (before, after) in delta.items():
        now = files.get(path)
        if now == before:
            edits[path] = after
        elif now != after:
            content = now and before and after and merge_text(repo, before.content, now.content, after.content)
            if content is None or not (now and before and after):
                raise MismatchError(f"The patch clashes with other changes to {path}.")
            edits[path] = File(content, now.mode if before.mode == after.mode else after.mode)
    return {path: file for path, file in edits.items() if file != files.get(path)}


class Target:
    """A commit's files under the names that a patch knows them by."""

    def __init__(self, repo: Repository, commit: str, paths: Collection[str], expected: Collection[str]) -> None:
        self.files = read_files(repo, commit, paths)
        moves = {path: _follow(repo, commit, path) for path in expected if not self.files[path]}
        self.renamed = {old: new for old, new in moves.items() if new}
        moved = read_files(repo, commit, list(self.renamed.values()))
        self.files |= {old: moved[new] for old, new in self.renamed.items()}

    @classmethod
    def of_patch(cls, repo: Repository, commit: str, patch: PatchFile) -> "Target":
        made = {diff.new_path for diff in patch.diffs if diff.new_path != diff.old_path}
        edited = [diff.path for diff in patch.diffs if diff.old_path == diff.new_path and diff.path not in made]
        return cls(repo, commit, patch.paths, edited)

    def actual(self, edits: Files) -> dict[str, File | None]:
        return {self.renamed.get(path, path): file for path, file in edits.items()}


def _follow(repo: Repository, commit: str, path: str) -> str | None:
    """The name that a vanished file goes by now."""
    for _ in range(_MOST_RENAMES):
        removals = repo.log("-1", "--diff-filter=D", "--no-renames", commit, paths=[path])
        changes = repo.changes(removals[0].parents[0], removals[0].id, renames=True) if removals else []
        path = next((change.path for change in changes if change.old_path == path != change.path), "")
        if not path or repo.entries(commit, [path]):
            return path or None
    return None


def fit(
    repo: Repository,
    patch: PatchFile,
    commit: str,
    known: Delta | None = None,
    earlier: Sequence[str] = (),
    unsettled: Collection[str] = (),
) -> Fit:
    """What putting a patch on a commit changes. `known` is how it last lay; it may also fit an `earlier` commit."""
    target = Target.of_patch(repo, commit, patch)
    plain, mismatch = None, None
    try:
        plain = target.actual(apply_diffs(patch.diffs, target.files))
    except MismatchError as error:
        mismatch = error
    if plain != {} and (marked := [path for path in target.actual(target.files) if path in unsettled]):
        raise MismatchError(f"{marked[0]} is still in conflict.", mismatch.hunk if mismatch else "")
    if mismatch and mismatch.status == "target-missing":
        raise mismatch
    edits = plain
    if plain != {} and (delta := known or next(_deltas(repo, patch, target.files, earlier), None)):
        try:
            edits = _three_way(repo, patch, commit, delta, target)
        except MismatchError as clash:
            # An exact match that history contradicts is a look-alike. Only a rename is beyond a delta.
            if not any(diff.old_path and diff.new_path not in (None, diff.old_path) for diff in patch.diffs):
                hunks = (hunk.text for diff in patch.diffs if diff.path in str(clash) for hunk in diff.hunks)
                raise mismatch or MismatchError(str(clash), "".join(hunks)) from None
    if edits is None:
        assert mismatch
        raise mismatch
    return Fit(
        edits, "already-present" if not edits else "applied" if edits == plain else "applied-3way", target.renamed
    )


def _three_way(repo: Repository, patch: PatchFile, commit: str, delta: Delta, target: Target) -> dict[str, File | None]:
    own = Target(repo, commit, list(delta), [path for path, (before, after) in delta.items() if before and after])
    edits = own.actual(merge_delta(repo, delta, own.files))
    if _size(delta) < sum(len(set(hunk.old) ^ set(hunk.new)) for diff in patch.diffs for hunk in diff.hunks):
        with suppress(MismatchError):  # upstream had part of the patch then, and may have dropped it since
            merged = {path: edits.get(target.renamed.get(path, path), file) for path, file in target.files.items()}
            edits |= target.actual(apply_diffs(patch.diffs, merged))
    return edits


def _size(delta: Delta) -> int:
    pairs = ([set(file.content.split(b"\n") if file else ()) for file in pair] for pair in delta.values())
    return sum(len(before ^ after) for before, after in pairs)


def _deltas(repo: Repository, patch: PatchFile, files: Files, earlier: Sequence[str]) -> Iterator[Delta]:
    """The patch as it lies on the files that it was made from, then on each earlier commit that it fits."""
    ids = {diff.path: diff.preimage for diff in reversed(patch.diffs) if diff.old_path and diff.preimage}
    blobs = find_blobs(repo, list(ids.values()))
    made_from = {path: File(blobs[oid], now.mode) for path, oid in ids.items() if oid in blobs and (now := files[path])}
    for source in (*([""] if made_from else []), *earlier):
        with suppress(MismatchError):
            before = read_files(repo, source, patch.paths) if source else {**files, **made_from}
            if edits := apply_diffs(patch.diffs, before):
                yield {path: (before[path], after) for path, after in edits.items()}
