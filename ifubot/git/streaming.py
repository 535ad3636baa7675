"""Read thousands of files through `cat-file` processes that unpack the next while the caller looks at one."""

import fcntl
import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from typing import IO, TypeVar

from ifubot.errors import ExternalError
from ifubot.git.repository import Repository
from ifubot.limits import MAX_FILE_BYTES
from ifubot.model import Entry

Key = TypeVar("Key")
_MOST_READERS = 3
_FILES_A_READER = 5_000
_TURN = 32  # files in a row for one reader, so that a file's versions share its cache
_READ_AHEAD = 1 << 20  # bytes; the most that Linux gives a pipe by default


def read_each(repo: Repository, entries: Iterable[tuple[Key, Entry | None]]) -> Iterator[tuple[Key, bytes | None]]:
    """Each regular file with its content, in order; None where that is past the size limit or cannot be had."""
    if not (files := [(key, entry.oid) for key, entry in entries if entry and entry.is_file]):
        return
    repo.prefetch(oid for _, oid in files)
    count = min(1 + len(files) // _FILES_A_READER, os.cpu_count() or 1, _MOST_READERS)
    shares: list[list[str]] = [[] for _ in range(count)]
    for number, (_, oid) in enumerate(files):
        shares[number // _TURN % count].append(oid)
    with ExitStack() as stack:
        pipes = [stack.enter_context(_reader(repo, share)) for share in shares]
        for number, (key, oid) in enumerate(files):
            yield key, _answer(pipes[number // _TURN % count], oid)


@contextmanager
def _reader(repo: Repository, oids: Sequence[str]) -> Iterator[IO[bytes]]:
    running = repo.git.start("cat-file", "--batch", "--buffer", stdin=True)
    process = running.proc
    assert process and process.stdin and process.stdout
    if sys.platform == "linux":
        with suppress(OSError):  # the user's allowance for pipes is spent
            fcntl.fcntl(process.stdout, fcntl.F_SETPIPE_SZ, _READ_AHEAD)
    with ThreadPoolExecutor(1) as asker:  # git answers before it has read every question
        asker.submit(_ask, process.stdin, "".join(f"{oid}\n" for oid in oids).encode())
        try:
            yield process.stdout
        finally:
            process.kill()
            process.wait()


def _ask(pipe: IO[bytes], questions: bytes) -> None:
    with pipe:
        pipe.write(questions)


def _answer(pipe: IO[bytes], oid: str) -> bytes | None:
    if not (header := pipe.readline().split()):
        raise ExternalError(f"git could not read the object {oid}. Check the repository with `git fsck`.")
    if not header[-1].isdigit():
        return None
    size = int(header[-1])
    for start in range(0, size or 1, MAX_FILE_BYTES):
        content = pipe.read(min(size - start, MAX_FILE_BYTES))
    pipe.read(1)
    return content if size <= MAX_FILE_BYTES else None
