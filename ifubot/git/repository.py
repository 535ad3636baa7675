"""A repository's objects and refs, reached without its work tree, index or config."""

from __future__ import annotations

import itertools
import os
import tempfile
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

from ifubot.errors import ExternalError, InputError
from ifubot.git import output
from ifubot.git.process import Git, prepare_git
from ifubot.limits import MAX_FILE_BYTES
from ifubot.model import Change, Commit, Edits, Entry, File, Signature

BOT = Signature("ifubot", "ifubot@users.noreply.github.com", 0)
MARKER_SIZE = 199  # wider than any underline in a real file
_MAX_PATH_ARGUMENTS = 500  # beyond this, list everything and filter, to stay inside the system's limit
_SEALED_CONFIG = f"""\
[core]
bare = true
attributesFile = {os.devnull}
[merge]
conflictStyle = diff3
directoryRenames = conflict
renameLimit = 50000
[diff]
renameLimit = 50000
"""


def _lines(items: Iterable[str]) -> bytes:
    return "".join(f"{item}\n" for item in items).encode()


@dataclass
class Repository:
    home: Git  # the repository as its user has it: for refs and remotes only
    git: Git  # a sealed, bare view of the same objects: for everything that shapes a result
    fetch_missing: Callable[[Collection[str]], None] | None = None  # set for a partial clone
    _scratch_names: Iterator[int] = field(default_factory=itertools.count, repr=False)

    @classmethod
    @contextmanager
    def open(cls, directory: Path, history: bool = True) -> Iterator[Repository]:
        """A shallow clone is refused, unless the caller reads no `history`."""
        prepare_git()
        if not directory.is_dir():
            raise InputError(f"{directory} is not a directory. Give --repo a clone of the fork.")
        questions = ("--is-shallow-repository", "--show-object-format", "--path-format=absolute", "--git-path")
        found = Git(directory).attempt("rev-parse", *questions, "objects")
        if found.status:
            raise InputError(f"{directory} is not a usable git repository ({found.err}). Give --repo a clone.")
        shallow, object_format, objects = os.fsdecode(found.out).removesuffix("\n").split("\n", 2)
        if history and shallow == "true":
            raise InputError(
                f"{directory} is a shallow clone, which hides the merge base. Run `git fetch --unshallow`."
            )
        with tempfile.TemporaryDirectory(prefix="ifubot-") as scratch:
            yield cls(Git(directory.resolve()), _seal(Path(scratch), objects, object_format))

    def scratch_path(self) -> Path:
        """A name that is free, and gone when the repository is closed."""
        return self.git.directory / f"scratch-{next(self._scratch_names)}"

    def find(self, revision: str) -> str | None:
        found = self.home.attempt("rev-parse", "--verify", "--quiet", "--end-of-options", f"{revision}^{{commit}}")
        return None if found.status else found.out.decode().strip()

    def resolve(self, revision: str) -> str:
        if commit := self.find(revision):
            return commit
        raise InputError(f"'{revision}' is no commit in {self.home.directory}. Check its spelling, or fetch it first.")

    def refs(self, *patterns: str) -> dict[str, str]:
        listed = self.home.text("for-each-ref", "--format=%(refname) %(objectname)", *patterns)
        return dict(line.split(" ") for line in listed.split("\n") if line)

    def merge_bases(self, one: str, other: str) -> list[str]:
        return self.git.attempt("merge-base", "--all", one, other).out.decode().split()

    def is_ancestor(self, ancestor: str, descendant: str) -> bool:
        return not self.git.attempt("merge-base", "--is-ancestor", ancestor, descendant).status

    def log(self, *selection: str, paths: Collection[str] = (), changes: bool = False) -> list[Commit]:
        """Commits, newest first. Reads no blob: `changes` knows no renames, and is empty for a merge."""
        raw = ("--raw", "--no-renames", "--no-abbrev") if changes else ()
        narrow = ("--full-history", "--", *paths) if 0 < len(paths) <= _MAX_PATH_ARGUMENTS else ("--",)
        return output.parse_log(self.git.run("log", "-z", "--date=raw", output.LOG_FORMAT, *raw, *selection, *narrow))

    def commit(self, commit: str) -> Commit:
        return self.log("-1", commit)[0]

    def changes(self, old: str, new: str, renames: bool = False) -> list[Change]:
        """How two trees or commits differ."""
        plain = output.parse_changes(self.git.run("diff-tree", "-r", "-z", "--raw", "--no-renames", old, new))
        added = [change.new for change in plain if not change.old]
        deleted = [change.old for change in plain if not change.new]
        if not (renames and added and deleted):
            return plain
        self.prefetch(entry.oid for entry in added + deleted if entry and not entry.is_submodule)
        found = self.git.attempt("diff-tree", "-r", "-z", "--raw", "-M", old, new)
        return plain if found.status else output.parse_changes(found.out)  # a filtered clone may lack a blob

    def entries(self, tree: str, paths: Collection[str] | None = None) -> dict[str, Entry]:
        """The files, links and submodules of a tree or commit: all, or those at exactly these paths."""
        if paths is not None and not paths:
            return {}
        narrow = paths if paths and len(paths) <= _MAX_PATH_ARGUMENTS else ()
        found = output.parse_entries(self.git.run("ls-tree", "-r", "-z", tree, "--", *narrow))
        return found if paths is None else {path: found[path] for path in paths if path in found}

    def objects_at(self, commits: Iterable[str], paths: Collection[str]) -> dict[tuple[str, str], str]:
        """The id of the file at each of these paths in each of these commits, where there is one. Reads no blob."""
        if not paths or not (commits := list(dict.fromkeys(commits))):
            return {}
        empty = self.commit_tree(self.git.text("mktree", stdin=b""), [], "empty")
        narrow = paths if len(paths) <= _MAX_PATH_ARGUMENTS else ()
        pairs = _lines(f"{commit} {empty}" for commit in commits)
        flags = ("--stdin", "-r", "-z", "--raw", "--no-renames", "--no-abbrev", "--date=raw", output.LOG_FORMAT)
        return {
            (commit.id, change.path): change.new.oid
            for commit in output.parse_log(self.git.run("diff-tree", *flags, "--", *narrow, stdin=pairs))
            for change in commit.changes
            if change.new and change.path in paths
        }

    def prefetch(self, oids: Iterable[str]) -> None:
        """In a partial clone, get in one request the blobs that git is about to read."""
        if self.fetch_missing and (missing := [oid for oid, size in self._sizes(set(oids)).items() if size is None]):
            self.fetch_missing(missing)

    def _sizes(self, oids: Collection[str]) -> dict[str, int | None]:
        listed = self.git.text("cat-file", "--batch-check=%(objectname) %(objectsize)", stdin=_lines(oids))
        pairs = (line.split(" ") for line in listed.splitlines())
        return {oid: int(size) if size.isdigit() else None for oid, size in pairs}

    def blobs(self, oids: Iterable[str], limit: int = MAX_FILE_BYTES) -> dict[str, bytes]:
        """Read in one batch. A blob that is past the limit, or that cannot be had, is left out."""
        if not (wanted := set(oids)):
            return {}
        self.prefetch(wanted)
        readable = [oid for oid, size in self._sizes(wanted).items() if size is not None and size <= limit]
        return output.parse_blobs(self.git.run("cat-file", "--batch", stdin=_lines(readable)))

    def files(self, tree: str, paths: Collection[str]) -> dict[str, bytes]:
        """The content of those paths that are readable files in a tree or commit."""
        entries = {path: entry for path, entry in self.entries(tree, paths).items() if entry.is_file}
        blobs = self.blobs(entry.oid for entry in entries.values())
        return {path: blobs[entry.oid] for path, entry in entries.items() if entry.oid in blobs}

    def write_blobs(self, contents: Sequence[bytes]) -> list[str]:
        paths = [self.scratch_path() for _ in contents]
        for path, content in zip(paths, contents, strict=True):
            path.write_bytes(content)
        names = _lines(path.name for path in paths)
        return self.git.text("hash-object", "-w", "--no-filters", "--stdin-paths", stdin=names).split() if paths else []

    def index(self, tree: str) -> Git:
        """Git with a private index that holds this tree."""
        indexed = self.git.with_env(GIT_INDEX_FILE=str(self.scratch_path()))
        indexed.run("read-tree", tree)
        return indexed

    def edit_tree(self, tree: str, edits: Edits) -> str:
        """A tree like this one but for the edits. A file put where a directory is replaces it, and the reverse."""
        if not edits:
            return tree
        files = {path: edit for path, edit in edits.items() if isinstance(edit, File)}
        oids = dict(zip(files, self.write_blobs([file.content for file in files.values()]), strict=True))
        records = [f"0 {'0' * len(tree)}\t{path}\0" for path, edit in edits.items() if not edit]
        records += [
            f"{edit.mode} {edit.oid if isinstance(edit, Entry) else oids[path]}\t{path}\0"
            for path, edit in edits.items()
            if edit
        ]
        indexed = self.index(tree)
        done = indexed.attempt("update-index", "-z", "--index-info", stdin=os.fsencode("".join(records)))
        if done.status or done.err:  # a refused path is only a warning to git
            raise ExternalError(f"git could not store the merged files: {done.err}")
        return indexed.text("write-tree", "--missing-ok")

    def commit_tree(
        self,
        tree: str,
        parents: Sequence[str],
        message: str,
        author: Signature | None = None,
        committer: Signature = BOT,
    ) -> str:
        """Commit at the time of the latest parent, so that the same inputs give the same commit."""
        time = max((parent.committer.time for parent in self.log("--no-walk", *parents)), default=0) if parents else 0
        committer = replace(committer, time=time)
        identity = {}
        for role, who in (("AUTHOR", author or committer), ("COMMITTER", committer)):
            identity[f"GIT_{role}_NAME"], identity[f"GIT_{role}_EMAIL"] = who.name, who.email
            identity[f"GIT_{role}_DATE"] = f"@{who.time or time} {who.zone}"
        flags = [flag for parent in parents for flag in ("-p", parent)]
        return self.git.with_env(**identity).text("commit-tree", tree, *flags, stdin=message.encode(errors="replace"))

    def move_branch(self, branch: str, new: str, old: str | None) -> None:
        """Compare and swap; `old` is None for a branch that must not exist yet."""
        ref = f"refs/heads/{branch}"
        if new == old:
            return
        if os.fsencode(f"\0branch {ref}\0") in self.home.run("worktree", "list", "--porcelain", "-z"):
            raise InputError(f"{branch} is checked out, so it cannot be moved. Switch to another branch first.")
        done = self.home.attempt("update-ref", "-m", "ifubot", ref, new, old or "")
        if done.status and self.find(ref) != new:  # a second run with the same inputs is no rival
            raise ExternalError(f"{branch} could not be moved and is left as it is. Run again. Git said: {done.err}")


def _seal(directory: Path, objects: str, object_format: str) -> Git:
    """Lay out a bare repository with an unborn HEAD, so that no attribute, driver or setting reaches a merge."""
    for name in ("refs", "info"):
        (directory / name).mkdir()
    hashing = f"[core]\nrepositoryFormatVersion = 1\n[extensions]\nobjectFormat = {object_format}\n"
    (directory / "config").write_text(_SEALED_CONFIG + hashing)
    (directory / "HEAD").write_text("ref: refs/heads/unborn\n")
    (directory / "info/attributes").write_text(f"* conflict-marker-size={MARKER_SIZE}\n")
    sealed = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1", "GIT_CONFIG_COUNT": "0"}
    return Git(directory, {**sealed, "GIT_ATTR_NOSYSTEM": "1", "GIT_DIR": ".", "GIT_OBJECT_DIRECTORY": objects})
