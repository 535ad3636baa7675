"""Turn git's stages and notices into one Conflict for each path."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace

from ifubot.git import Repository
from ifubot.git.merge_tree import Notice, RawMerge
from ifubot.git.repository import MARKER_SIZE
from ifubot.limits import MAX_FILE_BYTES, MAX_HUNKS, MAX_LINE_BYTES
from ifubot.model import Conflict, Edits, Entry, Hunk, Kind, Parts, Side
from ifubot.text import markers

_STAGE: dict[Side, int] = {"fork": 2, "upstream": 3}
_KIND_OF_NOTICE: dict[str, Kind] = {  # the first that a path has decides
    "file/directory": "file/directory",
    "distinct modes": "mode",
    "directory rename": "directory-rename",
    "rename/rename": "rename",
    "rename involved in collision": "rename",
    "submodule": "submodule",
    "binary": "binary",
}
_DETAIL: dict[Kind, str] = {
    "content": "Both sides changed the same lines.",
    "add/add": "Both sides added this file.",
    "deleted-by-fork": "The fork deleted this file and upstream changed or moved it.",
    "deleted-by-upstream": "Upstream deleted this file and the fork changed or moved it.",
    "symlink": "Both sides changed where this link points.",
    "binary": "Both sides changed this binary file.",
    "submodule": "Both sides moved this submodule.",
}


def read_conflicts(repo: Repository, raw: RawMerge, labels: Mapping[Side, str]) -> list[Conflict]:
    """`labels` are the commit ids that were merged, which git writes into messages and stray paths."""
    notices: dict[str, list[Notice]] = defaultdict(list)
    for notice in raw.notices:
        for path in [path for path in notice.paths if path in raw.stages] or notice.paths[:1]:
            notices[path].append(notice)
    paths = sorted({*raw.stages, *notices})
    merged = repo.entries(raw.tree, paths)
    conflicts = [_conflict(path, raw, notices[path], merged.get(path), labels) for path in paths]
    return [_with_parts(repo, conflict) for conflict in conflicts]


def _kind(stages: Mapping[int, Entry], notices: list[Notice]) -> Kind:
    types = " ".join(notice.type for notice in notices)
    for name, kind in _KIND_OF_NOTICE.items():
        if name in types and not (kind == "directory-rename" and "(contents)" in types):
            return kind
    if "/delete" in types and (2 in stages) != (3 in stages):
        return "deleted-by-upstream" if 2 in stages else "deleted-by-fork"
    if "(contents)" not in types or 2 not in stages or 3 not in stages:
        return "other"
    if stages[2].is_submodule:
        return "submodule"
    if not stages[2].is_file:
        return "symlink"
    if 1 in stages:
        return "content"
    return "add/add" if stages[2].mode == stages[3].mode or stages[2].oid != stages[3].oid else "mode"


def _conflict(
    path: str, raw: RawMerge, notices: list[Notice], merged: Entry | None, labels: Mapping[Side, str]
) -> Conflict:
    stages = raw.stages.get(path, {})
    kind = _kind(stages, notices)
    detail = _DETAIL.get(kind) or " ".join(notice.message.partition("): ")[2] or notice.message for notice in notices)
    for side, label in labels.items():
        detail = detail.replace(f" {label}", f" {side}")
    outcomes = {side: _outcome(side, path, kind, raw, notices, labels) for side in labels}
    return Conflict(path, kind, detail, stages.get(1), stages.get(2), stages.get(3), merged, outcomes)


def _outcome(
    side: Side, path: str, kind: Kind, raw: RawMerge, notices: list[Notice], labels: Mapping[Side, str]
) -> Edits:
    """The edits to git's result that leave every path of this conflict as one side would have it."""
    stages = raw.stages.get(path, {})
    if kind == "directory-rename" and len(stages) == 1:
        # Git has moved the file already. The side that added it would leave it where it was.
        old = next((other for other in notices[0].paths if other != path), path)
        return {path: None, old: stages[_STAGE[side]]} if _STAGE[side] in stages else {}
    group = sorted({other for notice in notices for other in (path, *notice.paths) if other in raw.stages})
    edits: dict[str, Entry | None] = dict.fromkeys(group)
    for member in group:
        if entry := raw.stages[member].get(_STAGE[side]):
            edits[member.removesuffix(f"~{labels['fork']}").removesuffix(f"~{labels['upstream']}")] = entry
    return edits


def _with_parts(repo: Repository, conflict: Conflict) -> Conflict:
    if conflict.kind not in ("content", "add/add") or not conflict.merged:
        return conflict
    entries = (conflict.merged, conflict.base, conflict.fork, conflict.upstream)
    blobs = repo.blobs(entry.oid for entry in entries if entry and entry.is_file)
    if any(entry and entry.is_file and entry.oid not in blobs for entry in entries):
        return replace(conflict, note=f"Not analysed: the file is larger than {MAX_FILE_BYTES:,} bytes.")
    merged, base, fork, upstream = (blobs.get(entry.oid, b"") if entry else b"" for entry in entries)
    if max(map(len, merged.split(b"\n"))) > MAX_LINE_BYTES:
        return replace(conflict, note=f"Not analysed: a line is longer than {MAX_LINE_BYTES:,} bytes.")
    conflict = replace(conflict, parts=_true_endings(markers.parse(merged, MARKER_SIZE), base, fork, upstream))
    if len(conflict.hunks) > MAX_HUNKS:
        return replace(conflict, parts=(), note=f"Not analysed: the file has more than {MAX_HUNKS:,} hunks.")
    if not conflict.hunks:  # the text merged; what clashes is the mode or the place
        return replace(conflict, parts=(), kind="mode", detail="The sides disagree on this file's mode or place.")
    return conflict


def _true_endings(parts: Parts, base: bytes, fork: bytes, upstream: bytes) -> Parts:
    """Take back the newline that git adds before a marker when a side's last line has none."""
    if not parts or not isinstance(last := parts[-1], Hunk):
        return parts

    def true(text: bytes, file: bytes) -> bytes:
        return next((cut for cut in (text, text[:-1], text[:-2]) if file.endswith(cut)), text)

    return (*parts[:-1], Hunk(true(last.base, base), true(last.fork, fork), true(last.upstream, upstream)))
