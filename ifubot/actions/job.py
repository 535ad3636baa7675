"""What a job is given, and what comes of it."""

import json
import os
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, NamedTuple

from msgspec import Struct

from ifubot.errors import InputError
from ifubot.git.credentials import github_token
from ifubot.git.locations import github_name, remote_url, server_url
from ifubot.github.client import GitHub
from ifubot.github.values import PullRequest
from ifubot.model import MergeResult

# Gravest first: a job with several outcomes reports the earliest.
Status = Literal["failed", "refused", "needs-person", "ready", "landed", "paused", "up-to-date", "skipped"]


class Annotation(NamedTuple):
    level: Literal["error", "warning", "notice"]
    message: str
    title: str = "ifubot"
    path: str = ""
    line: int = 0


class Outcome(Struct, frozen=True):
    status: Status
    message: str
    pull: PullRequest | None = None
    result: MergeResult | None = None
    annotations: tuple[Annotation, ...] = ()
    exit_status: int = 0


def given(name: str) -> str | None:
    """One of the action's inputs. A runner passes an empty string for one that was left out."""
    return os.environ.get(f"INPUT_{name.upper().replace('-', '_')}", "").strip() or None


def variable(name: str) -> str:
    if value := os.environ.get(name):
        return value
    raise InputError(f"{name} is not set. `ifubot action` runs only as a step of the GitHub Action.")


class Job(Struct, frozen=True, dict=True):
    progress: Callable[[str], None]

    @cached_property
    def url(self) -> str:
        return remote_url(given("repo") or variable("GITHUB_REPOSITORY"))

    def require_github(self) -> str:
        """The fork's OWNER/NAME. Refuses a job that has no token or no such name."""
        if not github_token():
            raise InputError(
                "The `token` input is empty. Set the variable IFUBOT_CLIENT_ID and the secret IFUBOT_PRIVATE_KEY "
                "for a GitHub App, or the secret IFUBOT_TOKEN for a PAT."
            )
        if not (name := github_name(self.url)):
            raise InputError(f"The `repo` input names no repository on {server_url()}. Give it as OWNER/NAME.")
        return name

    @cached_property
    def github(self) -> GitHub:
        return GitHub(self.require_github(), self.progress)

    @cached_property
    def event(self) -> Any:
        return json.loads(Path(variable("GITHUB_EVENT_PATH")).read_bytes())

    @property
    def run_url(self) -> str:
        return f"{server_url()}/{variable('GITHUB_REPOSITORY')}/actions/runs/{variable('GITHUB_RUN_ID')}"

    def pull(self) -> PullRequest:
        """As it is now: the event may have waited in a queue."""
        subject = self.event.get("pull_request") or self.event.get("issue") or {}
        number = (given("pull-request") or str(subject.get("number", ""))).removeprefix("#")
        if not (number.isdecimal() and len(number) < 10):
            raise InputError("No pull request is named. Give its number as the `pull-request` input.")
        return self.github.pull(int(number))
