"""Run one git command, bytes in and bytes out."""

from __future__ import annotations

import os
import re
import subprocess
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from ifubot.errors import ExternalError, InputError

os.environ.setdefault("GIT_PYTHON_REFRESH", "quiet")  # else a missing git breaks the import

import git

OLDEST_GIT = (2, 39)
# What reaching a remote may need. Any other inherited GIT_* variable could redirect or change a result.
_INHERITED = re.compile(
    r"GIT_(SSH|SSL|HTTP|PROXY|ASKPASS|ALLOW_PROTOCOL|EXEC_PATH|CEILING|PYTHON|TERMINAL_PROMPT|NO_LAZY_FETCH"
    r"|CONFIG_(GLOBAL|SYSTEM|NOSYSTEM|COUNT|KEY|VALUE))"
)


class Completed(NamedTuple):
    status: int
    out: bytes
    err: str


class Git(Struct, frozen=True):
    """Git in one directory and environment. Hooks never run."""

    directory: Path
    env: Mapping[str, str] = {}
    secrets: tuple[str, ...] = ()  # masked in whatever git prints as an error

    def __repr__(self) -> str:
        return f"Git({self.directory})"  # the environment may hold a token

    def with_env(self, **env: str) -> Git:
        return replace(self, env={**self.env, **env})

    def start(self, *args: str, stdin: bool) -> git.Git.AutoInterrupt:
        try:
            return git.Git(self.directory).execute(
                ["git", "-c", f"core.hooksPath={os.devnull}", *args],
                istream=subprocess.PIPE if stdin else None,
                env={"GIT_NO_REPLACE_OBJECTS": "1", "GIT_LITERAL_PATHSPECS": "1", **self.env},
                as_process=True,
                allow_unsafe_options=True,  # we pass --template and --pathspec-from-file, never a user's option
            )
        except git.GitCommandNotFound:
            raise InputError("git was not found. Install git 2.39 or newer and put it on PATH.") from None

    def attempt(self, *args: str, stdin: bytes | None = None) -> Completed:
        """Run a command whose failure is an answer."""
        running = self.start(*args, stdin=stdin is not None)
        assert running.proc
        out, raw_err = running.proc.communicate(stdin)
        err = raw_err.decode(errors="replace").strip()
        for secret in self.secrets:
            err = err.replace(secret, "***")
        return Completed(running.proc.returncode, out, err)

    def run(self, *args: str, stdin: bytes | None = None) -> bytes:
        done = self.attempt(*args, stdin=stdin)
        if done.status:
            raise ExternalError(f"git {args[0]} failed: {done.err or f'exit status {done.status}'}")
        return done.out

    def text(self, *args: str, stdin: bytes | None = None) -> str:
        return os.fsdecode(self.run(*args, stdin=stdin)).removesuffix("\n")


def prepare_git() -> None:
    """Drop the caller's GIT_* variables, which GitPython would pass on, and refuse a git that is too old."""
    for name in [name for name in os.environ if name.startswith("GIT_") and not _INHERITED.match(name)]:
        del os.environ[name]
    version = Git(Path(os.sep)).text("version")
    if tuple(map(int, re.findall(r"\d+", version)[:2])) < OLDEST_GIT:
        raise InputError(f"{version} is too old to merge in memory. Install git 2.39 or newer.")
