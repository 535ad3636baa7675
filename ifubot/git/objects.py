"""Read objects through one long-lived `cat-file`, which is far cheaper than a process for each question."""

import os
import re
import threading
from collections.abc import Iterable, Mapping
from functools import lru_cache

from ifubot.errors import ExternalError
from ifubot.git.process import Git
from ifubot.model import Entry

DIRECTORY = "40000"


class Objects:
    def __init__(self, git: Git, hash_size: int) -> None:
        self._running = git.start("cat-file", "--batch-command", stdin=True)
        self._lock = threading.Lock()
        self._record = re.compile(rb"(\d+) ([^\0]+)\0(.{%d})" % hash_size, re.DOTALL)
        self.listing = lru_cache(maxsize=4096)(self._listing)

    def close(self) -> None:
        assert self._running.proc
        self._running.proc.communicate()

    def _ask(self, command: str, name: str) -> tuple[int | None, bytes]:
        process = self._running.proc
        assert process and process.stdin and process.stdout
        with self._lock:
            process.stdin.write(f"{command} {name}\n".encode())
            process.stdin.flush()
            if not (header := process.stdout.readline().split()):
                raise ExternalError(f"git could not read the object {name}. Check the repository with `git fsck`.")
            size = int(header[-1]) if header[-1].isdigit() else None
            content = process.stdout.read(size + 1)[:-1] if size is not None and command == "contents" else b""
        return size, content

    def size(self, oid: str) -> int | None:
        """None for an object that is not there."""
        return self._ask("info", oid)[0]

    def read(self, name: str) -> bytes:
        size, content = self._ask("contents", name)
        if size != len(content):
            raise ExternalError(f"The repository lacks the object {name}. Check it with `git fsck`.")
        return content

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
