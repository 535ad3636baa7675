"""A seeded fork and upstream of any size, in PyTorch's proportions.

Measured on PyTorch's first 30,000 commits: a file has a median of 2.5 kB and a mean of 7.8 kB; a commit changes
4.2 files, of 32 kB on average, and 5.2 trees; commits and trees are 22% of the packed history.
"""

import os
import shutil
import subprocess
import sys
from collections import defaultdict
from dataclasses import astuple, dataclass, field
from itertools import accumulate
from pathlib import Path
from typing import IO

from bench import content
from bench.measure import git

HIPIFY = "torch/utils/hipify/cuda_to_hip_mappings.py"
_END = 1_767_268_800  # about when the last commit is made
_PER_DIRECTORY = 32


@dataclass(frozen=True)
class Shape:
    files: int = 20_000
    commits: int = 100_000  # that both sides share
    range: int = 1_000
    fork_commits: int = 200
    conflicts: int = 30
    patches: int = 3
    file_length: int = 1  # times the usual


@dataclass(eq=False)
class _Commit:
    branch: str
    paths: list[str]
    marks: dict[str, int] = field(default_factory=dict)


def generated(shape: Shape, directory: Path) -> Path:
    """A bare repository with `develop` and `main`. It is kept in the directory for later runs."""
    path = directory.absolute() / f"{'-'.join(map(str, astuple(shape)))}.git"
    if not path.exists():
        print(f"Generating {shape}", file=sys.stderr)
        new = path.with_suffix(".new")
        shutil.rmtree(new, ignore_errors=True)
        new.mkdir(parents=True)
        git(new, "init", "-q", "--bare", "-b", "develop")
        with subprocess.Popen(["git", "fast-import", "--quiet", "--done"], cwd=new, stdin=subprocess.PIPE) as importer:
            assert importer.stdin
            _History(shape, importer.stdin).write()
        git(new, "repack", "-adbq", "--window=0")  # a bitmap, as a real server has; the deltas are kept
        new.rename(path)
    return path


def fill(repository: Path, source: Path, *branches: str) -> None:
    """Give an empty bare repository these branches, at no cost."""
    for file in (source / "objects/pack").iterdir():
        link = shutil.copy if source.stat().st_dev != repository.stat().st_dev else os.link
        link(file, repository / "objects/pack" / file.name)
    for branch in branches:
        git(repository, "update-ref", f"refs/heads/{branch}", git(source, "rev-parse", branch))


