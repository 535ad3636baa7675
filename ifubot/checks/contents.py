"""Run the checks of single files on every file that the merge, a resolver, a patch or a person wrote."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from ifubot.checks.files import Candidate, check_files
from ifubot.checks.snapshot import Tracked, Trees
from ifubot.limits import MAX_FILE_BYTES
from ifubot.model import Finding
from ifubot.text.diff import Edit, edits, lines


def review(trees: Trees) -> Iterator[Finding]:
    written = [
        file for file in trees.files if file.entries.head not in (None, file.entries.fork, file.entries.upstream)
    ]
    readable = [(file, file.texts) for file in written if file.texts and file.renderings]
    # A fault counts if it is there whichever side wins. Upstream's rendering comes first, as vetting has often seen it.
    lasts = check_files([_rendered(texts, file.renderings[-1]) for file, texts in readable])
    suspects = [(file, texts, last) for (file, texts), last in zip(readable, lasts, strict=True) if last]
    firsts = check_files([_rendered(texts, file.renderings[0]) for file, texts, _ in suspects])
    for (file, _, last), found in zip(suspects, firsts, strict=True):
        shared = {(finding.kind, finding.message) for finding in last}
        yield from placed(file, [finding for finding in found if (finding.kind, finding.message) in shared])
    half_settled = [texts for file, texts in readable if not file.is_waiting and len(file.renderings) > 1]
    yield from (finding for found in check_files(half_settled) for finding in found)  # their markers
    for file in written:
        if not (file.texts or file.is_waiting) and all(entry.is_file for entry in file.entries if entry):
            message = f"Not checked: a version of the file is larger than {MAX_FILE_BYTES:,} bytes, or cannot be read."
            yield Finding(file.path, 0, "unchecked", False, message)


def _rendered(texts: Candidate, rendering: bytes) -> Candidate:
    return texts if rendering == texts.merged else replace(texts, merged=rendering)


def placed(file: Tracked, findings: Sequence[Finding]) -> Sequence[Finding]:
    """Move findings from the lines of the first rendering to those of the file with its markers."""
    if not (findings and len(file.renderings) > 1 and file.texts):
        return findings
    changes = [Edit(0, 0, 0, 0), *edits(lines(file.renderings[0]), lines(file.texts.merged))]

    def moved(line: int) -> int:
        edit = changes[bisect_right(changes, line - 1, key=lambda edit: edit.start) - 1]
        return max(line - edit.end + edit.new_end, edit.new_start + 1)

    return [replace(finding, line=finding.line and moved(finding.line)) for finding in findings]
