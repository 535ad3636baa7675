"""The bare, blobless clones that ifubot keeps of repositories that it is given by address."""

import fcntl
import hashlib
import os
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ifubot.errors import ExternalError
from ifubot.git.locations import identity, public_url
from ifubot.git.process import Git, prepare_git

MARK = "ifubot.cache"  # the config key that tells such a clone from a user's


def cache_root() -> Path:
    default = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "ifubot"
    return Path(os.environ.get("IFUBOT_CACHE") or default).absolute()


def short_name(url: str) -> str:
    """Readable, safe in a path or a ref, and different for each repository."""
    name = identity(url)
    return "-".join([*re.findall(r"[A-Za-z0-9]+", name)[-2:], hashlib.sha256(os.fsencode(name)).hexdigest()[:12]])


@contextmanager
def cached_clone(url: str) -> Iterator[Path]:
    """Runs share a clone, since git adds packs and moves refs atomically. One that is alone tidies it first."""
    prepare_git()
    directory = cache_root() / f"{short_name(url)}.git"
    try:
        directory.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        lock = directory.with_suffix(".lock").open("a")
    except OSError as error:
        raise ExternalError(f"The cache cannot be written ({error}). Set IFUBOT_CACHE to another directory.") from None
    with lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            if directory.exists():
                _tidy(directory, url)
        except BlockingIOError:
            pass
        fcntl.flock(lock, fcntl.LOCK_SH)
        if not directory.exists():
            _create(directory, url)
        yield directory


def _create(directory: Path, url: str) -> None:
    """Build it aside and rename it, so that no run sees half a repository."""
    with tempfile.TemporaryDirectory(dir=directory.parent, prefix=".new-") as aside:
        new = Path(aside, "clone")
        Git(Path(aside)).run("init", "--quiet", "--bare", "--template=", new.name)
        for key, value in (
            (MARK, "true"),
            ("remote.origin.url", public_url(url)),
            ("remote.origin.promisor", "true"),
            ("remote.origin.partialCloneFilter", "blob:none"),
        ):
            Git(new).run("config", key, value)
        try:
            new.rename(directory)
        except OSError:
            if not directory.exists():  # else another run was first
                raise


def _tidy(directory: Path, url: str) -> None:
    """Remove what a killed run left, and join the packs when there are many."""
    for pattern in ("*.lock", "refs/**/*.lock", "objects/pack/tmp_*", "objects/pack/*.keep"):
        for leftover in directory.glob(pattern):
            leftover.unlink(missing_ok=True)
    Git(directory).run("config", "remote.origin.url", public_url(url))  # the user may have gone from https to ssh
    Git(directory).attempt("-c", "gc.autoDetach=false", "gc", "--auto", "--quiet")
