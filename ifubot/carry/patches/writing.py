"""Make a patch file from a commit, and write one anew when its lines have moved."""

import re
from collections.abc import Iterator
from datetime import datetime, timedelta, timezone
from email.utils import format_datetime
from typing import NamedTuple

from ifubot.carry.patches.applying import apply_diffs
from ifubot.carry.patches.fitting import read_files
from ifubot.carry.patches.patch_file import PatchFile
from ifubot.carry.patches.placing import Text
from ifubot.carry.patches.standing import lay_series
from ifubot.errors import InputError
from ifubot.git import Repository
from ifubot.git.patching import patch_between
from ifubot.model import Commit
from ifubot.policy import Policy


def patch_of_commit(repo: Repository, commit: Commit) -> bytes:
    """In the form of `git format-patch`, so that `git am` takes it too."""
    if not commit.parents or not (changes := patch_between(repo, commit.parents[0], commit.id)):
        raise InputError(f"{commit.id[:12]} has no parent or changes nothing. Name the commit that makes the change.")
    author, (subject, _, body) = commit.author, commit.message.partition("\n")
    offset = timedelta(hours=int(author.zone[:-2]), minutes=int(author.zone[0] + author.zone[-2:]))
    date = format_datetime(datetime.fromtimestamp(author.time, timezone(offset)))
    body = re.sub(r"^(?=---|diff -|Index: )", " ", body.strip(), flags=re.MULTILINE)  # or it would end the message
    headers = f"From: {author.name} <{author.email}>\nDate: {date}\nSubject: [PATCH] {subject}"
    return f"From {commit.id} Mon Sep 17 00:00:00 2001\n{headers}\n\n{body}\n---\n".encode() + changes


class Refreshed(NamedTuple):
    name: str
    result: str  # unchanged, rewritten, or the status that kept it from being rewritten
    detail: str = ""
    content: bytes = b""


def refreshed(repo: Repository, policy: Policy, commit: str, base: str | None) -> Iterator[Refreshed]:
    """A new text for each patch that no longer lies on the commit exactly as it is written."""
    for carried, outcome, before, _ in lay_series(repo, policy, commit, base, None):
        if not outcome.commit and outcome.status != "already-present":
            yield Refreshed(carried.name, outcome.status, outcome.detail)
        elif not outcome.commit or (outcome.status == "applied" and _lies_as_written(repo, carried.patch, before)):
            yield Refreshed(carried.name, "unchanged")
        else:
            content = carried.patch.preamble + patch_between(repo, before, outcome.commit)
            yield Refreshed(carried.name, "rewritten", content=content)


def _lies_as_written(repo: Repository, patch: PatchFile, commit: str) -> bool:
    files = read_files(repo, commit, patch.paths)
    for each in patch.diffs:
        if each.old_path and each.new_path:
            if not (file := files[each.path]):
                return False
            places = Text(each.path, file.content).places(each.hunks)
            if any(not place.done and place.start != hunk.start for hunk, place in places):
                return False
        files |= apply_diffs([each], files)
    return True
