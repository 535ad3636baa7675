"""Lines that the fork added and the head lacks, with no stated reason."""

import codecs
import re
from collections import Counter
from collections.abc import Iterator

from rapidfuzz import fuzz, process

from ifubot.checks.candidate import Candidate
from ifubot.checks.snapshot import Tracked, Trees
from ifubot.checks.source import shown
from ifubot.model import Finding
from ifubot.text.diff import edits, lines, squeeze
from ifubot.text.markers import ANY_MARKER
from ifubot.text.tallies import line_counts

_KIND = "lost-fork-lines"
_WORDY = re.compile(rb"[\w\x80-\xff]")
_SIMILAR = 65  # per cent; a line this like a new one was edited, not dropped
_MAX_COMPARED = 300  # more lost lines than this are no touch-up


def _count(text: bytes) -> Counter[bytes]:
    return line_counts(text.removeprefix(codecs.BOM_UTF8))


def review(trees: Trees) -> Iterator[Finding]:
    at_risk = [file for file in trees.files if _is_at_risk(trees, file)]
    lost = [(file, file.texts, _missing(file.texts)) for file in at_risk if file.texts and b"\0" not in file.texts.fork]
    written: Counter[bytes] | None = None
    for file, texts, missing in lost:
        if missing and (missing := missing - _explained(trees, file, texts)):
            written = _newly_written(trees) if written is None else written
            if dropped := _not_edited(missing - written, texts):
                yield _finding(texts, dropped)
    as_text = {file.path for file, _, _ in lost}
    for file in at_risk:
        if file.path not in as_text and not file.conflict and file.entries.head in (None, file.entries.base):
            yield Finding(file.path, 0, _KIND, True, f"The fork's change to `{file.path}` is gone.")


def _is_at_risk(trees: Trees, file: Tracked) -> bool:
    head, base, fork, _ = file.entries
    if not fork or fork in (base, head) or file.is_waiting or trees.merged.plan.policy.kept(file.path):
        return False
    if not (conflict := file.conflict):
        return True
    is_whole = conflict.decision and conflict.decision.resolver != "person"
    return bool(conflict.parts) and not is_whole


def _missing(texts: Candidate) -> Counter[bytes]:
    if texts.is_sum:
        return Counter()
    fork, base, upstream, head = map(_count, (texts.fork, texts.base, texts.upstream, texts.merged))
    missing = (fork - base) & (fork - (base - upstream) - head)
    marks = {squeeze(line) for line in texts.fork.splitlines() if ANY_MARKER.fullmatch(line)} if missing else set()
    return Counter({line: n for line, n in missing.items() if _WORDY.search(line) and line not in marks})


def _explained(trees: Trees, file: Tracked, texts: Candidate) -> Counter[bytes]:
    """The lines of conflicted hunks, and those that ifubot's own result lacks too: by a rule, or with a patch."""
    conflict = file.conflict
    results = []
    if any(file.path in patch.paths or file.origin in patch.paths for patch in trees.merged.patches):
        results.append(trees.as_patched.text(file.path))
    elif not conflict:
        results += trees.as_suggested.read([file.path]).values()
    elif trees.is_merged_by_bot:
        results.append(trees.as_merged.text(file.path))
    if conflict:
        rule = trees.merged.plan.policy.rule(file.path, conflict.kind)
        results += [texts.upstream] if (rule.scope, rule.method) == ("file", "upstream") else []
    explained = _count(b"\n".join(hunk.fork for hunk in conflict.hunks)) if conflict else Counter()
    for result in results:
        explained |= _count(texts.fork) - _count(result)
    return explained


def _newly_written(trees: Trees) -> Counter[bytes]:
    """Where moved lines turn up: in any file, beyond what its parents had."""
    written: Counter[bytes] = Counter()
    for file in trees.files:
        if (texts := file.texts) and file.entries.head not in (file.entries.fork, file.entries.upstream):
            written += _count(texts.merged) - (_count(texts.fork) | _count(texts.upstream))
    return written


def _not_edited(missing: Counter[bytes], texts: Candidate) -> Counter[bytes]:
    """Leave out lines that were only wrapped anew, or changed a little, as a repair of the merge does."""
    if len(missing) > _MAX_COMPARED:
        return missing
    head = _count(texts.merged)
    new = list(head - _count(texts.fork) - _count(texts.upstream))
    joined = b"".join(new)
    dropped: Counter[bytes] = Counter()
    for line, count in missing.items():
        if line in joined:
            continue
        if match := process.extractOne(line, new, scorer=fuzz.ratio, score_cutoff=_SIMILAR):
            del new[match[2]]
        else:
            dropped[line] = count
    return dropped


def _finding(texts: Candidate, dropped: Counter[bytes]) -> Finding:
    fork, head = lines(texts.fork), lines(texts.merged)
    gaps = ((edit.new_start, line) for edit in edits(fork, head) for line in fork[edit.start : edit.end])
    at, first = next((gap for gap in gaps if squeeze(gap[1]) in dropped), (0, next(iter(dropped))))
    more = f", with {dropped.total() - 1} more" if dropped.total() > 1 else ""
    message = f"The fork's line `{shown(first)}` is gone{more}, and no conflict, rule or patch accounts for it."
    return Finding(texts.path, min(at + 1, len(head)), _KIND, True, message)
