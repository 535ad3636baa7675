"""Put a patch on a commit's tree: by three-way merge where an earlier version is known, and after renames."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from msgspec.structs import replace

from ifubot.carry.patches.applying import Files, apply_diffs, gains, lines_of, shows_in
from ifubot.carry.patches.patch_file import PatchFile
from ifubot.carry.patches.placing import MismatchError
from ifubot.git import Repository
from ifubot.git.patching import find_blobs, merge_text
from ifubot.model import Commit, Entry, File, PatchStatus
from ifubot.text.diff import newline

Delta = Mapping[str, tuple[File | None, File | None]]  # each file without a patch and with it
_GITLINK = b"Subproject commit "
_MOST_RENAMES = 20


class ClashError(MismatchError):
    def __init__(self, path: str) -> None:
        super().__init__(f"The patch clashes with other changes to {path}.")
        self.path = path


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


def prefetch_files(repo: Repository, patches: Iterable[PatchFile], *commits: str) -> None:
    """In one request, where a partial clone would make one for each patch."""
    paths = [path for patch in patches for path in patch.paths]
    entries = (entry for commit in commits for entry in repo.entries(commit, paths).values())
    repo.prefetch(entry.oid for entry in entries if not entry.is_submodule)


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
            if not (now and before and after):
                raise ClashError(path)
            old, new, ending = before.content, after.content, newline(now.content)
            if newline(old) == newline(new) != ending:  # the file's line endings have been converted since
                old, new = (text.replace(newline(text), ending) for text in (old, new))
            if (content := merge_text(repo, old, now.content, new)) is None:
                raise ClashError(path)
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
    marked = [path for path in target.actual(target.files) if path in unsettled]
    plain: Files | MismatchError
    try:
        plain = target.actual(apply_diffs(patch.diffs, target.files))
    except MismatchError as error:
        if error.status == "target-missing":
            raise
        plain = error
    if marked and plain != {}:
        raise MismatchError(f"{marked[0]} is still in conflict.", getattr(plain, "hunk", ""))
    edits: Files | MismatchError = plain
    delta = None if marked else known or next(_deltas(repo, patch, target.files, earlier), None)
    if delta and (plain != {} or not _has_gained(patch, target, delta)):
        try:
            edits = _three_way(repo, patch, commit, delta, target)
        except ClashError as clash:
            # An exact match that history contradicts is a look-alike. Only a rename is beyond a delta.
            if not isinstance(plain, MismatchError) and not any(diff.renames for diff in patch.diffs):
                own = (diff for diff in patch.diffs if diff.path == clash.path)
                clash.hunk = "".join(hunk.text for diff in own for hunk in diff.hunks)
                raise
    if isinstance(edits, MismatchError):
        raise edits
    status: PatchStatus = "applied" if edits == plain else "applied-3way"
    return Fit(edits, status if edits else "already-present", target.renamed)


def _has_gained(patch: PatchFile, target: Target, delta: Delta) -> bool:
    """Whether any hunk has come in since the delta. If none has, what looks like its result was there all along."""
    return any(
        diff.path not in delta or shows_in(replace(diff, hunks=(hunk,)), target.files[diff.path], delta[diff.path][0])
        for diff in patch.diffs
        for hunk in diff.hunks
    )


def _three_way(repo: Repository, patch: PatchFile, commit: str, delta: Delta, target: Target) -> Files:
    own = Target(repo, commit, list(delta), [path for path, (before, after) in delta.items() if before and after])
    edits = own.actual(merge_delta(repo, delta, own.files))
    counts = [(lines_of(before), lines_of(after)) for before, after in delta.values()]
    covered = sum((had - has).total() + (has - had).total() for had, has in counts)
    if covered < sum(abs(count) for diff in patch.diffs for count in gains(diff).values()):
        with suppress(MismatchError):  # upstream had part of the patch then, and may have dropped it since
            merged = {path: edits.get(target.renamed.get(path, path), file) for path, file in target.files.items()}
            edits |= target.actual(apply_diffs(patch.diffs, merged))
    return edits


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
