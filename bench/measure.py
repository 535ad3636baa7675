"""Time and memory of whole processes."""

import os
import resource
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

IFUBOT = str(Path(sys.executable).with_name("ifubot"))
_WHO = {f"GIT_{role}_{key}": "bench" for role in ("AUTHOR", "COMMITTER") for key in ("NAME", "EMAIL")}
_ENV = {
    **{name: value for name, value in os.environ.items() if not name.startswith(("GIT_", "GITHUB_", "GH_"))},
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_NOSYSTEM": "1",
    "no_proxy": "127.0.0.1",
    **_WHO,
}


class Cost(NamedTuple):
    seconds: float
    cpu: float  # user and system seconds of the process and all that it started
    megabytes: float  # the peak of their resident memory, added up


def git(directory: Path, *arguments: str | Path) -> str:
    return subprocess.check_output(["git", *arguments], cwd=directory, env=_ENV, text=True).strip()


@contextmanager
def scratch() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="ifubot-bench-") as directory:
        yield Path(directory)


def measure(command: Sequence[str | Path], directory: Path, env: Mapping[str, str] | None = None) -> Cost:
    """Exit status 1 says that a person is needed, which is an answer. Any higher status stops the benchmark."""
    peak, finished = 0, threading.Event()

    def watch() -> None:
        nonlocal peak
        while not finished.wait(0.02):
            peak = max(peak, _resident(process.pid))

    with tempfile.TemporaryFile() as errors:
        start = time.perf_counter()
        process = subprocess.Popen(
            command,
            cwd=directory,
            env={**_ENV, **(env or {})},
            stdout=subprocess.DEVNULL,
            stderr=errors,
            process_group=0,
        )
        threading.Thread(target=watch).start()
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        finished.set()
        process.returncode = os.waitstatus_to_exitcode(status)
        errors.seek(0)
        said = errors.read().decode(errors="replace")
        if process.returncode not in (0, 1) or "Traceback" in said:
            sys.exit(f"{' '.join(map(str, command))} failed:\n{said}")
    return Cost(seconds, usage.ru_utime + usage.ru_stime, peak / 1e6)


def _resident(group: int) -> int:
    """Bytes held by a process group, from Linux's /proc. Pages that its members share count once for each."""
    pages = 0
    for pid in filter(str.isdigit, os.listdir("/proc")):
        with suppress(OSError):  # it has just ended
            if os.getpgid(int(pid)) == group:
                pages += int(Path(f"/proc/{pid}/statm").read_text().split()[1])
    return pages * resource.getpagesize()


def typical(runs: int, *contenders: Callable[[], Cost]) -> list[Cost]:
    """Median times and the highest memory. They take turns, so that a busy moment hits all alike."""
    rounds = [[contender() for contender in contenders] for _ in range(runs)]
    return [
        Cost(*(pick(values) for pick, values in zip(_PICKS, zip(*costs, strict=True), strict=True)))
        for costs in zip(*rounds, strict=True)
    ]


_PICKS: tuple[Callable[[Sequence[float]], float], ...] = (statistics.median, statistics.median, max)


def print_table(columns: Sequence[str], rows: Sequence[Sequence[str | float]]) -> None:
    """As Markdown."""
    for row in (columns, ["---"] * len(columns), *rows):
        print(
            "|",
            " | ".join(cell if isinstance(cell, str) else f"{cell:.{0 if cell >= 20 else 2}f}" for cell in row),
            "|",
        )
    print(flush=True)
