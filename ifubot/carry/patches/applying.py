"""Apply a patch to files in memory: all of it, or none."""

from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import lru_cache

from ifubot.carry.patches.patch_file import FileDiff
from ifubot.carry.patches.placing import MismatchError, Text
from ifubot.git.patching import patch_binary
from ifubot.model import File
from ifubot.text.diff import lines, newline

Files = Mapping[str, File | None]


def apply_diffs(diffs: Sequence[FileDiff], files: Files, strict: bool = False) -> dict[str, File | None]:
    """The files that change; none where the patch is in already. With `strict`, no part of it may be."""
    if not strict and len({diff.path for diff in diffs}) < len(diffs):
        with suppress(MismatchError):  # a series of mails can only be recognised from its end
            apply_diffs([diff.reversed() for diff in reversed(diffs)], files, strict=True)
            return {}
    patched = dict(files)
    for diff in diffs:
        _apply(diff, patched, strict)
    return {path: file for path, file in patched.items() if file != files.get(path)}


def _apply(diff: FileDiff, files: dict[str, File | None], strict: bool) -> None:
    source, target = files.get(diff.old_path or ""), files.get(diff.new_path or "")
    shown = diff.hunks[0].text if diff.hunks else ""
    moves = diff.old_path != diff.new_path
    if diff.copy and diff.backwards:
        files[diff.path] = None
    elif moves and diff.new_path and target:
        made = _content(diff, target.content if diff.old_path else b"", False)
        if strict or (source and not diff.copy) or _plain(made) != _plain(target.content):
            raise MismatchError(f"{diff.new_path} exists already, with other content.", shown)
    elif diff.old_path and not source:
        if diff.new_path or strict:
            raise MismatchError(f"{diff.old_path} is not in this tree.", status="target-missing")
    else:
        source = source or File(b"")
        content = _content(diff, source.content, strict)
        if not diff.new_path and content:
            raise MismatchError(f"{diff.path} has changed, so the patch cannot delete it.", shown)
        if diff.old_path and not diff.copy:
            files[diff.old_path] = None
        if diff.new_path:
            files[diff.new_path] = File(content, diff.new_mode or source.mode)


def _content(diff: FileDiff, content: bytes, strict: bool) -> bytes:
    if not diff.binary:
        return Text(diff.path, content, diff.preimage).patched(diff.hunks, strict)
    if (patched := patch_binary(content, diff.binary, diff.backwards)) is not None:
        return patched
    if strict or patch_binary(content, diff.binary, not diff.backwards) is None:
        raise MismatchError(f"{diff.path} is not the binary file that the patch was made from.")
    return content


def _plain(content: bytes) -> bytes:
    return content.replace(newline(content), b"\n")


def gains(diff: FileDiff) -> Counter[bytes]:
    """How many more, or fewer, of each line the diff leaves."""
    gain: Counter[bytes] = Counter()
    for hunk in diff.hunks:
        gain.update(map(bytes.strip, hunk.new))
        gain.subtract(map(bytes.strip, hunk.old))
    return gain


@lru_cache(maxsize=4)  # each hunk of a patch asks about the same files
def lines_of(file: File | None) -> Counter[bytes]:
    return Counter(map(bytes.strip, lines(file.content if file else b"")))


def shows_in(diff: FileDiff, file: File | None, without: File | None) -> bool:
    """Whether `file` differs from `without` by the diff's lines, whatever has happened to their context."""
    has, had = lines_of(file), lines_of(without)
    telling = {line: count for line, count in gains(diff).items() if count and line.strip(b"{}()[];,")}
    return bool(telling) and all((has[line] - had[line]) * count > 0 for line, count in telling.items())
