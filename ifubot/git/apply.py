"""What carrying a change needs from git: diffs, three-way merges of one file, and binary patches."""

import tempfile
from collections.abc import Collection, Sequence
from contextlib import suppress
from pathlib import Path

from ifubot.errors import ExternalError
from ifubot.git.process import Git
from ifubot.git.repository import Repository
from ifubot.model import Change


def diff(repo: Repository, old: str, new: str) -> bytes:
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


def diff_size(repo: Repository, old: str, new: str, changes: Sequence[Change]) -> tuple[int, int | None, int | None]:
    """The files, added lines and removed lines of these changes. No lines where a filtered clone lacks a blob."""
    _prefetch(repo, changes)
    done = repo.git.attempt("diff-tree", "-r", "-M", "--numstat", old, new)
    rows = [row.split(b"\t") for row in done.out.splitlines() if row[:1].isdigit()]
    added, removed = (None if done.status else sum(int(row[column]) for row in rows) for column in (0, 1))
    return len(changes), added, removed


def _prefetch(repo: Repository, changes: Sequence[Change]) -> None:
    entries = (entry for change in changes for entry in (change.old, change.new))
    repo.prefetch(entry.oid for entry in entries if entry and not entry.is_submodule)
