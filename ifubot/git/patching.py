"""What carrying a change needs from git: diffs, three-way merges of one file, and binary patches."""

import re
import tempfile
from collections.abc import Collection, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ifubot.errors import ExternalError
from ifubot.git.process import Git
from ifubot.git.repository import Repository
from ifubot.model import Change


class LineDiff(NamedTuple):
    removed: list[bytes]
    added: list[bytes]


def patch_between(repo: Repository, old: str, new: str) -> bytes:
    """A patch with full blob ids, which let even a partial clone find the files that it was made from."""
    _prefetch(repo, repo.changes(old, new))
    return repo.git.run("diff-tree", "-p", "-M", "--full-index", "--binary", old, new)


def merge_text(repo: Repository, base: bytes, one: bytes, other: bytes) -> bytes | None:
    """Both sides' changes to a text, or None where they clash."""
    paths = [repo.scratch_path() for _ in range(3)]
    for path, content in zip(paths, (one, base, other), strict=True):
        path.write_bytes(content)
    done = repo.git.attempt("merge-file", "-p", *(path.name for path in paths))
    return None if done.status else done.out


def find_blobs(repo: Repository, ids: Collection[str]) -> dict[str, bytes]:
    """Those of these full or short ids that name a blob. A patch may come from anywhere, so many do not."""
    if not ids:
        return {}
    with suppress(ExternalError):
        repo.prefetch(oid for oid in ids if len(oid) >= 40)
    listed = repo.git.text("cat-file", "--batch-check=%(objecttype) %(objectname)", stdin="\n".join(ids).encode())
    found = {oid: line[5:] for oid, line in zip(ids, listed.split("\n"), strict=True) if line.startswith("blob ")}
    blobs = repo.blobs(found.values())
    return {oid: blobs[full] for oid, full in found.items() if full in blobs}


def patch_binary(content: bytes, section: bytes, reverse: bool) -> bytes | None:
    """Apply a binary patch, from its `index` line on. None unless this is the file that it was made from."""
    ids = section.split()[1].split(b"..")
    mode = b"" if all(oid.strip(b"0") for oid in ids) else b"deleted" if ids[0].strip(b"0") else b"new"
    header = b"diff --git a/file b/file\n" + (mode and mode + b" file mode 100644\n")
    with tempfile.TemporaryDirectory(prefix="ifubot-") as scratch:
        file = Path(scratch, "file")
        if ids[reverse].strip(b"0"):
            file.write_bytes(content)
        git = Git(file.parent, {"GIT_DIR": "none", "GIT_CONFIG_GLOBAL": "none", "GIT_CONFIG_NOSYSTEM": "1"})
        if git.attempt("apply", *(["-R"] if reverse else []), stdin=header + section).status:
            return None
        return file.read_bytes() if file.exists() else b""


def line_diffs(repo: Repository, old: str, new: str, changes: Sequence[Change]) -> dict[Change, LineDiff]:
    """The lines that each of these changes between two commits removes and adds. Leaves out what is not text."""
    _prefetch(repo, changes)
    done = repo.git.attempt("diff-tree", "-p", "-M", "-U0", "--full-index", old, new)  # a blob may be missing
    found = {}
    for section in done.out.split(b"\ndiff --git "):
        header, _, hunks = section.partition(b"\n@@ ")
        if hunks and (ids := re.search(rb"\nindex (\w+)\.\.(\w+)", header)):
            rows = hunks.split(b"\n")[1:]
            removed, added = ([row[1:] for row in rows if row[:1] == sign] for sign in (b"-", b"+"))
            found[tuple(oid.decode() if oid.strip(b"0") else None for oid in ids.groups())] = LineDiff(removed, added)
    keys = {change: (change.old and change.old.oid, change.new and change.new.oid) for change in changes}
    return {change: found[key] for change, key in keys.items() if key in found}


def _prefetch(repo: Repository, changes: Sequence[Change]) -> None:
    entries = (entry for change in changes for entry in (change.old, change.new))
    repo.prefetch(entry.oid for entry in entries if entry and not entry.is_submodule)
