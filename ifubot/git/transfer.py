"""Get objects from a remote by their ids."""

import threading
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path

from ifubot.errors import ExternalError, InputError
from ifubot.git.credentials import REMOTE, connected
from ifubot.git.locations import public_url
from ifubot.git.process import Completed, Git


def fetch_objects(git: Git, url: str, oids: Iterable[str], object_filter: str | None, *settings: str) -> Completed:
    flags = ["--quiet", "--no-tags", "--no-prune", "--no-write-fetch-head", "--recurse-submodules=no", "--stdin"]
    flags += [f"--filter={object_filter}"] if object_filter else []
    return connected(git, url, object_filter).attempt(
        *settings, "fetch", *flags, REMOTE, stdin="\n".join(oids).encode()
    )


def succeeded(done: Completed, action: str, url: str) -> str:
    if done.status and "does not appear to be a git repository" in done.err and Path(url).is_dir():
        raise InputError(f"{url} is not a git repository. Give the top directory of a clone.")
    if done.status:
        remedy = "Check the address, the network, and GITHUB_TOKEN or your git credentials."
        raise ExternalError(f"Could not {action} {public_url(url)}. {remedy} Git said: {done.err}")
    return done.out.decode(errors="surrogateescape")


class BlobFetcher:
    """Completes a partial clone from its promisors (name: URL). Checks run in threads and want the same blobs."""

    def __init__(self, git: Git, promisors: Mapping[str, str]) -> None:
        self._git, self._promisors = git, promisors
        self._fetched: set[str] = set()
        self._lock = threading.Lock()

    def __call__(self, oids: Collection[str]) -> None:
        with self._lock:
            for url, batch in self._batches(set(oids) - self._fetched):
                if batch:
                    noop = ("-c", "fetch.negotiationAlgorithm=noop")
                    done = fetch_objects(self._git, url, sorted(batch), "blob:none", *noop)
                    succeeded(done, "fetch file contents from", url)
                    self._fetched |= batch

    def _batches(self, wanted: set[str]) -> Iterable[tuple[str, set[str]]]:
        """One unknown id fails a whole request, so a later promisor is asked for just what its own branches add."""
        (first, first_url), *others = self._promisors.items()
        for name, url in others:
            added = (f"--remotes={name}", "--not", f"--remotes={first}")
            listed = self._git.text("rev-list", "--objects", "--missing=print", *added).split("\n")
            batch = wanted & {line[1:] for line in listed if line.startswith("?")}
            wanted = wanted - batch
            yield url, batch
        yield first_url, wanted
