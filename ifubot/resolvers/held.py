"""One side holds, or once held, the other's change, so its text is the later word."""

from collections.abc import Iterator

from msgspec.structs import replace

from ifubot.conflicts.spot import Spot
from ifubot.model import NAMED, OTHER, SIDES, Proposal, Side
from ifubot.resolvers.evidence import is_mistaken, is_reworked, is_tied, is_withdrawn, means_it, revives, taken_back
from ifubot.text.diff import squeeze, words
from ifubot.text.three_way import Items, distance, merge_tokens

_IMPORT = (b"#include", b"import", b"from")


def propose(spot: Spot) -> Iterator[Proposal]:
    found = {
        holder: [*_here(spot, holder), *_in_file(spot, holder), *_in_another_form(spot, holder)] for holder in SIDES
    }
    proven = {holder for holder in SIDES if any(proposal.certain for proposal in found[holder])}
    # Evidence that points both ways is a change made and taken back; only a person knows which came last.
    sound = len(proven) == 1 and not is_mistaken(spot, *proven)
    for holder in SIDES:
        yield from (replace(proposal, certain=proposal.certain and sound) for proposal in found[holder])


def _here(spot: Spot, holder: Side) -> Iterator[Proposal]:
    """In the very place of the hunk."""
    side, kept = OTHER[holder], spot.hunk.side(holder)
    if not spot.delta[side].size:
        return
    own, subject, change = spot.hunk.side(side), NAMED[holder].capitalize(), f"{NAMED[side]}'s change"
    if _includes(spot, side, kept):
        commits = tuple(step.commit for step in spot.behind[holder][:3])
        reason = f"{subject}'s text has all of {change} in it, and more."
        certain = holder == "upstream" and means_it(spot, side, kept)
        yield Proposal("already-there", reason, kept, certain=certain, commits=commits)
    steps = [step for step in reversed(spot.past[holder]) if not step.undone and step.after != kept]
    steps.sort(key=lambda step: taken_back(step, spot.past[holder]))
    bare = squeeze(own)
    same = next((step for step in steps if squeeze(step.after) == bare), None)
    if step := same or next((step for step in steps if _includes(spot, side, step.after)), None):
        reason = f"{subject} had {change} in {step.commit.id[:12]} and has moved on from it."
        # A fork that has deleted the same lines may yet have wanted them back; and upstream's text has been reviewed.
        certain = holder == "upstream" or bool(same and spot.delta[side].added)
        certain = certain and means_it(spot, side, step.after) and not taken_back(step, spot.past[holder])
        certain = certain and not revives(spot, side, kept)
        yield Proposal(
            "moved-past" if same else "moved-past-part", reason, kept, certain=certain, commits=(step.commit,)
        )


def _in_file(spot: Spot, holder: Side) -> Iterator[Proposal]:
    """Anywhere in the file, now or before."""
    side, kept, file = OTHER[holder], spot.hunk.side(holder), spot.file
    subject, added = NAMED[holder].capitalize(), spot.delta[side].telling
    history = spot.case.history.get(holder, ())
    absent = [line for line in added if line not in file.added[holder]]
    landings = [step for step in history if not (step.undone or step.added.isdisjoint(added))]
    if not added or not all(any(line in step.added for step in landings) for line in absent):
        return
    # A line that the base has already, such as a decorator, may have been added again for another reason.
    firm = holder == "upstream" and any(not file.lines["base"][line] for line in added)
    # So may a single statement, whose place is its meaning.
    firm = firm and (len(added) > 1 or added[0].startswith(_IMPORT) or is_tied(spot))
    firm = firm and not revives(spot, side, kept) and not (absent and is_withdrawn(spot))
    firm = firm and all(any(line in s.added and not taken_back(s, history) for s in landings) for line in absent)
    firm = firm or bool(not kept.strip() and spot.hunk.base.strip() and _moved_with_change(spot, holder))
    reason = f"{subject}'s file {'has had' if absent else 'has'} every line that {NAMED[side]} added here."
    commits = tuple(step.commit for step in landings[:3])
    yield Proposal("once-in-file" if absent else "elsewhere", reason, kept, certain=firm, commits=commits)


def _in_another_form(spot: Spot, holder: Side) -> Iterator[Proposal]:
    """As a pull request looks after review: a twin commit, the same new names, but other lines."""
    side, hunk, kept = OTHER[holder], spot.hunk, spot.hunk.side(holder)
    twins = [spot.twin(side, step) for step in spot.behind[side]]
    twinned = bool(twins) and all(twins)
    names = sorted(spot.coined[side], key=lambda name: (-len(name), name))
    in_file = bool(names) and spot.coined[side] <= spot.file.words[holder]
    alike = distance(hunk.fork, hunk.upstream) < min(distance(hunk.base, hunk.side(one)) for one in SIDES)
    if not (in_file or (twinned and alike)):
        return
    certain = holder == "upstream" and in_file and is_reworked(spot, twinned)
    commits = [twin for twin in twins if twin] or [step.commit for step in spot.behind[holder]]
    shown = ", ".join(f"`{name.decode()}`" for name in names[:3])
    signs = [f"every name that {NAMED[side]} brought ({shown})"] * in_file + ["a twin of each commit"] * twinned
    reason = f"{NAMED[holder].capitalize()} has this work in another form: it has {' and '.join(signs)}."
    yield Proposal("reworked", reason, kept, certain=certain, commits=tuple({c.id: c for c in commits}.values())[:3])


def _includes(spot: Spot, side: Side, text: bytes) -> bool:
    """Whether a text has every edit that a side made to the hunk."""

    def within(base: Items, own: Items, other: Items) -> Items | None:
        return other if not base and squeeze(b"".join(own)) in squeeze(b"".join(other)) else None

    new = spot.delta[side].new_words
    if not (all(word in text for word in new) and new <= words(text)):  # the first test is much the quicker
        return False
    merged = merge_tokens(spot.hunk.base, spot.hunk.side(side), text, within)
    return merged is not None and spot.essence(merged) == spot.essence(text)


def _moved_with_change(spot: Spot, holder: Side) -> bool:
    """Whether the holder has the other side's whole text somewhere that the base does not."""
    changed = squeeze(spot.hunk.side(OTHER[holder]))
    return spot.file.squeezed[holder].count(changed) > spot.file.squeezed["base"].count(changed)
