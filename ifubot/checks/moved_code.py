"""Fork work in code that upstream moved to another file, when it deleted or split this one."""

from collections import Counter
from collections.abc import Iterator

from ifubot.checks.candidate import Candidate
from ifubot.checks.snapshot import Tracked, Trees
from ifubot.checks.source import shown
from ifubot.model import Finding
from ifubot.text.diff import edits
from ifubot.text.languages import language_of
from ifubot.text.tallies import stripped_lines

_REACH = 5  # lines on each side of a fork edit that tell where it was
_MIN_BYTES = 10  # a shorter line is found anywhere
_MIN_LINES = 2


def _telling(lines: list[bytes]) -> set[bytes]:
    return {line for line in lines if len(line) >= _MIN_BYTES and not line.startswith((b"import", b"from", b"#incl"))}


def review(trees: Trees) -> Iterator[Finding]:
    for file in trees.files:
        _, base, fork, upstream = file.entries
        if not (file.texts and base and fork) or base in (fork, upstream) or not _may_be_split(file, file.texts):
            continue
        if not (sites := list(_vacated(file.texts))):
            continue
        arrivals = _arrivals(trees, file)
        found: dict[str, bytes] = {}
        for around, added, removed in sites:
            for path, score in Counter({path: len(around & lines) for path, lines in arrivals.items()}).most_common(1):
                if score >= max(_MIN_LINES, len(around) / 2):
                    there = set(stripped_lines(trees.head.text(path)))
                    absent = [line for line in added if line not in there]
                    if unmade := absent or [line for line in removed if line in arrivals[path] and line in around]:
                        found.setdefault(path, unmade[0])
        for path, line in found.items():
            message = f"Upstream moved code to `{path}`, without the fork's change at `{shown(line)}`."
            yield Finding(file.path, 0, "moved-code", False, message)


def _may_be_split(file: Tracked, texts: Candidate) -> bool:
    return bool(file.conflict) or 2 * len(texts.upstream) < len(texts.base)


def _vacated(texts: Candidate) -> Iterator[tuple[set[bytes], list[bytes], list[bytes]]]:
    """For each fork edit whose surroundings left upstream's file: those, and the lines that it added and removed."""
    base, fork = stripped_lines(texts.base), stripped_lines(texts.fork)
    stayed = set(stripped_lines(texts.upstream))
    for edit in edits(base, fork):
        around = _telling(base[max(edit.start - _REACH, 0) : edit.end + _REACH])
        if len(left := around - stayed) >= max(_MIN_LINES, len(around) / 2):
            added, removed = fork[edit.new_start : edit.new_end], base[edit.start : edit.end]
            yield left, list(filter(None, added)), list(filter(None, removed))


def _arrivals(trees: Trees, file: Tracked) -> dict[str, set[bytes]]:
    """The lines that other files gained, for those changed along with this one, or added if it was deleted."""
    together: set[str] = set()
    for commit in trees.sides.upstream_commits:
        if any(change.path == file.origin for change in commit.changes):
            together.update(change.path for change in commit.changes)
    changes = [
        change
        for change in trees.sides.upstream_changes.values()
        if change.new and (change.path in together or not (change.old or file.entries.upstream))
        if change.path != file.path and language_of(change.path) == language_of(file.origin)
    ]
    blobs = trees.repo.contents({entry for change in changes for entry in (change.old, change.new)})
    lines = {entry: set(stripped_lines(text)) for entry, text in blobs.items()}
    return {change.path: lines.get(change.new, set()) - lines.get(change.old, set()) for change in changes}