class _History:
    """Plans the commits, then writes each file's versions in a row, which is what fast-import makes deltas of."""

    def __init__(self, shape: Shape, out: IO[bytes]) -> None:
        self.shape, self.out, self.mark = shape, out, 0
        self.writer = content.Writer(seed=1)
        self.random = self.writer.random
        self.sizes = {self._path(n): min(self.random.lognormvariate(7.82, 1.5), 600_000) for n in range(shape.files)}
        paths = list(self.sizes)
        self.directories = [paths[n : n + _PER_DIRECTORY] for n in range(0, len(paths), _PER_DIRECTORY)]
        self.odds = [list(accumulate(self.sizes[path] ** 0.72 for path in group)) for group in self.directories]
        self.conflicted = sorted(self._busy_files(shape.conflicts - 2))  # with the hipify table and the requirements

    def _path(self, number: int) -> str:
        top, sub = divmod(number // _PER_DIRECTORY, 25)
        suffix = self.random.choice(("py", "py", "cpp", "h", "cu"))
        return f"part{top}/unit{sub}/{'_'.join(self.writer.words(2))}_{number}.{suffix}"

    def _touched(self) -> list[str]:
        groups = self.random.choices(range(len(self.directories)), k=2)
        picks = (self.random.choices(self.directories[n], cum_weights=self.odds[n], k=2) for n in groups)
        return sorted({path for pair in picks for path in pair})

    def _busy_files(self, count: int) -> set[str]:
        found: set[str] = set()
        while len(found) < count:
            found.add(self.random.choice(self._touched()))
        return found

    def write(self) -> None:
        shape, root = self.shape, _Commit("base", list(self.sizes))
        shared = [root, *(_Commit("base", self._touched()) for _ in range(shape.commits - 1))]
        upstream = [_Commit("main", self._touched()) for _ in range(shape.range)]
        fork = [_Commit("develop", self._touched()) for _ in range(shape.fork_commits)]
        for side in (upstream, fork):
            for path in self.conflicted:
                commit = self.random.choice(side)
                commit.paths = sorted({*commit.paths, path})
        commits, by_path = shared + upstream + fork, defaultdict(list)
        for commit in commits:
            for path in commit.paths:
                by_path[path].append(commit)
        for path, changes in by_path.items():
            self._versions(path, changes)
        self._special_files(root, fork[0], upstream[-1])
        for number, commit in enumerate(commits):
            self._commit(commit, number, _END - 600 * (len(commits) - number), commit in (upstream[0], fork[0]))
        self.out.write(b"done\n")

    def _versions(self, path: str, changes: list[_Commit]) -> None:
        """The fork edits a file's first function. Upstream edits it only where a conflict is wanted."""
        count = max(3, round(self.sizes[path] / content.BLOCK_BYTES)) * self.shape.file_length
        functions = [self.writer.function(path) for _ in range(count)]
        base = functions.copy()
        for commit in changes:
            if commit.branch == "develop":
                functions = [self.writer.function(path), *base[1:]]
            else:
                for _ in range(self.random.randint(1, 4)):
                    functions[self.random.randrange(2, count)] = self.writer.function(path)
                if commit.branch == "main" and path in self.conflicted:
                    functions[0] = self.writer.function(path)
            base = functions.copy() if commit.branch == "base" else base
            commit.marks[path] = self._blob(b"".join(functions))

    def _special_files(self, root: _Commit, fork: _Commit, upstream: _Commit) -> None:
        entries, pins = 3000 * self.shape.file_length, 100 * self.shape.file_length
        for commit, table, numpy in (
            (root, content.hipify_table(entries), ">=1.20"),
            (fork, content.hipify_table(entries, own="Fork"), "==2.1.2"),
            (upstream, content.hipify_table(entries, changed=10, own="Upstream"), ">=1.26"),
        ):
            commit.marks[HIPIFY] = self._blob(table)
            commit.marks["requirements.txt"] = self._blob(content.requirements(pins, numpy))
        policy = ["extends: default", "upstream: {branch: main}", "rocm: {floor: 6.4}", "patches:"]
        for number in range(self.shape.patches):
            path, name = f"patched/kernel_{number}.cu", f"patches/{number}.diff"
            old = b"".join(self.writer.function(path) for _ in range(12 * self.shape.file_length))
            root.marks[path] = self._blob(old)
            fork.marks[f".ifubot/{name}"] = self._blob(content.patch(path, old, old + self.writer.function(path)))
            policy.append(f"  - {{file: {name}, reason: The fork needs it.}}")
        fork.marks[".ifubot/policy.yaml"] = self._blob("\n".join([*policy, ""]).encode())

    def _blob(self, data: bytes) -> int:
        self.mark += 1
        self.out.write(b"blob\nmark :%d\ndata %d\n%s\n" % (self.mark, len(data), data))
        return self.mark

    def _commit(self, commit: _Commit, number: int, time: int, starts_branch: bool) -> None:
        who = f"Developer {number % 97} <developer{number % 97}@example.com> {time} +0000"
        message = self.writer.message(number + 1)
        self.out.write(f"commit refs/heads/{commit.branch}\ncommitter {who}\ndata {len(message)}\n".encode() + message)
        lines = ["from refs/heads/base\n"] * starts_branch
        self.out.write("".join(lines + [f"M 100644 :{mark} {path}\n" for path, mark in commit.marks.items()]).encode())
