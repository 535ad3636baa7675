"""Take the wide markers, with their commit ids, out of a conflict that is not read hunk by hunk."""

from msgspec.structs import replace

from ifubot.git import Repository
from ifubot.git.sealing import MARKER_SIZE
from ifubot.limits import MAX_MARKED_BYTES
from ifubot.model import Conflict, Edits, Entry, Side
from ifubot.text import markers


def without_wide_markers(repo: Repository, conflict: Conflict) -> Conflict:
    """Git merges a renamed file before it stages it, so what a side's outcome holds may have markers too."""
    leftover = _rewritten(repo, {conflict.path: conflict.merged}, None)
    if conflict.kind in ("content", "add/add"):  # past a limit; its stages are the sides' own files
        return replace(conflict, leftover=leftover)
    outcomes = {side: {**edits, **_rewritten(repo, edits, side)} for side, edits in conflict.outcomes.items()}
    return replace(conflict, leftover=leftover, outcomes=outcomes)


def _rewritten(repo: Repository, edits: Edits, side: Side | None) -> Edits:
    """Each file that has markers: as one side has its hunks, or else in markers of the usual width."""
    files = {path: entry for path, entry in edits.items() if isinstance(entry, Entry) and entry.is_file}
    blobs = repo.blobs((entry.oid for entry in files.values()), MAX_MARKED_BYTES)
    changed = {}
    for path, entry in files.items():
        if size := markers.size_in(text := blobs.get(entry.oid, b""), MARKER_SIZE):
            text = markers.narrowed(text, size) if side is None else markers.taking(text, size, side)
            changed[path] = Entry(entry.mode, repo.write([text])[0])
    return changed
