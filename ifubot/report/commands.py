"""The commands that a report offers, ready to paste."""

import os
import re
import shlex
from collections.abc import Sequence
from functools import lru_cache

from msgspec import Struct

from ifubot.model import SIDES, Conflict, Finding, MergeResult, PatchOutcome
from ifubot.policy import POLICY_PATH
from ifubot.report.outline import unsettled

# Markdown defuses these, and views spell out what is unprintable: a command must do without both to survive copying.
_AWKWARD = re.compile(r"[@#]|<!")
_MOST_SPELLED_OUT = 3


class Command(Struct, frozen=True):
    shell: str  # empty for a past merge, where no command would work
    comment: str = ""  # the same on a pull request, where that can be said
    words: str = ""  # its own part, after what every `resolve` on this branch repeats


@lru_cache(maxsize=64)  # a branch or a path recurs in many commands
def _quote(word: str) -> str:
    if word.isprintable() and not _AWKWARD.search(word):
        return shlex.quote(word)
    spelled = (chr(byte) if re.match(rb"[\w./]", bytes([byte])) else f"\\x{byte:02x}" for byte in os.fsencode(word))
    return f"$'{''.join(spelled)}'"


def _options(result: MergeResult) -> str:
    """Under another policy hunks have other numbers, and the gate takes neither policy nor version from the branch."""
    named = {} if result.policy in (POLICY_PATH, "default") else {"--policy": result.policy}
    return "".join(f" {flag} {_quote(value)}" for flag, value in {**named, **result.options}.items())


def _resolve(result: MergeResult, verb: str, path: str = "", options: str = "", as_comment: bool = True) -> Command:
    quoted = _quote(path) if path else ""
    words = " ".join(filter(None, (verb, options, "--", quoted) if path.startswith("-") else (verb, quoted, options)))
    if not result.on_branch:
        return Command("", "", words)
    comment = f"/ifubot {words}" if as_comment and not quoted.startswith("$") else ""
    return Command(f"ifubot resolve --branch {_quote(result.branch)}{_options(result)} {words}", comment, words)


def accept(result: MergeResult, path: str = "", hunk: int = 0, suggestion: int = 1) -> Command:
    options = [f"--hunk {hunk}"] * bool(hunk) + [f"--suggestion {suggestion}"] * (suggestion > 1)
    return _resolve(result, "accept", path, " ".join(options))


def take(result: MergeResult, side: str, path: str, hunk: int = 0) -> Command:
    return _resolve(result, f"take {side}", path, f"--hunk {hunk}" if hunk else "")


def edit(result: MergeResult) -> Command:
    return _resolve(result, "edit", as_comment=False)


def waive(result: MergeResult, finding: Finding) -> Command:
    options = f"--line {finding.line} --reason WHY" if finding.line else "--reason WHY"
    return _resolve(result, f"waive {_quote(finding.kind)}", finding.path or ".", options)


def waive_patch(result: MergeResult, patch: PatchOutcome) -> Command:
    return _resolve(result, "waive patch", patch.name, "--reason WHY")


def check(result: MergeResult) -> Command:
    return Command(f"ifubot check {_quote(result.branch)}{_options(result)}", "/ifubot refresh")


def for_whole_file(result: MergeResult, conflict: Conflict) -> list[Command]:
    """The ways to settle a file at once, other than by a suggestion for all of it."""
    if not conflict.parts and not conflict.outcomes:  # a person's change that an update could not carry over
        return [edit(result), _resolve(result, "done", conflict.path)]
    if not conflict.parts and conflict.kind in ("content", "add/add"):  # past a limit: a side would undo clean changes
        return [edit(result)]
    several = not conflict.suggestions and sum(bool(hunk.suggestions) for hunk in unsettled(conflict)) > 1
    return [accept(result, conflict.path)] * several + [take(result, side, conflict.path) for side in SIDES]


def for_withheld(result: MergeResult, paths: Sequence[str]) -> list[Command]:
    named = paths if len(paths) <= _MOST_SPELLED_OUT else ["PATH"]
    return [take(result, "upstream", path) for path in named if result.on_branch]


def next_steps(result: MergeResult) -> list[tuple[Command, str]]:
    """What settles the branch as a whole, each with its purpose."""
    if not (result.needs_person and result.on_branch):
        return []
    left = [conflict for conflict in result.merge.conflicts if conflict.status != "resolved"]
    suggested = any(c.suggestions or any(hunk.suggestions for hunk in unsettled(c)) for c in left)
    return [
        *([(accept(result), "accept every first suggestion")] if suggested else []),
        (edit(result), "get a work tree to edit and commit in"),
        (check(result), "see what is still left"),
    ]
