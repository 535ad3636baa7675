"""One side holds, or once held, the other's change, so its text is the later word."""

from collections.abc import Iterator
from dataclasses import replace

from ifubot.conflicts.case import Revision
from ifubot.conflicts.spot import TELLING, Spot
from ifubot.model import NAMED, OTHER, SIDES, Proposal, Side
from ifubot.text.diff import squeeze, words
from ifubot.text.three_way import Items, distance, merge_tokens


def propose(spot: Spot) -> Iterator[Proposal]:
    found = {
        holder: [*_here(spot, holder), *_in_file(spot, holder), *_in_another_form(spot, holder)] for holder in SIDES
    }
    proven = {holder for holder in SIDES if any(proposal.certain for proposal in found[holder])}
    for holder in SIDES:
        # Evidence that points both ways is a change made and taken back; only a person knows which came last.
        yield from (replace(proposal, certain=proposal.certain and len(proven) == 1) for proposal in found[holder])


def _here(spot: Spot, holder: Side) -> Iterator[Proposal]:
    """In the very place of the hunk."""
    side, kept = OTHER[holder], spot.hunk.side(holder)
    if not spot.delta[side].size:
        return
    subject, change = NAMED[holder].capitalize(), f"{NAMED[side]}'s change"
    # A fork that has deleted the same lines may yet have wanted them back; and upstream's text has been reviewed.
    firm = holder == "upstream" or (bool(spot.delta[side].added) and not _revives(spot, side, kept))
    if _includes(spot, side, kept):
        commits = tuple(step.commit for step in spot.behind[holder][:3])
        reason = f"{subject}'s text has all of {change} in it, and more."
        yield Proposal("already-there", reason, kept, certain=holder == "upstream", commits=commits)
    steps = [step for step in reversed(spot.past[holder]) if not step.undone and step.after != kept]
    same = next((step for step in steps if squeeze(step.after) == squeeze(spot.hunk.side(side))), None)
    if step := same or next((step for step in steps if _includes(spot, side, step.after)), None):
        reason = f"{subject} had {change} in {step.commit.id[:12]} and has moved on from it."
        certain = firm and (holder == "upstream" or bool(same)) and not _taken_back(spot, holder, step)
        yield Proposal(
            "moved-past" if same else "moved-past-part", reason, kept, certain=certain, commits=(step.commit,)
        )


def _includes(spot: Spot, side: Side, text: bytes) -> bool:
    """Whether a text has every edit that a side made to the hunk."""

    def within(base: Items, own: Items, other: Items) -> Items | None:
        return other if not base and squeeze(b"".join(own)) in squeeze(b"".join(other)) else None

    if not spot.delta[side].new_words <= words(text):
        return False
    merged = merge_tokens(spot.hunk.base, spot.hunk.side(side), text, within)
    return merged is not None and spot.essence(merged) == spot.essence(text)


def _revives(spot: Spot, side: Side, text: bytes) -> bool:
    return any(len(line) >= TELLING and line in squeeze(text) for line in spot.delta[side].removed)


def _taken_back(spot: Spot, holder: Side, landing: Revision) -> bool:
    """A revert that does not call itself one: a later commit restores the text from before the landing."""
    later = spot.past[holder][: spot.past[holder].index(landing)]
    return any(step.after == landing.before and step.before == landing.after for step in later[:1])


def _in_file(spot: Spot, holder: Side) -> Iterator[Proposal]:
    """Anywhere in the file, now or before."""
    side, kept, file = OTHER[holder], spot.hunk.side(holder), spot.file
    subject, added = NAMED[holder].capitalize(), spot.delta[side].telling
    history = [step for step in spot.case.history.get(holder, ()) if not step.undone]
    # A line that the base has already, such as a decorator, may have been added again for another reason.
    firm = holder == "upstream" and any(not file.lines["base"][line] for line in added)
    firm = firm and not _revives(spot, side, kept)
    firm = firm or bool(added and not kept.strip() and spot.hunk.base.strip() and _moved_with_change(spot, holder))
    absent = [line for line in added if file.lines[holder][line] <= file.lines["base"][line]]
    if added and all(any(line in step.added for step in history) for line in absent):
        commits = tuple(step.commit for step in history if not step.added.isdisjoint(added))[:3]
        reason = f"{subject}'s file {'has had' if absent else 'has'} every line that {NAMED[side]} added here."
        yield Proposal("once-in-file" if absent else "elsewhere", reason, kept, certain=firm, commits=commits)


def _moved_with_change(spot: Spot, holder: Side) -> bool:
    """Whether the holder has the other side's whole text somewhere that the base does not."""
    changed = squeeze(spot.hunk.side(OTHER[holder]))
    return squeeze(getattr(spot.case, holder)).count(changed) > squeeze(spot.case.base).count(changed)


def _in_another_form(spot: Spot, holder: Side) -> Iterator[Proposal]:
    """As a pull request looks after review: a twin commit, the same new names, but other lines."""
    side, hunk, kept = OTHER[holder], spot.hunk, spot.hunk.side(holder)
    twins = [spot.twin(side, step) for step in spot.behind[side]]
    twinned = bool(twins) and all(twins)
    names = sorted(spot.coined[side], key=lambda name: (-len(name), name))
    in_file = bool(names) and spot.coined[side] <= spot.file.words[holder]
    in_place = spot.delta[side].new_words <= words(kept)
    alike = distance(hunk.fork, hunk.upstream) < min(distance(hunk.base, hunk.side(one)) for one in SIDES)
    if not (in_file or (twinned and alike)):
        return
    certain = holder == "upstream" and in_file and (twinned or in_place)
    commits = [twin for twin in twins if twin] or [step.commit for step in spot.behind[holder]]
    shown = ", ".join(f"`{name.decode()}`" for name in names[:3])
    signs = [f"every name that {NAMED[side]} brought ({shown})"] * in_file + ["a twin of each commit"] * twinned
    reason = f"{NAMED[holder].capitalize()} has this work in another form: it has {' and '.join(signs)}."
    yield Proposal("reworked", reason, kept, certain=certain, commits=tuple({c.id: c for c in commits}.values())[:3])
