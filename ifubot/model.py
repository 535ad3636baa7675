"""The frozen records that the stages hand to each other."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

Side = Literal["fork", "upstream"]
SIDES: tuple[Side, Side] = ("fork", "upstream")
OTHER: dict[Side, Side] = {"fork": "upstream", "upstream": "fork"}
NAMED: dict[Side, str] = {"fork": "the fork", "upstream": "upstream"}
Status = Literal["resolved", "suggested", "open"]
Kind = Literal[
    "content",
    "add/add",
    "deleted-by-fork",
    "deleted-by-upstream",
    "rename",
    "directory-rename",
    "file/directory",
    "mode",
    "symlink",
    "binary",
    "submodule",
    "other",
]
PatchStatus = Literal[
    "applied", "applied-3way", "already-present", "out-of-range", "retired", "target-missing", "failed"
]


def own_path(path: str) -> str:
    """Where a file belongs that git put aside, for want of room, as PATH~COMMIT."""
    return re.sub(r"~[0-9a-f]{40,64}(_\d+)?\Z", "", path)


class Entry(Struct, frozen=True, gc=False):
    """What a tree holds at a path."""

    mode: str
    oid: str

    @property
    def is_file(self) -> bool:
        return self.mode.startswith("100")

    @property
    def is_submodule(self) -> bool:
        return self.mode == "160000"


class File(Struct, frozen=True):
    """Content that is yet to be stored."""

    content: bytes
    mode: str = "100644"


Edits = Mapping[str, Entry | File | None]  # None deletes the path


class Change(Struct, frozen=True, gc=False):
    path: str
    old: Entry | None
    new: Entry | None
    old_path: str  # differs from `path` after a rename


class Signature(Struct, frozen=True):
    name: str
    email: str
    time: int
    zone: str = "+0000"


class Commit(Struct, frozen=True):
    id: str
    tree: str
    parents: tuple[str, ...]
    author: Signature
    committer: Signature
    message: str
    changes: tuple[Change, ...] = ()  # filled only where a log was asked for them

    @property
    def subject(self) -> str:
        return self.message.partition("\n")[0]


class Proposal(Struct, frozen=True):
    """An answer to one hunk or to a whole file, and why."""

    resolver: str
    reason: str
    text: bytes = b""
    side: Side | None = None  # instead of `text`: the whole path as this side has it, absent included
    certain: bool = False  # rests on a rule or on evidence; anything else is only ever suggested
    commits: tuple[Commit, ...] = ()  # the evidence
    odds: float | None = None  # how often a suggestion of this kind, with the same signs, was right in the replay


class Hunk(Struct, frozen=True):
    base: bytes
    fork: bytes
    upstream: bytes
    decision: Proposal | None = None
    suggestions: tuple[Proposal, ...] = ()  # best first
    note: str = ""  # why it needs a person, where more can be said than "both sides changed it"
    fork_commits: tuple[Commit, ...] = ()
    upstream_commits: tuple[Commit, ...] = ()

    def side(self, side: Side) -> bytes:
        return self.fork if side == "fork" else self.upstream


Parts = tuple[bytes | Hunk, ...]  # a file as cleanly merged text and hunks, in order


class Conflict(Struct, frozen=True, dict=True):
    """One conflicted path: settled hunk by hunk, or as a whole by `decision`."""

    path: str
    kind: Kind
    detail: str  # what git reported, in a sentence
    base: Entry | None
    fork: Entry | None
    upstream: Entry | None
    merged: Entry | None  # what git left at the path, with the mode that a resolution keeps
    outcomes: Mapping[Side, Edits]  # what taking a side wholesale does; a rename spans several paths
    parts: Parts = ()  # empty where there are no markers, or the file is past a limit
    leftover: Edits = {}  # to git's result, where there are no parts and no decision
    category: str = "source"  # the class, in policies and reports
    rule: str = ""
    reviewers: tuple[str, ...] = ()
    regenerate: str = ""  # the command that rebuilds a generated file
    decision: Proposal | None = None
    suggestions: tuple[Proposal, ...] = ()  # for the whole file, best first
    note: str = ""
    fork_commits: tuple[Commit, ...] = ()
    upstream_commits: tuple[Commit, ...] = ()

    @cached_property
    def hunks(self) -> Sequence[Hunk]:
        return [part for part in self.parts if isinstance(part, Hunk)]

    def with_hunks(self, hunks: Iterable[Hunk]) -> Conflict:
        """The same conflict with each hunk replaced, in order."""
        new = iter(hunks)
        return replace(self, parts=tuple(next(new) if isinstance(part, Hunk) else part for part in self.parts))

    @cached_property
    def status(self) -> Status:
        unsettled = [hunk for hunk in self.hunks if not hunk.decision]
        if self.decision or (self.parts and not unsettled):
            return "resolved"
        if self.suggestions or (unsettled and all(hunk.suggestions for hunk in unsettled)):
            return "suggested"
        return "open"


class Finding(Struct, frozen=True):
    """Something that the merge broke or that a reviewer should know, and that neither parent had."""

    path: str
    line: int  # 0 where no line applies
    kind: str
    blocking: bool
    message: str  # names the identifier concerned, and no line number: a waiver is recorded against it
    waiver: str = ""  # the reason that a person gave; a waived finding no longer blocks


class PatchOutcome(Struct, frozen=True):
    name: str
    status: PatchStatus
    detail: str = ""
    commit: str | None = None
    paths: tuple[str, ...] = ()
    hunk: str = ""  # the one that failed

    @property
    def needs_person(self) -> bool:
        return self.status in ("failed", "target-missing")


class Table(Struct, frozen=True):
    """A section of a report, or a command's answer. Views drop one that has neither rows nor a note."""

    key: str  # its name in JSON, where each row is an object keyed by column
    title: str
    columns: tuple[str, ...]
    rows: Sequence[tuple[str | int | bool | None, ...]]
    note: str = ""


class Merge(Struct, frozen=True):
    """The merge commit and how it came about."""

    commit: str
    tree: str
    suggested_tree: str
    conflicts: tuple[Conflict, ...]
    withheld: Mapping[Change, str]  # upstream's changes to kept paths, with the policy's reason


class MergeResult(Struct, frozen=True):
    branch: str
    target: str  # the fork's branch
    policy: str
    fork: Commit
    upstream: Commit
    base: str
    upstream_count: int  # commits that the merge brings
    merge: Merge
    head: str
    patches: tuple[PatchOutcome, ...] = ()
    findings: tuple[Finding, ...] = ()
    tables: tuple[Table, ...] = ()
    links: Mapping[Side, str] = {}  # each side's web address, where known
    blobs: Mapping[str, bytes] = {}  # by id, the versions of conflicts that have no markers
    options: Mapping[str, str] = {}  # the flags that a later command must be given again
    on_branch: bool = True  # false for a past merge, to which `resolve` can add nothing

    @property
    def needs_person(self) -> bool:
        return (
            any(conflict.status != "resolved" for conflict in self.merge.conflicts)
            or any(finding.blocking for finding in self.findings)
            or any(patch.needs_person for patch in self.patches)
        )
