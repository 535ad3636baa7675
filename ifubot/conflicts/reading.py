"""Turn git's stages and notices into one Conflict for each path."""

from collections import defaultdict
from collections.abc import Mapping

from msgspec.structs import replace

from ifubot.conflicts.leftovers import without_wide_markers
from ifubot.git import Repository
from ifubot.git.merge_tree import Notice, RawMerge
from ifubot.git.sealing import MARKER_SIZE
from ifubot.limits import MAX_FILE_BYTES, MAX_HUNK_BYTES, MAX_HUNKS, MAX_LINE_BYTES, MAX_MARKED_BYTES
from ifubot.model import Conflict, Edits, Entry, Hunk, Kind, Parts, Side, own_path
from ifubot.text import markers

_Stages = Mapping[str, Mapping[int, Entry]]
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
_UNMARKED = ("deleted-by-fork", "deleted-by-upstream", "symlink", "binary", "submodule")
_DETAIL: dict[Kind, str] = {
    "content": "Both sides changed the same lines.",
    "add/add": "Both sides added this file.",
    "deleted-by-fork": "The fork deleted this file and upstream changed or moved it.",
    "deleted-by-upstream": "Upstream deleted this file and the fork changed or moved it.",
    "file/directory": "One side has a file here and the other a directory.",
    "mode": "The sides disagree on this file's mode or type.",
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
    read = (_with_parts(repo, _conflict(path, raw.stages, notices[path], merged.get(path), labels)) for path in paths)
    return [c if c.parts or c.kind in _UNMARKED else without_wide_markers(repo, c) for c in read]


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
    return "add/add" if stages[2].mode == stages[3].mode else "mode"


def _conflict(
    path: str, staged: _Stages, notices: list[Notice], merged: Entry | None, labels: Mapping[Side, str]
) -> Conflict:
    stages = staged.get(path, {})
    kind = _kind(stages, notices)
    detail = _DETAIL.get(kind) or " ".join(notice.message.partition("): ")[2] or notice.message for notice in notices)
    for side, label in labels.items():
        detail = detail.replace(f" {label}", f" {side}")
    if (own := own_path(path)) != path:
        detail += f" Git put this file aside from {own}."
    outcomes = {side: _outcome(side, path, kind, staged, notices, labels[side]) for side in labels}
    return Conflict(path, kind, detail, stages.get(1), stages.get(2), stages.get(3), merged, outcomes)


def _outcome(side: Side, path: str, kind: Kind, staged: _Stages, notices: list[Notice], label: str) -> Edits:
    """The edits to git's result that leave every path of this conflict as one side would have it."""
    stages = staged.get(path, {})
    if kind == "directory-rename" and len(stages) == 1:
        # Git has moved the file already. The side that added it would leave it where it was.
        old = next((other for other in notices[0].paths if other != path), path)
        return {path: None, old: stages[_STAGE[side]]} if _STAGE[side] in stages else {}
    group = sorted({other for notice in notices for other in (path, *notice.paths) if other in staged})
    edits: dict[str, Entry | None] = dict.fromkeys(group)
    for member in group:
        has_directory = kind == "file/directory" and f"~{label}" not in member
        if (entry := staged[member].get(_STAGE[side])) and not has_directory:
            edits[own_path(member)] = entry
    return edits


def _with_parts(repo: Repository, conflict: Conflict) -> Conflict:
    if conflict.kind not in ("content", "add/add") or not conflict.merged:
        return conflict
    entries = (conflict.base, conflict.fork, conflict.upstream)
    blobs = repo.contents(entries)
    is_readable = all(entry in blobs for entry in entries if entry and entry.is_file)
    merged = repo.contents([conflict.merged], MAX_MARKED_BYTES).get(conflict.merged) if is_readable else None
    if merged is None:
        return replace(conflict, note=f"Not analysed: the file is larger than {MAX_FILE_BYTES:,} bytes.")
    base, fork, upstream = (blobs.get(entry, b"") for entry in entries)
    if markers.size_in(fork + b"\n" + upstream, MARKER_SIZE + 1) and markers.size_in(merged, MARKER_SIZE):
        return replace(conflict, kind="rename", detail="A file that both sides changed moved onto another file.")
    if max(map(len, merged.split(b"\n"))) > MAX_LINE_BYTES:
        return replace(conflict, note=f"Not analysed: a line is longer than {MAX_LINE_BYTES:,} bytes.")
    if merged.count(b"<" * MARKER_SIZE + b" ") > MAX_HUNKS:
        return replace(conflict, note=f"Not analysed: the file has more than {MAX_HUNKS:,} hunks.")
    if len(merged) > MAX_FILE_BYTES:
        return replace(conflict, note=f"Not analysed: with both sides, it is larger than {MAX_FILE_BYTES:,} bytes.")
    parts = markers.parse(merged, MARKER_SIZE, lambda hunk: hunk.base in base and hunk.upstream in upstream)
    if sum(len(part.base + part.fork + part.upstream) for part in parts if isinstance(part, Hunk)) > MAX_HUNK_BYTES:
        return replace(conflict, note=f"Not analysed: the hunks hold more than {MAX_HUNK_BYTES:,} bytes.")
    conflict = replace(conflict, parts=_true_endings(parts, base, fork, upstream))
    if markers.size_in(base, MARKER_SIZE + 1):  # several merge bases, which clash among themselves
        conflict = conflict.with_hunks(replace(h, base=markers.narrowed(h.base, MARKER_SIZE)) for h in conflict.hunks)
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
