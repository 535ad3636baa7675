"""Take the fork's patches out of its tree, in memory, so that the merge does not see them."""

from collections.abc import Collection, Sequence
from contextlib import suppress

from msgspec import Struct
from msgspec.structs import replace

from ifubot.carry.patches.applying import Files, apply_diffs, shows_in
from ifubot.carry.patches.fitting import Delta, Target, delta_of, merge_delta, prefetch_files, read_files, write_files
from ifubot.carry.patches.patch_file import FileDiff
from ifubot.carry.patches.placing import MismatchError, Text
from ifubot.carry.patches.series import Carried
from ifubot.conflicts.sides import Sides
from ifubot.git import Repository
from ifubot.model import Commit, File
from ifubot.trailers import read_trailers


class Lifted(Struct):
    start: str  # the fork's tip, or a child of it without the patches
    paths: dict[str, tuple[str, ...]] = {}  # of each patch that was lifted
    known: dict[str, Delta] = {}  # how each lay, unless its file has been edited since
    stuck: dict[str, MismatchError] = {}


def patch_commits(repo: Repository, upstream: str, tip: str) -> dict[str, Commit]:
    """The newest commit of each patch since `tip` merged `upstream`. These hold none of upstream's lines."""
    commits = repo.log("--ancestry-path", "--no-merges", "--grep=^Ifubot-Patch: ", f"{upstream}..{tip}", changes=True)
    return {name: commit for commit in reversed(commits) for name in read_trailers(commit.message, "Patch")}


def is_current(commit: Commit, carried: Carried) -> bool:
    return carried.patch.digest in read_trailers(commit.message, "Patch-Digest")


def lift(sides: Sides, series: Sequence[Carried], leave: Collection[str]) -> Lifted:
    """Lift, last first, each patch that the fork holds and the merge base does not."""
    prefetch_files(sides.repo, (carried.patch for carried in series), sides.fork, sides.base, sides.upstream)
    lifted, commits = Lifted(sides.fork), patch_commits(sides.repo, sides.base, sides.fork)
    # The bot's own commits go first: a patch for other ROCm versions may share their lines without being held.
    waiting = sorted((c for c in reversed(series) if c.name not in leave), key=lambda c: c.name not in commits)
    for _ in range(2):  # one that a person's patch lies on comes free in the second round
        lifted.stuck = {}
        for carried in waiting:
            try:
                _lift_one(sides, lifted, carried, commits.get(carried.name))
            except MismatchError as error:
                lifted.stuck[carried.name] = error
        waiting = [carried for carried in waiting if carried.name in lifted.stuck]
    return lifted


def _lift_one(sides: Sides, lifted: Lifted, carried: Carried, commit: Commit | None) -> None:
    repo = sides.repo
    edits = undo_commit(repo, lifted.start, commit) if commit else None
    current = not commit or edits is None or is_current(commit, carried)
    if edits is None:
        edits = _by_hunks(sides, lifted.start, carried, held=bool(commit))
    if edits:
        if current:
            held = read_files(repo, lifted.start, list(edits))
            lifted.known[carried.name] = {path: (file, held[path]) for path, file in edits.items()}
        lifted.paths[carried.name] = tuple(edits)
        lifted.start = repo.commit_tree(write_files(repo, lifted.start, edits), [sides.fork], "Lift patches")


def undo_commit(repo: Repository, start: str, commit: Commit) -> Files | None:
    with suppress(MismatchError):
        undo = {path: (after, before) for path, (before, after) in delta_of(repo, commit).items()}
        return merge_delta(repo, undo, read_files(repo, start, list(undo)))
    return None


def _by_hunks(sides: Sides, start: str, carried: Carried, held: bool) -> Files:
    """For a patch that a person committed, or that an earlier merge left in."""
    diffs = carried.patch.diffs
    fork = Target.of_patch(sides.repo, start, carried.patch)
    in_base = read_files(sides.repo, sides.base, list(fork.actual(fork.files)))
    base = {path: in_base[fork.renamed.get(path, path)] for path in fork.files}
    if base == fork.files:
        return {}
    try:
        if apply_diffs(diffs, fork.files) and not held:
            return {}
        undo = [own.reversed() for diff in reversed(diffs) if (own := _not_upstreams(diff, base, fork.files))]
        return fork.actual(apply_diffs(undo, fork.files, strict=True))
    except MismatchError as error:
        if held or any(shows_in(diff, fork.files[diff.path], base[diff.path]) for diff in diffs):
            raise MismatchError("The fork has edited the lines in or around it.", error.hunk) from None
        return {}


def _not_upstreams(diff: FileDiff, base: Files, fork: Files) -> FileDiff | None:
    """The part of a diff that the merge base lacks."""
    path = diff.new_path or diff.path
    if base[path] == fork[path]:
        return None
    if diff.old_path != diff.new_path or diff.binary:
        return None if not diff.old_path and base[path] else diff
    text = Text(path, (base[path] or File(b"")).content)
    hunks = []
    for hunk in diff.hunks:
        try:
            lacks = not next(text.places([hunk]))[1].done
        except MismatchError:
            lacks = shows_in(replace(diff, hunks=(hunk,)), fork[path], base[path])
        hunks += [hunk] if lacks else []
    return replace(diff, hunks=tuple(hunks))
