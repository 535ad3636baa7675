"""Apply patches to files on disk, such as a ROCm install or a submodule's checkout."""

import os
import shutil
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path

from ifubot.carry.patches.applying import Files, apply_diffs
from ifubot.carry.patches.placing import MismatchError
from ifubot.carry.patches.series import Carried, out_of_range
from ifubot.errors import ExternalError
from ifubot.limits import MAX_FILE_BYTES
from ifubot.model import File, PatchOutcome


def installed_rocm(root: Path) -> str | None:
    """The version that a ROCm install states, such as 6.3.1 of `6.3.1-48`."""
    stated = root / ".info/version"
    return stated.read_text(errors="replace").strip().partition("-")[0] if stated.is_file() else None


def apply_in(root: Path, series: Sequence[Carried], rocm: str | None, dry_run: bool = False) -> list[PatchOutcome]:
    """Each patch whole or not at all. One that is in already is left alone."""
    disk = _Disk(root.resolve())
    skipped = {carried.name: outcome for carried in series if (outcome := out_of_range(carried, rocm))}
    present = _present(disk, [carried for carried in series if carried.name not in skipped])
    outcomes = []
    for carried in series:
        name, paths = carried.name, tuple(carried.patch.paths)
        try:
            edits = {} if name in skipped or name in present else apply_diffs(carried.patch.diffs, disk.read(paths))
            disk.write(edits, dry_run)
        except MismatchError as error:
            outcomes.append(PatchOutcome(name, error.status, str(error), None, paths, error.hunk))
        else:
            done = PatchOutcome(name, "applied" if edits else "already-present", paths=paths)
            outcomes.append(skipped.get(name, done))
    return outcomes


def _present(disk: "_Disk", series: Sequence[Carried]) -> set[str]:
    """A later patch may rewrite an earlier one's lines, so a series is recognised by undoing it from its end."""
    undone: dict[str, File | None] = {}
    names = set()
    for carried in reversed(series):
        with suppress(MismatchError):
            files = {path: undone.get(path, file) for path, file in disk.read(carried.patch.paths).items()}
            if not apply_diffs(carried.patch.diffs, files):
                names.add(carried.name)
                undone |= apply_diffs([diff.reversed() for diff in reversed(carried.patch.diffs)], files)
    return names


class _Disk:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.written: dict[str, File | None] = {}  # so that a dry run sees its own earlier patches

    def locate(self, path: str) -> Path:
        place = Path(os.path.realpath(self.root / path))
        if self.root not in place.parents or ".git" in map(str.lower, place.relative_to(self.root).parts):
            raise MismatchError(f"{path} leads outside the root, through a symbolic link.")
        if any(parent.is_file() for parent in place.parents) or (os.path.lexists(place) and not place.is_file()):
            raise MismatchError(f"{path} is not a regular file.")
        return place

    def read(self, paths: Sequence[str]) -> Files:
        return {path: self.written[path] if path in self.written else self._read(path) for path in paths}

    def _read(self, path: str) -> File | None:
        if not (place := self.locate(path)).exists():
            return None
        if place.stat().st_size > MAX_FILE_BYTES:
            raise MismatchError(f"{path} is too large to patch.")
        return File(place.read_bytes(), "100755" if place.stat().st_mode & 0o100 else "100644")

    def write(self, edits: Files, dry_run: bool) -> None:
        if special := [path for path, file in edits.items() if file and not file.mode.startswith("100")]:
            raise MismatchError(f"{special[0]} would be a link or a submodule, which only a merge can carry.")
        if not dry_run:
            try:
                replace_files({self.locate(path): file for path, file in edits.items()})
            except OSError as error:
                raise ExternalError(
                    f"Could not write in {self.root}: {error.strerror}. The patch of {next(iter(edits))} was not "
                    "applied. Run as a user who may write there, and check the free space."
                ) from None
        self.written |= edits


def replace_files(files: Mapping[Path, File | None]) -> None:
    """Write every file beside its place, then rename them all. A failure puts back what was there."""
    with ExitStack() as cleanup, ExitStack() as undo:
        staged = []
        for place, file in files.items():
            for folder in reversed([parent for parent in place.parents if not parent.exists()]):
                folder.mkdir()
                undo.callback(shutil.rmtree, folder, ignore_errors=True)
            scratch = Path(tempfile.mkdtemp(prefix=".ifubot-", dir=place.parent))
            cleanup.callback(shutil.rmtree, scratch, ignore_errors=True)
            if place.exists():
                shutil.copy2(place, scratch / "old")
            if file:
                _write_like(scratch / "new", file, place)
            staged.append((place, scratch, file))
        for place, scratch, file in staged:
            if file:
                os.replace(scratch / "new", place)
            else:
                place.unlink()
            if (scratch / "old").exists():
                undo.callback(os.replace, scratch / "old", place)
            else:
                undo.callback(place.unlink)
        undo.pop_all()


def _write_like(path: Path, file: File, original: Path) -> None:
    path.write_bytes(file.content)
    status = (original if original.exists() else path).stat()
    with suppress(PermissionError):
        os.chown(path, status.st_uid, status.st_gid)
    mode = status.st_mode & 0o7777
    if bool(mode & 0o100) != (file.mode == "100755"):
        mode = mode & ~0o111 if mode & 0o100 else mode | (mode & 0o444) >> 2
    path.chmod(mode)
