"""A repository's objects and refs, reached without its work tree, index or config."""

from __future__ import annotations

import hashlib
import itertools
import os
import re
import tempfile
import threading
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, TypeVar, cast

from msgspec import Struct, field
from msgspec.structs import replace

from ifubot.errors import ExternalError, InputError
from ifubot.git import output
from ifubot.git.objects import Objects
from ifubot.git.process import Git, prepare_git
from ifubot.git.sealing import seal
from ifubot.git.trees import edited_trees
from ifubot.limits import MAX_FILE_BYTES
from ifubot.model import Change, Commit, Edits, Entry, File, Signature

Answer = TypeVar("Answer")
Graph = dict[str, list[str]]  # commits, newest first, each with its parents
BOT = Signature("ifubot", "ifubot@users.noreply.github.com", 0)
_COMMIT_TIME = re.compile(rb"^committer .* (\d+) \S+$", re.MULTILINE)


class Repository(Struct):
    home: Git  # the repository as its user has it: for refs and remotes only
    git: Git  # a sealed, bare view of the same objects: for everything that shapes a result
    objects: Objects
    object_format: str
    fetch_missing: Callable[[Collection[str]], None] | None = None  # set for a partial clone
    _scratch_names: Iterator[int] = field(default_factory=itertools.count)
    _answers: dict[tuple[str, ...], Any] = {}
    _asking: dict[tuple[str, ...], threading.Lock] = {}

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
            sealed = seal(Path(scratch), objects, object_format)
            with closing(Objects(sealed, hashlib.new(object_format).digest_size)) as reader:
                yield cls(Git(directory.resolve()), sealed, reader, object_format)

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
        question = ("merge-base", "--all", one, other)
        return self.once(question, lambda: self.git.attempt(*question)).out.decode().split()

    def is_ancestor(self, ancestor: str, descendant: str) -> bool:
        return not self.git.attempt("merge-base", "--is-ancestor", ancestor, descendant).status

    def log(
        self, *selection: str, paths: Collection[str] = (), changes: bool = False, stdin: bytes | None = None
    ) -> list[Commit]:
        """Commits, newest first. Reads no blob: `changes` knows no renames, and is empty for a merge."""
        raw = ("--raw", "--no-renames", "--no-abbrev") if changes else ()
        narrow = ("--full-history", "--", *paths) if paths else ("--",)
        flags = ("-z", "--date=raw", output.LOG_FORMAT, *raw)
        return output.parse_log(self.git.run("log", *flags, *selection, *narrow, stdin=stdin))

    def divergence(self, one: str, other: str) -> tuple[Graph, Graph]:
        """The commits that only one has, and those that only the other has, from a single walk of history."""
        walk = ("rev-list", "--topo-order", "--left-right", "--parents", f"{one}...{other}", "--")
        graphs: dict[str, Graph] = {"<": {}, ">": {}}
        for commit, *parents in map(str.split, self.once(walk, lambda: self.git.text(*walk)).splitlines()):
            graphs[commit[0]][commit[1:]] = parents
        return graphs["<"], graphs[">"]

    def exclusive(self, one: str, other: str) -> tuple[list[Commit], list[Commit]]:
        """The same commits in full, with their changes."""

        def read() -> tuple[list[Commit], list[Commit]]:
            own, others = self.divergence(one, other)
            ids = "\n".join([*own, *others]).encode()
            commits = self.log("--no-walk=unsorted", "--stdin", changes=True, stdin=ids) if ids else []
            return commits[: len(own)], commits[len(own) :]

        return self.once(("exclusive", one, other), read)

    def commit(self, commit: str) -> Commit:
        return self.log("-1", commit)[0]

    def changes(self, old: str, new: str, renames: bool = False) -> list[Change]:
        """How two trees or commits differ."""
        plain = self._diff(old, new, "--no-renames")
        if plain is None:
            raise ExternalError(f"git could not compare {old} and {new}. Check the repository with `git fsck`.")
        added = [change.new for change in plain if not change.old]
        deleted = [change.old for change in plain if not change.new]
        if not (renames and added and deleted):
            return list(plain)
        self.prefetch(entry.oid for entry in added + deleted if entry and not entry.is_submodule)
        return list(self._diff(old, new, "-M") or plain)  # a filtered clone may lack a blob

    def _diff(self, *args: str) -> list[Change] | None:
        def compare() -> list[Change] | None:
            done = self.git.attempt("diff-tree", "-r", "-z", "--raw", *args)
            return None if done.status else output.parse_changes(done.out)

        return self.once(("diff", *args), compare)

    def once(self, question: tuple[str, ...], ask: Callable[[], Answer]) -> Answer:
        """Several threads may ask the same at once, and one may ask ahead for another."""
        with self._asking.setdefault(question, threading.Lock()):
            if question not in self._answers:
                self._answers[question] = ask()
            return cast(Answer, self._answers[question])

    def entries(self, tree: str, paths: Iterable[str] | None = None) -> dict[str, Entry]:
        """The files, links and submodules of a tree or commit: all, or those at exactly these paths."""
        if paths is None:
            return output.parse_entries(self.git.run("ls-tree", "-r", "-z", tree))
        return self.objects.entries(tree, paths)

    def prefetch(self, oids: Iterable[str]) -> None:
        """In a partial clone, get in one request the blobs that git is about to read."""
        if self.fetch_missing and (missing := (wanted := set(oids)) - self.objects.sizes(wanted).keys()):
            self.fetch_missing(sorted(missing))

    def blobs(self, oids: Iterable[str], limit: int = MAX_FILE_BYTES) -> dict[str, bytes]:
        """A blob that is past the limit, or that cannot be had, is left out."""
        self.prefetch(wanted := dict.fromkeys(oids))
        readable = [oid for oid, size in self.objects.sizes(wanted).items() if size <= limit]
        return dict(zip(readable, self.objects.read_all(readable), strict=True))

    def contents(self, entries: Iterable[Entry | None], limit: int = MAX_FILE_BYTES) -> dict[Entry | None, bytes]:
        """Of those entries that are readable files. No entry reads as empty."""
        files = [entry for entry in entries if entry and entry.is_file]
        blobs = self.blobs((entry.oid for entry in files), limit)
        return {None: b"", **{entry: blobs[entry.oid] for entry in files if entry.oid in blobs}}

    def files(self, tree: str, paths: Iterable[str]) -> dict[str, bytes]:
        """The content of those paths that are readable files in a tree or commit."""
        contents = self.contents((entries := self.entries(tree, paths)).values())
        return {path: contents[entry] for path, entry in entries.items() if entry in contents}

    def write(self, contents: Sequence[bytes], kind: str = "blob") -> list[str]:
        paths = [self.scratch_path() for _ in contents]
        for path, content in zip(paths, contents, strict=True):
            path.write_bytes(content)
        names = "".join(f"{path.name}\n" for path in paths).encode()
        flags = ("-w", "-t", kind, "--no-filters", "--stdin-paths")
        return self.git.text("hash-object", *flags, stdin=names).split() if paths else []

    def edit_tree(self, tree: str, edits: Edits) -> str:
        """A tree like this one but for the edits. A file put where a directory is replaces it, and the reverse."""
        if not edits:
            return tree
        files = {path: edit for path, edit in edits.items() if isinstance(edit, File)}
        oids = dict(zip(files, self.write([file.content for file in files.values()]), strict=True))
        entries = {path: Entry(e.mode, oids[path]) if isinstance(e, File) else e for path, e in edits.items()}
        return self.write(edited_trees(self.objects, tree, entries, self.object_format), "tree")[-1]

    def commit_tree(
        self,
        tree: str,
        parents: Sequence[str],
        message: str,
        author: Signature | None = None,
        committer: Signature = BOT,
    ) -> str:
        """Commit at the time of the latest parent, so that the same inputs give the same commit."""
        times = (_COMMIT_TIME.search(self.objects.read(f"{parent}^{{commit}}")) for parent in parents)
        time = max((int(found[1]) for found in times if found), default=0)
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
