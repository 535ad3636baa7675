"""Read thousands of files through a `cat-file` of their own, which unpacks the next while the caller looks at one."""

from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import IO, TypeVar

from ifubot.errors import ExternalError
from ifubot.git.repository import Repository
from ifubot.limits import MAX_FILE_BYTES
from ifubot.model import Entry

Key = TypeVar("Key")


def read_each(repo: Repository, entries: Iterable[tuple[Key, Entry | None]]) -> Iterator[tuple[Key, bytes | None]]:
    """Each regular file with its content, in order; None where that is past the size limit or cannot be had."""
    if not (files := [(key, entry.oid) for key, entry in entries if entry and entry.is_file]):
        return
    repo.prefetch(oid for _, oid in files)
    running = repo.git.start("cat-file", "--batch", "--buffer", stdin=True)
    process = running.proc
    assert process and process.stdin and process.stdout
    with ThreadPoolExecutor(1) as asker:  # git answers before it has read every question
        asker.submit(_ask, process.stdin, "".join(f"{oid}\n" for _, oid in files).encode())
        try:
            for key, oid in files:
                yield key, _answer(process.stdout, oid)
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
