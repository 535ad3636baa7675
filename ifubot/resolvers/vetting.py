"""Put resolutions through the checks. One that fails is not applied, and is not the first suggestion."""

from collections.abc import Generator, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from math import prod

from ifubot.checks.candidate import Candidate
from ifubot.checks.files import check_files
from ifubot.model import SIDES, Conflict, Finding, Hunk, Proposal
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


def _render(conflict: Conflict) -> bytes:
    """With each first suggestion accepted, and upstream's text where there is none."""
    return markers.render(conflict.parts, lambda hunk: _first(hunk).text)


def _first(hunk: Hunk) -> Proposal:
    return hunk.decision or next(iter(hunk.suggestions), Proposal("", "", hunk.upstream))


def _trial(conflict: Conflict) -> Trial:
    found, *outside = yield [_render(conflict), *(proposal.text for proposal in conflict.suggestions)]
    if any(outside):
        conflict = replace(
            conflict, suggestions=(), note=f"The command's answer fails a check: {outside[0][0].message}"
        )
    if not found:
        return conflict
    # What both plain sides share lies outside the hunks, and is no fault of any answer.
    plain = yield [markers.render(conflict.parts, lambda hunk, side=side: hunk.side(side)) for side in SIDES]  # type: ignore[misc]
    excused = set.intersection(*({f.message for f in findings if f.kind != "syntax"} for findings in plain))
    if not (faults := [finding for finding in found if finding.message not in excused]):
        return conflict
    if any(not (hunk.decision or hunk.suggestions) for hunk in conflict.hunks):
        # The stand-in for an open hunk may be what fails, so blame the decisions only if no side fits with them.
        around = yield [markers.render(conflict.parts, markers.as_side(side)) for side in SIDES]
        if any(all(finding.message in excused for finding in findings) for findings in around):
            return conflict
    retries = list(islice(_alternatives(conflict), _MOST_RETRIES))
    results = yield [_render(retry) for retry in retries]
    for retry, findings in zip(retries, results, strict=True):
        if all(finding.message in excused for finding in findings):
            return retry
    note = f"The likeliest resolution fails a check: {faults[0].message}"
    return replace(conflict.with_hunks([_undecided(hunk) for hunk in conflict.hunks]), note=note)


def _undecided(hunk: Hunk) -> Hunk:
    if not hunk.decision:
        return hunk
    return replace(hunk, decision=None, suggestions=tuple(dict.fromkeys((hunk.decision, *hunk.suggestions))))


def _alternatives(conflict: Conflict) -> Iterator[Conflict]:
    """The next likeliest files: one hunk's other answer, or one side throughout. A replaced answer is withdrawn."""
    hunks = conflict.hunks
    swaps = [{i: other} for i, hunk in enumerate(hunks) for other in hunk.suggestions if other != _first(hunk)]
    for side in SIDES if len(hunks) > 1 else ():
        same = ((i, p) for i, hunk in enumerate(hunks) for p in hunk.suggestions if p.text == hunk.side(side))
        swaps.append({i: proposal for i, proposal in same if proposal != _first(hunks[i])})

    def likelihood(swap: dict[int, Proposal]) -> float:
        return prod((other.odds or 0) / (_first(hunks[i]).odds or 1) for i, other in swap.items())

    for swap in sorted(filter(None, swaps), key=likelihood, reverse=True):
        yield conflict.with_hunks([_swapped(hunk, swap[i]) if i in swap else hunk for i, hunk in enumerate(hunks)])


def _swapped(hunk: Hunk, proposal: Proposal) -> Hunk:
    others = (other for other in hunk.suggestions if other not in (proposal, _first(hunk)))
    return replace(hunk, decision=None, suggestions=(proposal, *others))


def _trimmed(conflict: Conflict) -> Conflict:
    def trim(hunk: Hunk) -> Hunk:
        shown = () if hunk.decision else hunk.suggestions[:MAX_SUGGESTIONS]
        return replace(hunk, suggestions=tuple(replace(proposal, certain=False) for proposal in shown))

    conflict = conflict.with_hunks([trim(hunk) for hunk in conflict.hunks])
    return replace(conflict, suggestions=()) if conflict.status == "resolved" else conflict
