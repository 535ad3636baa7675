"""Compare answers with what people committed."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Literal, NamedTuple, get_args

from msgspec.structs import replace

from ifubot.merging import whole_file_edits
from ifubot.model import SIDES, Conflict, Entry, File, Proposal, Side
from ifubot.replay.committed import Committed, HunkAnswers, Version
from ifubot.text import markers
from ifubot.text.diff import squeeze
from ifubot.text.layout import essence

Verdict = Literal["agree", "reordered", "differ", "open"]
VERDICTS: tuple[Verdict, ...] = get_args(Verdict)  # best first
RIGHT = ("agree", "reordered")


class Mark(NamedTuple):
    """How the applied answer fared or, where there was none, the first suggestion."""

    applied: bool
    verdict: Verdict


class Way(NamedTuple):
    """What a rule would say to take one side."""

    side: Side
    scope: Literal["hunks", "file"]


def compare(path: str, answer: bytes, committed: Iterable[bytes]) -> Verdict:
    """The best verdict that any of people's texts gives."""
    texts = set(committed)
    return "agree" if answer in texts else _best(_compare(path, answer, text) for text in texts)


def _compare(path: str, one: bytes, other: bytes) -> Verdict:
    if one == other:
        return "agree"
    # The first test is much the quicker, and rules out nearly every pair.
    same_marks = squeeze(one).replace(b"\\", b"") == squeeze(other).replace(b"\\", b"")
    if same_marks and essence(path, one) == essence(path, other):
        return "agree"
    return "reordered" if _sorted_lines(one) == _sorted_lines(other) else "differ"


def _sorted_lines(text: bytes) -> list[bytes]:
    return sorted(filter(None, map(bytes.rstrip, text.split(b"\n"))))


def _best(verdicts: Iterable[Verdict]) -> Verdict:
    return min(verdicts, key=VERDICTS.index, default="differ")


def mark(conflict: Conflict, committed: Committed, blobs: Mapping[str, bytes]) -> tuple[Mark, list[tuple[str, Mark]]]:
    """The file's mark, and each answer's with its resolver. `blobs` has the files of the two sides."""
    applied = conflict.status == "resolved"
    if whole := conflict.decision or next(iter(conflict.suggestions), None):
        of_file = Mark(applied, _of_whole(conflict, whole, committed.versions, blobs))
        return of_file, [(whole.resolver, of_file)]
    if not conflict.parts:
        return Mark(False, "open"), [("", Mark(False, "open"))]
    answers = [markers.as_suggested(hunk) for hunk in conflict.hunks]
    written = committed.by_hunk(conflict.parts)
    verdict = "open" if None in answers else _of_hunks(conflict, answers, committed, written)
    marks = []
    for index, hunk in enumerate(conflict.hunks):
        if index in written.bots:
            continue
        if proposal := hunk.decision or next(iter(hunk.suggestions), None):
            own = compare(conflict.path, proposal.text, written.texts(index))
            # Where a hunk's place cannot be told, the whole file can still show it right.
            marks.append((proposal.resolver, Mark(bool(hunk.decision), _best([own, verdict]))))
        else:
            marks.append(("", Mark(False, "open")))
    return Mark(applied, verdict), marks


def ways_taken(conflict: Conflict, committed: Committed, blobs: Mapping[str, bytes]) -> frozenset[Way]:
    """The rules that would have given what people ended with. `conflict` is as git left it."""
    final, ways = replace(committed, versions=committed.versions[-1:]), set()
    written = final.by_hunk(conflict.parts) if conflict.parts else None
    for side in SIDES:
        whole = _of_whole(conflict, Proposal("", "", side=side), final.versions, blobs)
        hunks = _of_hunks(conflict, [hunk.side(side) for hunk in conflict.hunks], final, written) if written else whole
        ways |= {way for way, found in ((Way(side, "file"), whole), (Way(side, "hunks"), hunks)) if found == "agree"}
    return frozenset(ways)


def _of_whole(
    conflict: Conflict, proposal: Proposal, versions: Sequence[Version], blobs: Mapping[str, bytes]
) -> Verdict:
    edits = {conflict.path: conflict.merged, **whole_file_edits(conflict, proposal)}

    def of_path(path: str, version: Version) -> Verdict:
        edit, entry = edits[path], version.entries[path]
        if edit == entry:
            return "agree"
        text = edit.content if isinstance(edit, File) else blobs.get(edit.oid) if isinstance(edit, Entry) else None
        if not (edit and entry and edit.mode == entry.mode and path == conflict.path) or conflict.kind == "binary":
            return "differ"
        return "differ" if text is None or version.text is None else _compare(path, text, version.text)

    return _best(max((of_path(path, version) for path in edits), key=VERDICTS.index) for version in versions)


def _of_hunks(
    conflict: Conflict, answers: Sequence[bytes | None], committed: Committed, written: HunkAnswers
) -> Verdict:
    """People's files count as they are, and also without their edits away from any hunk."""

    def render(texts: Iterable[bytes | None]) -> bytes:
        each = iter(texts)
        return markers.render(conflict.parts, lambda hunk: next(each))

    files = committed.texts
    for texts in written.by_version if answers else ():
        files.append(render(answers[index] if index in written.bots else text for index, text in enumerate(texts)))
    return compare(conflict.path, render(answers), files)
