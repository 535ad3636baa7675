"""Build the demo's two repositories from the shipped fixtures."""

import itertools
import os
from datetime import UTC, datetime, time
from pathlib import Path
from typing import Any

import yaml

from ifubot.errors import InputError
from ifubot.git import Git
from ifubot.git.process import prepare_git
from ifubot.resources import BUNDLED

DATE = "2026-02-11"
_CONTENT = BUNDLED / "fixtures/demo"


def build(wanted: Path | None) -> Path:
    """Make a directory that holds `upstream.git` and a checkout, `fork`."""
    prepare_git()
    directory = _new_directory(wanted)
    (directory / ".gitignore").write_text("*\n")  # it may lie in somebody's checkout
    history = yaml.safe_load((_CONTENT / "history.yaml").read_bytes())
    for side, name, branch, flags in (
        ("upstream", "upstream.git", "main", ["--bare"]),
        ("fork", "fork", "develop", []),
    ):
        Git(directory).run("init", "--quiet", "--template=", "--object-format=sha1", "-b", branch, *flags, name)
        commits = (_commit(branch, step) for step in history if step["side"] in (side, "both"))
        Git(directory / name).run("fast-import", "--quiet", stdin=b"".join(commits))
    Git(directory / "fork").run("reset", "--quiet", "--hard")
    return directory


def _new_directory(wanted: Path | None) -> Path:
    names = (Path(f"ifubot-demo-{number}".removesuffix("-1")) for number in itertools.count(1))
    directory = wanted or next(name for name in names if not os.path.lexists(name))
    try:
        directory.mkdir(parents=True, exist_ok=True)
        if any(directory.iterdir()):
            raise InputError(f"{directory} is not empty. Give --dir a new or empty directory.")
    except OSError as error:
        raise InputError(f"{directory} cannot be made ({error.strerror}). Give --dir another directory.") from None
    return directory


def _commit(branch: str, step: dict[str, Any]) -> bytes:
    """One commit for `git fast-import`."""
    noon = int(datetime.combine(step["date"], time(12), UTC).timestamp())
    who = f"{step['author']} <{step['author'].lower().replace(' ', '.')}@example.com> {noon} +0000"
    records = [(f"commit refs/heads/{branch}\ncommitter {who}", step["message"].encode())]
    folder = _CONTENT / step["folder"]
    for path in sorted(folder.rglob("*")):
        if path.is_file() and "__pycache__" not in path.parts[len(folder.parts) :]:  # pip compiles what it installs
            records.append((f"M 100644 inline {path.relative_to(folder).as_posix()}", path.read_bytes()))
    return b"".join(b"%s\ndata %d\n%s\n" % (header.encode(), len(data), data) for header, data in records)
