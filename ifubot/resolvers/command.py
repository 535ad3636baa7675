"""Ask a program that the policy names. It sees one file's three versions, and its answer is only ever a suggestion."""

import os
import re
import signal
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from ifubot.conflicts.case import Case
from ifubot.limits import MAX_COMMAND_SECONDS, MAX_FILE_BYTES
from ifubot.model import Proposal
from ifubot.text.layout import with_endings
from ifubot.text.markers import MARKER

_PASSED_ON = ("PATH", "HOME", "LANG", "LC_ALL", "TMPDIR")  # so no token


class CommandFailedError(Exception):
    pass


def propose(case: Case) -> Iterator[Proposal]:
    if isinstance(case.rule.resolve, str) or not (template := case.rule.resolve.command) or not case.conflict.parts:
        return
    with tempfile.TemporaryDirectory(prefix="ifubot-") as folder, tempfile.TemporaryFile() as answer:
        values = {"path": f"./{case.path}"}  # never taken for an option
        for name in ("base", "fork", "upstream"):
            values[name] = name + Path(case.path).suffix
            Path(folder, values[name]).write_bytes(getattr(case, name))
        argv = [re.sub(r"\{(base|fork|upstream|path)\}", lambda found: values[found[1]], word) for word in template]
        _run(argv, folder, answer.fileno())
        answer.seek(0)
        text = answer.read(MAX_FILE_BYTES + 1)
    if not 0 < len(text) <= MAX_FILE_BYTES:
        raise CommandFailedError(f"`{template[0]}` printed {'too much' if text else 'nothing'}.")
    if MARKER.search(text) or b"\0" in text:
        raise CommandFailedError(f"`{template[0]}` printed conflict markers or binary data.")
    text = with_endings(text, case.base, case.fork, case.upstream)
    yield Proposal("command", f"Proposed by `{Path(template[0]).name}`.", text)


def _run(argv: list[str], folder: str, output: int) -> None:
    env = {name: os.environ[name] for name in _PASSED_ON if name in os.environ}
    quiet = subprocess.DEVNULL
    try:
        process = subprocess.Popen(
            argv, cwd=folder, env=env, stdin=quiet, stdout=output, stderr=quiet, start_new_session=True
        )
    except OSError as error:
        raise CommandFailedError(f"`{argv[0]}` could not be run: {error.strerror}.") from None
    try:
        if status := process.wait(MAX_COMMAND_SECONDS):
            raise CommandFailedError(f"`{argv[0]}` gave no answer (exit status {status}).")
    except subprocess.TimeoutExpired:
        raise CommandFailedError(f"`{argv[0]}` was stopped after {MAX_COMMAND_SECONDS} seconds.") from None
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()
