"""Put resolutions through the checks. One that fails is not applied, and is not the first suggestion."""

import re
from collections.abc import Callable, Generator, Iterator, Sequence
from itertools import islice
from math import prod

from msgspec.structs import replace

from ifubot.checks.candidate import Candidate
from ifubot.checks.files import check_files
from ifubot.conflicts.resolutions import lay_out
from ifubot.model import SIDES, Conflict, Finding, Hunk, Proposal, Side
from ifubot.text import markers

MAX_SUGGESTIONS = 3
_MOST_RETRIES = 6
# Yields whole files to check, is sent each one's blocking findings, and returns the conflict as vetted.
Trial = Generator[list[bytes], list[list[Finding]], Conflict]


def vet(drafts: Sequence[tuple[Conflict, Candidate]]) -> list[Conflict]:
    """Run all files' trials in step, since checks are much cheaper in a batch."""
    vetted = [conflict for conflict, _ in drafts]
    trials = {
        index: _trial(conflict) for index, conflict in enumerate(vetted) if conflict.parts and not conflict.decision
    }
    asked = {index: next(trial) for index, trial in trials.items()}
    while asked:
        batch = [replace(drafts[index][1], merged=text) for index, texts in asked.items() for text in texts]
        answers = ([finding for finding in found if finding.blocking] for found in check_files(batch))
        for index, texts in list(asked.items()):
            try:
                asked[index] = trials[index].send(list(islice(answers, len(texts))))
            except StopIteration as done:
                vetted[index] = _trimmed(done.value)
                del asked[index]
    return vetted


def _trial(conflict: Conflict) -> Trial:
    found, *outside = yield [_render(conflict), *(proposal.text for proposal in conflict.suggestions)]
    if any(outside):
        note = f"The command's answer fails a check: {outside[0][0].message}"
        conflict = replace(conflict, suggestions=(), note=note)
    if not found:
        return conflict
    # What both plain sides share lies outside the hunks, and is no fault of any answer.
    plain = yield [markers.render(conflict.parts, _taking(side)) for side in SIDES]
    excused = set.intersection(*({f.message for f in findings if f.kind != "syntax"} for findings in plain))

    def faults(findings: list[Finding]) -> list[Finding]:
        return [finding for finding in findings if finding.message not in excused]

    if not faults(found):
        return conflict
    if any(not (hunk.decision or hunk.suggestions) for hunk in conflict.hunks):
        # The stand-in for an open hunk may be what fails, so blame the decisions only if no side fits with them.
        around = yield [markers.render(conflict.parts, markers.as_side(side)) for side in SIDES]
        if not all(map(faults, around)):
            return conflict
    fault = faults(found)[0]
    culprit = _culprit(conflict, fault)
    retries = list(islice(_alternatives(conflict, culprit), _MOST_RETRIES))
    results = yield [_render(retry) for retry in retries]
    passed = (retry for retry, findings in zip(retries, results, strict=True) if not faults(findings))
    return next(passed, None) or _opened(conflict, culprit, fault)


def _first(hunk: Hunk) -> Proposal:
    """The hunk's best answer, with upstream's text standing in where it has none."""
    return hunk.decision or next(iter(hunk.suggestions), Proposal("", "", hunk.upstream))


def _render(conflict: Conflict) -> bytes:
    return markers.render(conflict.parts, lambda hunk: _first(hunk).text)


def _taking(side: Side) -> Callable[[Hunk], bytes]:
    return lambda hunk: hunk.side(side)


def _culprit(conflict: Conflict, fault: Finding) -> int:
    """The hunk nearest the finding, among those that hold what it names, if any do."""
    names = [name.encode(errors="replace") for name in re.findall(r"`([^`]+)`", fault.message)]
    hunks, (_, spans) = conflict.hunks, lay_out(conflict.parts, lambda hunk: _first(hunk).text)

    def remoteness(index: int) -> tuple[bool, int]:
        hunk, (start, end) = hunks[index], spans[index]
        named = any(name in text for name in names for text in (hunk.base, hunk.fork, hunk.upstream))
        return not named, max(start + 1 - fault.line, fault.line - end, 0)

    return min(range(len(hunks)), key=remoteness, default=0)


def _alternatives(conflict: Conflict, culprit: int) -> Iterator[Conflict]:
    """The next likeliest files: one hunk's other answer, or one side throughout. The culprit's come first."""
    hunks = conflict.hunks
    others = [[other for other in hunk.suggestions if other != _first(hunk)] for hunk in hunks]
    swaps = [{index: other} for index, answers in enumerate(others) for other in answers]
    for side in SIDES if len(hunks) > 1 else ():
        swap = {index: p for index, answers in enumerate(others) for p in answers if p.text == hunks[index].side(side)}
        swaps += [swap] * (len(swap) > 1)

    def promise(swap: dict[int, Proposal]) -> tuple[bool, float]:
        return culprit in swap, prod((p.odds or 0) / (_first(hunks[index]).odds or 1) for index, p in swap.items())

    for swap in sorted(swaps, key=promise, reverse=True):
        yield conflict.with_hunks(_swapped(hunk, swap[i]) if i in swap else hunk for i, hunk in enumerate(hunks))


def _swapped(hunk: Hunk, proposal: Proposal) -> Hunk:
    """The answer that failed is withdrawn."""
    others = (other for other in hunk.suggestions if other not in (proposal, _first(hunk)))
    return replace(hunk, decision=None, suggestions=(proposal, *others))


def _opened(conflict: Conflict, culprit: int, fault: Finding) -> Conflict:
    """The culprit goes to a person. Any other hunk may share the blame, so none is applied."""

    def reopen(index: int, hunk: Hunk) -> Hunk:
        if index == culprit:
            note = f"{hunk.note} No answer that was tried passes the checks: {fault.message}".strip()
            return replace(hunk, decision=None, suggestions=(), note=note)
        answers = filter(None, (hunk.decision, *hunk.suggestions))
        return replace(hunk, decision=None, suggestions=tuple(dict.fromkeys(answers)))

    return conflict.with_hunks(reopen(index, hunk) for index, hunk in enumerate(conflict.hunks))


def _trimmed(conflict: Conflict) -> Conflict:
    def trim(hunk: Hunk) -> Hunk:
        shown = () if hunk.decision else hunk.suggestions[:MAX_SUGGESTIONS]
        return replace(hunk, suggestions=tuple(replace(proposal, certain=False) for proposal in shown))

    conflict = conflict.with_hunks([trim(hunk) for hunk in conflict.hunks])
    return replace(conflict, suggestions=()) if conflict.status == "resolved" else conflict
