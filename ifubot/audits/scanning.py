"""Read many files of a tree without holding them all at once."""

from collections.abc import Iterator, Mapping

from ifubot.git import Repository
from ifubot.model import Entry

_BATCH = 1_500


def read_each(repo: Repository, entries: Mapping[str, Entry | None]) -> Iterator[tuple[str, bytes | None]]:
    """Each regular file with its content; None where that is past the size limit or cannot be had."""
    files = [(path, entry.oid) for path, entry in entries.items() if entry and entry.is_file]
    repo.prefetch(oid for _, oid in files)
    for start in range(0, len(files), _BATCH):
        batch = files[start : start + _BATCH]
        blobs = repo.blobs(oid for _, oid in batch)
        yield from ((path, blobs.get(oid)) for path, oid in batch)
