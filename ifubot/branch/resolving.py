"""Settle what a branch leaves to a person. Each function gives a Step, and `commit_step` makes that the person's."""

import difflib
from codecs import BOM_UTF8
from collections.abc import Collection, Mapping
from typing import Literal, NoReturn

from msgspec import Struct

from ifubot.branch.carrying import carry
from ifubot.branch.gate import as_finding, assess
from ifubot.branch.hunks import CurrentFile
from ifubot.branch.overlay import is_unread, outcome, paths_of
from ifubot.branch.records import fingerprints
from ifubot.branch.state import State
from ifubot.conflicts.reading import read_conflicts
from ifubot.errors import InputError
from ifubot.git.merge_tree import merge_tree
from ifubot.merging import hunk_edits, whole_file_edits
from ifubot.model import Conflict, Edits, File, Hunk, Proposal, Side, Signature
from ifubot.pipeline import BLOCKING_REVIEWS
from ifubot.text.diff import newline
from ifubot.text.markers import render
from ifubot.trailers import quote, with_trailers

Choice = Side | Literal["both"]
_NAMES = {"fork": "the fork's side", "upstream": "upstream's side", "both": "both sides"}


class Step(Struct, frozen=True):
    subject: str
    edits: Edits = {}
    decides: tuple[str, ...] = ()
    waives: Mapping[str, str] = {}  # by fingerprint, the reason


def commit_step(state: State, step: Step, author: Signature) -> str:
    """The new head. No ref moves."""
    trailers = [*(("Resolve", path) for path in step.decides), *(("Waive", f"{k} {v}") for k, v in step.waives.items())]
    head = state.repo.commit(state.branch.head)
    tree = state.repo.edit_tree(head.tree, step.edits)
    return state.repo.commit_tree(tree, [head.id], with_trailers(step.subject, trailers), author, author)


def accept(state: State, path: str | None = None, hunk: int | None = None, suggestion: int | None = None) -> Step:
    """Accept a suggestion: for one hunk, for what is left of one file, or every first one. Both count from 1."""
    if path is None and (hunk is not None or suggestion is not None):
        raise InputError("--hunk and --suggestion need a PATH. `ifubot resolve` lists them.")
    conflicts = state.left if path is None else [_conflict(state, path)]
    found = {c.path: edits for c in conflicts if (edits := _accepted(state, c, hunk, suggestion, path is not None))}
    if not found:
        where = "this branch" if path is None else path
        raise InputError(f"There is no suggestion left to accept in {where}. Use `take` or `edit` for what is open.")
    edits = {path: edit for each in found.values() for path, edit in each.items()}
    place = _place(next(iter(found)), hunk) if len(found) == 1 else f"{len(found)} files"
    return Step(f"Accept what ifubot suggested for {place}", edits, tuple(found))


def _accepted(state: State, conflict: Conflict, hunk: int | None, suggestion: int | None, named: bool) -> Edits:
    def pick(suggestions: tuple[Proposal, ...], place: str) -> Proposal:
        if not 0 < (number := 1 if suggestion is None else suggestion) <= len(suggestions):
            raise InputError(f"There is no suggestion {number} for {place}: it has {len(suggestions) or 'none'}.")
        return suggestions[number - 1]

    if hunk is None and conflict.suggestions and conflict.status != "resolved":
        chosen = pick(conflict.suggestions, conflict.path)
        edits = outcome(conflict, chosen.side) if chosen.side else whole_file_edits(conflict, chosen)
        return _under_patches(state, edits)
    hunks = {index: h for index, h in _hunks(conflict, hunk).items() if h.suggestions or hunk is not None}
    answers = {index: pick(h.suggestions, _place(conflict.path, index + 1)).text for index, h in hunks.items()}
    return _answered(state, conflict, answers, named) if answers else {}


def take(state: State, choice: Choice, path: str, hunk: int | None = None) -> Step:
    """Take a side for one hunk, for the hunks that are left, for a conflict without markers or a withheld path."""
    subject = f"Take {_NAMES[choice]} of {_place(path, hunk)}"
    if choice == "upstream" and hunk is None and any(c.path == path for c in state.merged.merge.withheld):
        return Step(subject, _under_patches(state, _released(state, path)), (path,))
    conflict = _conflict(state, path)
    if conflict.parts or hunk is not None:
        if not (hunks := _hunks(conflict, hunk)):
            raise InputError(f"{path} is resolved already. To change one of its hunks, add --hunk N.")
        answers = {
            index: _both(conflict, each) if choice == "both" else each.side(choice) for index, each in hunks.items()
        }
        return Step(subject, _answered(state, conflict, answers), (path,))
    if not conflict.outcomes:
        raise InputError(f"{path}: {conflict.note} Redo that and commit, or use `ifubot resolve done` to do without.")
    if is_unread(conflict):
        raise InputError(f"{path}: {conflict.note} A whole side would undo clean changes. Use `ifubot resolve edit`.")
    if choice == "both":
        raise InputError(f"{path} has no hunks to join. {conflict.detail} Take `fork` or `upstream`.")
    return Step(subject, _under_patches(state, outcome(conflict, choice)), (path,))


def done(state: State, path: str) -> Step:
    """Decide that a conflict without markers is right as the branch has it."""
    conflict = _conflict(state, path)
    if conflict.status == "resolved":
        raise InputError(f"{path} is resolved already.")
    if conflict.parts or (conflict.outcomes and is_unread(conflict)):
        raise InputError(f"{path} still has conflict markers on the branch. Take a side, or edit it and commit.")
    return Step(f"Keep {quote(path)} as it is", decides=(path,))


