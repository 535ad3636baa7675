"""The commands that a report offers, ready to paste."""

import os
import re
import shlex
from collections.abc import Sequence
from typing import NamedTuple

from ifubot.model import SIDES, Conflict, Finding, MergeResult, PatchOutcome
from ifubot.policy import POLICY_PATH

# Markdown defuses these, and views spell out what is unprintable: a command must do without both to survive copying.
_AWKWARD = re.compile(r"[@#]|<!")
_MOST_SPELLED_OUT = 3


class Command(NamedTuple):
    shell: str
    comment: str = ""  # the same on a pull request, where that can be said


def _quote(word: str) -> str:
    if word.isprintable() and not _AWKWARD.search(word):
        return shlex.quote(word)
    spelled = (chr(byte) if re.match(rb"[\w./]", bytes([byte])) else f"\\x{byte:02x}" for byte in os.fsencode(word))
    return f"$'{''.join(spelled)}'"


def _resolve(branch: str, verb: str, path: str = "", options: str = "", on_pull_request: bool = True) -> Command:
    quoted = _quote(path) if path else ""
    words = " ".join(filter(None, (verb, options, "--", quoted) if path.startswith("-") else (verb, quoted, options)))
    comment = f"/ifubot {words}" if on_pull_request and not quoted.startswith("$") else ""
    return Command(f"ifubot resolve --branch {_quote(branch)} {words}", comment)


def accept(branch: str, path: str = "", hunk: int = 0, suggestion: int = 1) -> Command:
    options = [f"--hunk {hunk}"] * bool(hunk) + [f"--suggestion {suggestion}"] * (suggestion > 1)
    return _resolve(branch, "accept", path, " ".join(options))


def take(branch: str, side: str, path: str, hunk: int = 0) -> Command:
    return _resolve(branch, f"take {side}", path, f"--hunk {hunk}" if hunk else "")


def edit(branch: str) -> Command:
    return _resolve(branch, "edit", on_pull_request=False)


def waive(branch: str, finding: Finding) -> Command:
    options = f"--line {finding.line} --reason WHY" if finding.line else "--reason WHY"
    return _resolve(branch, f"waive {_quote(finding.kind)}", finding.path or ".", options)


def waive_patch(branch: str, patch: PatchOutcome) -> Command:
    return _resolve(branch, "waive patch", patch.name, "--reason WHY")


def check(result: MergeResult) -> Command:
    """The gate takes no policy from the branch, so one that was named has to be named again."""
    policy = "" if result.policy in (POLICY_PATH, "default") else f" --policy {_quote(result.policy)}"
    return Command(f"ifubot check {_quote(result.branch)}{policy}", "/ifubot refresh")


def for_whole_file(branch: str, conflict: Conflict) -> list[Command]:
    """The ways to settle a file at once, other than by a suggestion."""
    if not conflict.parts and not conflict.outcomes:  # a person's change that an update could not carry over
        return [edit(branch), _resolve(branch, "done", conflict.path)]
    if not conflict.parts and conflict.kind in ("content", "add/add"):  # past a limit: a side would undo clean changes
        return [edit(branch)]
    return [take(branch, side, conflict.path) for side in SIDES]


def for_withheld(branch: str, paths: Sequence[str]) -> list[Command]:
    return [take(branch, "upstream", path) for path in (paths if len(paths) <= _MOST_SPELLED_OUT else ["PATH"])]


def next_steps(result: MergeResult) -> list[tuple[Command, str]]:
    """What settles the branch as a whole, each with its purpose."""
    if not result.needs_person:
        return []
    left = [conflict for conflict in result.merge.conflicts if conflict.status != "resolved"]
    suggested = any(c.suggestions or any(h.suggestions and not h.decision for h in c.hunks) for c in left)
    return [
        *([(accept(result.branch), "accept every first suggestion")] if suggested else []),
        (edit(result.branch), "get a work tree to edit and commit in"),
        (check(result), "see what is still left"),
    ]
