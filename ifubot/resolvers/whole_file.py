"""Conflicts without markers: deletions, submodules, and files in a directory that moved."""

from collections.abc import Iterator

from ifubot.conflicts.case import Case, Revision
from ifubot.conflicts.spot import Delta
from ifubot.model import NAMED, OTHER, Proposal, Side
from ifubot.resolvers.evidence import taken_back
from ifubot.text.layout import essence
from ifubot.text.three_way import merge_tokens

# Measured on the replay; docs/benchmarks.md has the method.
_ODDS_OF_DELETING = {"deleted-by-upstream": 0.69, "deleted-by-fork": 0.88}
_ODDS_OF_PIN = {"fork": 0.5, "upstream": 0.14}


def deleted_by_fork(case: Case) -> Iterator[Proposal]:
    if case.conflict.kind != "deleted-by-fork":
        return
    if case.precedents and (last := case.precedents[0]).absent and last.took == "fork":
        reason = f"The fork deleted this file, and its merge {last.commit.id[:12]} kept it deleted."
        yield Proposal("kept-deleted", reason, side="fork", certain=True, commits=(last.commit,))
    odds = _ODDS_OF_DELETING["deleted-by-fork"]
    yield Proposal(
        "delete", "The fork deleted this file. Upstream's changes to it are dropped.", side="fork", odds=odds
    )
    yield Proposal("restore", "Bring the file back as upstream has it.", side="upstream", odds=round(1 - odds, 2))


def deleted_by_upstream(case: Case) -> Iterator[Proposal]:
    if case.conflict.kind != "deleted-by-upstream":
        return
    if landing := _landing(case):
        reason = f"Upstream had all of the fork's change in {landing.commit.id[:12]}, and then deleted the file."
        yield Proposal("moved-past", reason, side="upstream", certain=True, commits=(landing.commit,))
    odds = _ODDS_OF_DELETING["deleted-by-upstream"]
    yield Proposal("delete", "Upstream deleted this file. The fork's changes go with it.", side="upstream", odds=odds)
    yield Proposal(
        "restore", "Keep the fork's file, which upstream no longer has.", side="fork", odds=round(1 - odds, 2)
    )


def _landing(case: Case) -> Revision | None:
    """The upstream commit in force whose file has every edit of the fork's."""
    history, own = case.history.get("upstream", ()), Delta.between(case.base, case.fork)
    changes = (change for step in case.history.get("fork", ()) for change in step.commit.changes)
    if not own.telling or any(change.path == case.path and not change.old for change in changes):
        return None  # a file that the fork renamed is wanted under its new name
    for step in reversed(history):
        if step.after and not (step.undone or step.added.isdisjoint(own.telling) or taken_back(step, history)):
            merged = merge_tokens(case.base, case.fork, step.after)
            if merged is not None and essence(case.path, merged) == essence(case.path, step.after):
                return step
    return None


def submodule(case: Case) -> Iterator[Proposal]:
    if side := case.descendant:
        reason = f"{NAMED[side].capitalize()}'s commit of the submodule contains {NAMED[OTHER[side]]}'s."
        yield Proposal("submodule", reason, side=side, certain=True)
    elif case.conflict.kind == "submodule" and case.conflict.fork and case.conflict.upstream:
        for side in OTHER:
            reason = f"{NAMED[side].capitalize()}'s commit. It is not known to contain {NAMED[OTHER[side]]}'s."
            yield Proposal(f"take-{side}", reason, side=side, odds=_ODDS_OF_PIN[side])


def moved_directory(case: Case) -> Iterator[Proposal]:
    conflict = case.conflict
    if conflict.kind == "directory-rename" and bool(conflict.fork) != bool(conflict.upstream):
        mover: Side = "upstream" if conflict.fork else "fork"
        rest = "Nothing that the fork wrote names" if case.moves_freely else "Mend what names"
        reason = f"The file moves with its directory, as {NAMED[mover]} moved the rest. {rest} its old path."
        yield Proposal("follow-directory", reason, side=mover, certain=case.moves_freely)
        yield Proposal("stay", "Leave the file at its old path.", side=OTHER[mover])
