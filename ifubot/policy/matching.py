"""A loaded policy, and which of its entries apply to a path or hunk. RE2 keeps every match linear in time."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

import re2
from pathspec import GitIgnoreSpec

from ifubot.model import Hunk, Kind
from ifubot.policy.schema import Document, Keep, Rule

_OWN_FILES = Keep(paths=("/.ifubot",), reason="The fork's policy and patches are never taken from upstream.")
_WORKFLOWS = Keep(
    paths=("/.github/workflows", "/.github/actions"),
    reason="Upstream's workflows would run with the fork's secrets.",
)
NO_RULE = Rule(id="")


@cache
def compile_globs(globs: tuple[str, ...]) -> Callable[[str], bool]:
    spec = GitIgnoreSpec.from_lines(globs, backend="re2")
    # RE2 wants UTF-8, and its `.` stops at a newline; neither may let a path slip past a pattern.
    return lambda path: spec.match_file(os.fsencode(path).decode(errors="replace").replace("\n", " "))


@cache
def compile_regex(pattern: str) -> Any:
    options = re2.Options()
    options.log_errors = False
    try:
        return re2.compile(b"(?m)" + pattern.encode(), options)
    except re2.error as error:
        raise ValueError(os.fsdecode(error.args[0])) from None


@dataclass(frozen=True)
class Policy:
    name: str  # a shipped policy's name or a file's; never a local directory
    settings: Document  # with everything that it extends merged in
    read: Callable[[str], bytes]  # the content of a patch's `file`

    @cached_property
    def keeps(self) -> tuple[Keep, ...]:
        given = (_OWN_FILES, *([_WORKFLOWS] if self.settings.keep_workflows else []), *self.settings.keep)
        coupled = (
            Keep(paths=tuple(f"/{path}" for path in group), reason=f"It moves together with {path}, which is kept.")
            for group in self.settings.coupled
            for path in group
            if any(compile_globs(keep.paths)(path) for keep in given)
        )
        return (*given, *coupled)

    def kept(self, path: str) -> Keep | None:
        return next((keep for keep in self.keeps if compile_globs(keep.paths)(path)), None)

    def rule(self, path: str, kind: Kind = "content", hunk: Hunk | None = None) -> Rule:
        """The first rule that matches. One with a `hunk` pattern matches only a hunk that has it on either side."""
        for rule in self.settings.rules:
            if (rule.kinds and kind not in rule.kinds) or not compile_globs(rule.paths)(path):
                continue
            if rule.hunk is None or (hunk and any(map(compile_regex(rule.hunk).search, (hunk.fork, hunk.upstream)))):
                return rule
        return NO_RULE
