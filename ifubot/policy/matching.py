"""A loaded policy, and which of its entries apply to a path or hunk. RE2 keeps every match linear in time."""

import os
import re
from collections.abc import Callable
from functools import cache, cached_property
from itertools import groupby
from operator import itemgetter
from typing import Any

import re2
from msgspec import Struct
from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern

from ifubot.limits import MAX_PATTERN_LENGTH
from ifubot.model import Hunk, Kind, own_path
from ifubot.policy.schema import Document, Keep, Rule

_OWN_FILES = Keep(paths=("/.ifubot",), reason="The fork's policy and patches are never taken from upstream.")
_WORKFLOWS = Keep(
    paths=("/.github/workflows", "/.github/actions"),
    reason="Upstream's workflows would run with the fork's secrets.",
)
_GLOBS_AT_ONCE = 20  # in one expression, which must fit in RE2's memory
NO_RULE = Rule(id="")


def _as_utf8(text: bytes) -> str:
    """RE2 matches nothing across a byte that is not UTF-8, which must not let a text slip past a pattern."""
    return text.decode(errors="replace")


def _refuse_if_long(pattern: str) -> None:
    if len(pattern) > MAX_PATTERN_LENGTH:
        raise ValueError(f"this one is longer than {MAX_PATTERN_LENGTH:,} characters")


def check_glob(glob: str) -> None:
    """Raises ValueError for a pattern that is broken, or that looks right and could never match."""
    _refuse_if_long(glob)
    if re.search(r"\\[A-Za-z0-9_]", glob):
        raise ValueError(f"write / between the directories of '{glob}'")
    if {".", ".."} & set(glob.removeprefix("!").split("/")):
        raise ValueError(f"'{glob}' has a '.' or '..' in it; start with / to mean the repository's root")
    if not GitIgnoreSpecPattern.pattern_to_regex(glob)[0]:
        raise ValueError(f"'{glob}' matches no path; put a backslash before a [ that is part of a name")
    if "[" in glob or "\\" in glob:  # nothing else can be at fault, and compiling takes time
        compile_globs((glob,))


@cache
def compile_globs(globs: tuple[str, ...]) -> Callable[[str], bool]:
    """The last pattern that matches a path decides."""
    patterns = []
    for includes, run in groupby(map(GitIgnoreSpecPattern.pattern_to_regex, reversed(globs)), key=itemgetter(1)):
        expressions = [re.sub(r"\(\?P<\w+>", "(?:", str(expression)) for expression, _ in run if expression]
        for start in range(0, len(expressions), _GLOBS_AT_ONCE):
            patterns.append((_compile("(?s)" + "|".join(expressions[start : start + _GLOBS_AT_ONCE])), bool(includes)))

    def matches(path: str) -> bool:
        text = _as_utf8(os.fsencode(path)).encode()
        return next((includes for expression, includes in patterns if expression.search(text)), False)

    return matches


@cache
def compile_regex(pattern: str) -> Any:
    _refuse_if_long(pattern)
    return _compile(f"(?m){pattern}")


def _compile(pattern: str) -> Any:
    options = re2.Options()
    options.log_errors = False
    try:
        return re2.compile(pattern.encode(), options)
    except re2.error as error:
        raise ValueError(os.fsdecode(error.args[0])) from None


def _exactly(path: str, reason: str) -> Keep:
    return Keep(paths=(f"/{GitIgnoreSpecPattern.escape(_as_utf8(os.fsencode(path)))}",), reason=reason)


class Policy(Struct, frozen=True, dict=True):
    name: str  # a shipped policy's name or a file's; never a local directory
    settings: Document  # with everything that it extends merged in
    read: Callable[[str], bytes]  # the content of a patch's `file`
    files: tuple[str, ...] = ()  # the paths in the fork from which it and its patches are read

    @cached_property
    def keeps(self) -> tuple[Keep, ...]:
        keeps = [_OWN_FILES, *([_WORKFLOWS] if self.settings.keep_workflows else []), *self.settings.keep]
        keeps += [_exactly(path, _OWN_FILES.reason) for path in self.files if not path.startswith(".ifubot/")]
        coupled = dict.fromkeys(path for group in self.settings.coupled for path in group)
        kept = [path for path in coupled if any(compile_globs(keep.paths)(path) for keep in keeps)]
        for path in kept:  # grows, since groups may overlap
            for other in (other for group in self.settings.coupled if path in group for other in group):
                if other not in kept:
                    kept.append(other)
                    keeps.append(_exactly(other, f"It moves together with {path}, which is kept."))
        return tuple(keeps)

    def kept(self, path: str) -> Keep | None:
        path = own_path(path)
        if not self._may_keep(path):
            return None
        return next((keep for keep in self.keeps if compile_globs(keep.paths)(path)), None)

    @cached_property
    def _may_keep(self) -> Callable[[str], bool]:
        """One match instead of one for each entry, since every changed path is asked about."""
        return compile_globs(tuple(glob for keep in self.keeps for glob in keep.paths if not glob.startswith("!")))

    def rule(self, path: str, kind: Kind = "content", hunk: Hunk | None = None) -> Rule:
        """The first rule that matches. One with a `hunk` pattern matches only a hunk that has it on either side."""
        path = own_path(path)
        for rule in self.settings.rules:
            if (rule.kinds and kind not in rule.kinds) or not compile_globs(rule.paths)(path):
                continue
            if rule.hunk is None or (hunk and any(_has(rule.hunk, text) for text in (hunk.fork, hunk.upstream))):
                return rule
        return NO_RULE


def _has(pattern: str, text: bytes) -> bool:
    return bool(compile_regex(pattern).search(_as_utf8(text.replace(b"\r\n", b"\n")).encode()))
