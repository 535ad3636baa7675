"""Merge from a later base: a version that one side had, and that the other's text is nearer to than to the base."""

from collections.abc import Iterator

from ifubot.conflicts.spot import Spot
from ifubot.model import NAMED, OTHER, SIDES, Proposal
from ifubot.text.tallies import line_counts
from ifubot.text.three_way import distance, keep_both, merge_finely

_SHORTLIST = 3  # versions compared token by token, which is slow, once all have been compared by their lines


def propose(spot: Spot) -> Iterator[Proposal]:
    hunk = spot.hunk
    for holder in SIDES:
        own = hunk.side(OTHER[holder])
        steps = [step for step in spot.past[holder] if not step.undone]
        if len(steps) > _SHORTLIST:
            wanted = set(line_counts(own))
            steps = sorted(steps, key=lambda step: len(wanted.symmetric_difference(line_counts(step.after))))
        step = min(steps[:_SHORTLIST], key=lambda step: distance(step.after, own), default=None)
        if step and 0 < distance(step.after, own) < distance(hunk.base, own):
            merged = merge_finely(step.after, hunk.fork, hunk.upstream, keep_both("fork"))
            reason = f"Both sides' changes since {NAMED[holder]}'s {step.commit.id[:12]}, which both resemble."
            if merged is not None:
                yield Proposal(f"since-{holder}-version", reason, merged, commits=(step.commit,))
