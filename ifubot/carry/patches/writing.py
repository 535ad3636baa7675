"""Make and rewrite patch files, and list one in a policy without disturbing its comments or layout."""

import json
import re
from collections.abc import Iterator, Mapping
from datetime import datetime, timedelta, timezone
from email.utils import format_datetime
from typing import NamedTuple

import yaml

from ifubot.carry.patches.applying import apply_diffs
from ifubot.carry.patches.fitting import read_files
from ifubot.carry.patches.patch_file import PatchFile
from ifubot.carry.patches.placing import Text
from ifubot.carry.patches.standing import lay_series
from ifubot.errors import InputError
from ifubot.git import Repository
from ifubot.git.apply import diff
from ifubot.model import Commit
from ifubot.policy import Policy
from ifubot.policy.reading import read_document
from ifubot.text.diff import newline

_PLAIN = re.compile(r"[A-Za-z0-9_][\w ./'()+-]*(?<! )")


def patch_of_commit(repo: Repository, commit: Commit) -> bytes:
    """In the form of `git format-patch`, so that `git am` takes it too."""
    if not commit.parents or not (changes := diff(repo, commit.parents[0], commit.id)):
        raise InputError(f"{commit.id[:12]} has no parent or changes nothing. Name the commit that makes the change.")
    author, (subject, _, body) = commit.author, commit.message.partition("\n")
    offset = timedelta(hours=int(author.zone[:-2]), minutes=int(author.zone[0] + author.zone[-2:]))
    date = format_datetime(datetime.fromtimestamp(author.time, timezone(offset)))
    body = re.sub(r"^(?=---|diff -|Index: )", " ", body.strip(), flags=re.MULTILINE)  # or it would end the message
    headers = f"From: {author.name} <{author.email}>\nDate: {date}\nSubject: [PATCH] {subject}"
    return f"From {commit.id} Mon Sep 17 00:00:00 2001\n{headers}\n\n{body}\n---\n".encode() + changes


def with_entry(name: str, policy: bytes, entry: Mapping[str, str | Mapping[str, str]]) -> bytes:
    """The policy's text with one more item at the end of `patches`."""
    read_document(name, policy)
    bom, text = ("\ufeff" if policy.startswith(b"\xef\xbb\xbf") else ""), policy.decode("utf-8-sig", "replace")
    root = yaml.compose(text, yaml.BaseLoader)
    pairs = root.value if isinstance(root, yaml.MappingNode) else []
    key, series = next(((key, value) for key, value in pairs if key.value == "patches"), (None, None))
    margin = " " * (pairs[0][0].start_mark.column if pairs else 0)
    if series and getattr(series, "flow_style", False):
        at = series.start_mark.index + 1 if not series.value else series.value[-1].end_mark.index
        added = f"{', ' if series.value else ''}{_flow(entry)}"
    else:
        dash = " " * series.start_mark.column if series and series.value else f"{margin}  "
        items = "".join(f"{dash}  {field}: {_flow(value)}\n" for field, value in entry.items())
        at = (
            _line_end(text, _last_index(series) if series and series.value else key.end_mark.index)
            if key
            else len(text)
        )
        heading = "" if key else f"\n{margin}patches:\n" if text.strip() else "patches:\n"
        added = "\n" * (text[:at][-1:] not in ("", "\n")) + f"{heading}{dash}- {items.lstrip()}"
    edited = (bom + text[:at]).encode() + added.encode().replace(b"\n", newline(policy)) + text[at:].encode()
    if (root and getattr(root, "flow_style", False) and not series) or (bom + text).encode() != policy:
        raise InputError(f"{name} is not a UTF-8 file with a key a line. Add the patch to it by hand.")
    read_document(name, edited)
    return edited


def _flow(value: str | Mapping[str, str | Mapping[str, str]]) -> str:
    if isinstance(value, str):
        return value if _PLAIN.fullmatch(value) else json.dumps(value, ensure_ascii=False)
    return "{" + ", ".join(f"{key}: {_flow(item)}" for key, item in value.items()) + "}"


def _last_index(node: yaml.Node) -> int:
    """Where a node's own text ends. A block's end mark lies past the comments that follow it."""
    if isinstance(node, yaml.CollectionNode) and not node.flow_style:
        return _last_index(node.value[-1][1] if isinstance(node, yaml.MappingNode) else node.value[-1])
    return int(node.end_mark.index) - 1


def _line_end(text: str, index: int) -> int:
    return text.find("\n", index) + 1 or len(text)


class Refreshed(NamedTuple):
    name: str
    result: str  # unchanged, rewritten, or the status that kept it from being rewritten
    detail: str = ""
    content: bytes = b""


def refreshed(repo: Repository, policy: Policy, commit: str, base: str | None) -> Iterator[Refreshed]:
    """A new text for each patch that no longer lies on the commit exactly as it is written."""
    for carried, outcome, before, _ in lay_series(repo, policy, commit, base, None):
        if not outcome.commit:
            yield Refreshed(
                carried.name, "unchanged" if outcome.status == "already-present" else outcome.status, outcome.detail
            )
        elif outcome.status == "applied" and _lies_as_written(repo, carried.patch, before):
            yield Refreshed(carried.name, "unchanged")
        else:
            yield Refreshed(
                carried.name, "rewritten", content=carried.patch.preamble + diff(repo, before, outcome.commit)
            )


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