def waive(state: State, kind: str, path: str, reason: str, line: int | None = None) -> Step:
    """Waive the blocking findings of one kind in one file, or a failed patch: kind `patch`, with its name as path."""
    if not (reason := " ".join(reason.split())):
        raise InputError("A waiver needs a reason that a reviewer can read. Give --reason TEXT.")
    result = assess(state, reviews=BLOCKING_REVIEWS)
    blocking = [finding for finding in (*result.findings, *map(as_finding, result.patches)) if finding.blocking]
    chosen = [f for f in blocking if (f.kind, f.path or ".") == (kind, path) and line in (None, f.line)]
    if not chosen:
        others = ", ".join(list(dict.fromkeys(f"{f.kind} {f.path or '.'}" for f in blocking))[:10]) or "none"
        where = path if line is None else f"{path}:{line}"
        raise InputError(f"There is no blocking finding of kind '{kind}' in {where}. Those that block: {others}.")
    waives = dict.fromkeys(fingerprints(state.merged.plan, result.head, chosen), reason)
    return Step(f"Waive {quote(kind)} in {quote(path)}", waives=waives)


def _place(path: str, hunk: int | None) -> str:
    return quote(path) if hunk is None else f"hunk {hunk} of {quote(path)}"


def _conflict(state: State, path: str) -> Conflict:
    by_path = {other: c for c in state.conflicts for other in paths_of(c)} | {c.path: c for c in state.conflicts}
    if path not in by_path:
        _refuse(path, by_path, {change.path for change in state.merged.merge.withheld})
    return by_path[path]


def _refuse(path: str, conflicts: Collection[str], withheld: Collection[str]) -> NoReturn:
    if path in withheld:
        raise InputError(
            f"{path} is a kept path, so it is the fork's already. `take upstream` takes what was withheld."
        )
    known = [*conflicts, *withheld]
    elsewhere = [other for other in known if other.endswith(f"/{path}") or path.endswith(f"/{other}")]
    near = elsewhere or difflib.get_close_matches(path, known, 1)
    hint = f"Did you mean {near[0]}?" if near else "`ifubot resolve` lists them, with paths from the repository's root."
    raise InputError(f"'{path}' is not one of this merge's conflicts. {hint}")


def _hunks(conflict: Conflict, number: int | None) -> dict[int, Hunk]:
    """By index: the hunk with this number, or all that are left."""
    hunks = conflict.hunks
    if number is None:
        return {} if conflict.decision else {index: hunk for index, hunk in enumerate(hunks) if not hunk.decision}
    if not 0 < number <= len(hunks):
        has = f"Its hunks are numbered 1 to {len(hunks)}." if hunks else "It has no markers, so leave out --hunk."
        raise InputError(f"{conflict.path} has no hunk {number}. {has}")
    return {number - 1: hunks[number - 1]}


def _both(conflict: Conflict, hunk: Hunk) -> bytes:
    second = hunk.upstream.removeprefix(BOM_UTF8) if hunk.fork else hunk.upstream  # a BOM belongs only at the start
    if not second or hunk.fork[-1:] in b"\n":
        return hunk.fork + second
    return hunk.fork + newline(render(conflict.parts, lambda each: each.fork + each.upstream)) + second


def _answered(state: State, conflict: Conflict, answers: Mapping[int, bytes], strict: bool = True) -> Edits:
    """Replace hunks where they stand in the head's file. Unless `strict`, pass over those that people are editing."""
    path, head = conflict.path, state.branch.head
    if (content := state.repo.files(head, [path]).get(path)) is None:
        raise InputError(f"{path} is no longer a file on the branch. Restore it with `ifubot resolve edit`.")
    file = CurrentFile(conflict.parts, content)
    placed = {index: answer for index, answer in answers.items() if file.places[index].span}
    if strict and (lost := sorted(answers.keys() - placed.keys())):
        raise InputError(
            f"Replacing hunk {lost[0] + 1} of {path} would undo edits in or around it. Use `ifubot resolve edit`."
        )
    return {path: File(file.with_answers(placed), state.repo.entries(head, [path])[path].mode)} if placed else {}


def _released(state: State, path: str) -> Edits:
    """What the merge would have made of a kept path, with upstream's side where the two clash."""
    repo, sides = state.repo, state.merged.plan.sides
    raw = merge_tree(repo, sides.fork, sides.upstream)
    for conflict in read_conflicts(repo, raw, {"fork": sides.fork, "upstream": sides.upstream}):
        if conflict.path == path:
            return hunk_edits(conflict, lambda hunk: hunk.upstream) or outcome(conflict, "upstream")
    return {path: repo.entries(raw.tree, [path]).get(path)}


def _under_patches(state: State, edits: Edits) -> Edits:
    """Edits to the merge, with what carried patches do to the same paths done again on top."""
    repo, merge = state.repo, state.redone.merge
    if all(edits.keys().isdisjoint(patch.paths) for patch in state.redone.patches):
        return edits
    edited = repo.commit_tree(repo.edit_tree(merge.tree, edits), [], "edited")
    tree = carry(repo, merge.commit, state.redone.head, edited, edits.keys()).tree
    return {**dict.fromkeys(edits), **repo.entries(tree, edits.keys())}
