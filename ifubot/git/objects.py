"""Read objects through one long-lived `cat-file`, which is far cheaper than a process for each question."""

import os
import re
import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache

from ifubot.errors import ExternalError
from ifubot.git.process import Git
from ifubot.model import Entry

DIRECTORY = "40000"
_AT_ONCE = 48  # questions that fit the smallest pipe, so that asking never waits for git to be read


class Objects:
    def __init__(self, git: Git, hash_size: int) -> None:
        self._running = git.start("cat-file", "--batch-command", stdin=True)
        self._lock = threading.Lock()
        self._record = re.compile(rb"(\d+) ([^\0]+)\0(.{%d})" % hash_size, re.DOTALL)
        self.listing = lru_cache(maxsize=4096)(self._listing)

    def close(self) -> None:
        assert self._running.proc
        self._running.proc.communicate()

    def _ask(self, command: str, names: Sequence[str]) -> Iterator[tuple[int | None, bytes]]:
        for start in range(0, len(names), _AT_ONCE):
            with self._lock:
                answers = self._exchange(command, names[start : start + _AT_ONCE])
            yield from answers

    def _exchange(self, command: str, names: Sequence[str]) -> list[tuple[int | None, bytes]]:
        process = self._running.proc
        assert process and process.stdin and process.stdout
        process.stdin.write("".join(f"{command} {name}\n" for name in names).encode())
        process.stdin.flush()
        answers = []
        for name in names:
            if not (header := process.stdout.readline().split()):
                raise ExternalError(f"git could not read the object {name}. Check the repository with `git fsck`.")
            size = int(header[-1]) if header[-1].isdigit() else None
            content = process.stdout.read(size + 1)[:-1] if size is not None and command == "contents" else b""
            answers.append((size, content))
        return answers

    def sizes(self, oids: Iterable[str]) -> dict[str, int]:
        """Of those objects that are there."""
        wanted = list(dict.fromkeys(oids))
        return {oid: size for oid, (size, _) in zip(wanted, self._ask("info", wanted), strict=True) if size is not None}

    def read_all(self, names: Sequence[str]) -> Iterator[bytes]:
        for name, (size, content) in zip(names, self._ask("contents", names), strict=True):
            if size != len(content):
                raise ExternalError(f"The repository lacks the object {name}. Check it with `git fsck`.")
            yield content

    def read(self, name: str) -> bytes:
        return next(self.read_all([name]))

    def _listing(self, tree: str) -> Mapping[bytes, tuple[bytes, bytes]]:
        """By name, the raw mode and id of what a tree, or a commit's tree, holds."""
        return {name: (mode, oid) for mode, name, oid in self._record.findall(self.read(f"{tree}^{{tree}}"))}

    def entries(self, tree: str, paths: Iterable[str]) -> dict[str, Entry]:
        found = {}
        for path in paths:
            mode, oid = DIRECTORY, tree
            for name in os.fsencode(path).split(b"/"):
                held = self.listing(oid).get(name) if mode.lstrip("0") == DIRECTORY else None
                mode, oid = (held[0].decode(), held[1].hex()) if held else ("", "")
            if oid and mode.lstrip("0") != DIRECTORY:
                found[path] = Entry(mode, oid)
        return found
