"""How people settled the very same hunks before, read from history alone."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

from ifubot.conflicts.case import HunkText, Remembered
from ifubot.conflicts.precedents import MOST_FIXES, PastMerge, follow_ups, recent_merges
from ifubot.conflicts.reading import read_conflicts
from ifubot.conflicts.resolutions import resolutions
from ifubot.conflicts.sides import Sides
from ifubot.errors import ExternalError
from ifubot.git import BOT
from ifubot.git.merge_tree import merge_tree
from ifubot.model import Commit, Conflict, Hunk
from ifubot.text.diff import lines


class _Source(NamedTuple):
    merge: PastMerge
    line: list[Commit]  # the merge and the commits on top of it, oldest first
    is_branch: bool  # the line is an IFU branch, so its end has the last word; else later work follows on it
    landed: bool


def recall(sides: Sides, conflicts: Sequence[Conflict]) -> dict[str, dict[HunkText, Remembered]]:
    """By path and hunk. What landed on this target overrides what is on another branch."""
    repo, wanted = sides.repo, {conflict.path: conflict for conflict in conflicts if conflict.hunks}
    memory: dict[str, dict[HunkText, Remembered]] = {conflict.path: {} for conflict in conflicts}
    sources = [*_landed(sides), *_on_other_branches(sides)] if wanted else []
    # Where a side then had the file as the base has it, there was no such conflict.
    bases = {conflict.base for conflict in wanted.values()}
    suspects = []
    for source in sources:
        forks, upstreams = (repo.entries(tree, wanted) for tree in source.merge[1:])
        pairs = {path: (forks[path], upstreams[path]) for path in forks if path in upstreams}
        suspects.append({path: pair for path, pair in pairs.items() if bases.isdisjoint(pair)})
    repo.prefetch(entry.oid for pairs in suspects for pair in pairs.values() for entry in pair)
    for source, pairs in zip(sources, suspects, strict=True):
        blobs = repo.blobs(entry.oid for pair in pairs.values() for entry in pair)
        paths = [p for p, pair in pairs.items() if _may_recur(wanted[p], *(blobs.get(e.oid, b"") for e in pair))]
        with suppress(ExternalError):  # a clone that lacks an old file has only less to remember
            for path, text, remembered in _settled(sides, source, paths) if paths else ():
                memory[path].setdefault(text, remembered)
    return memory


def _may_recur(conflict: Conflict, fork: bytes, upstream: bytes) -> bool:
    """A quick test, which spares redoing nearly every earlier merge."""
    parts = (b"", *conflict.parts, b"")
    for before, hunk, after in zip(parts, parts[1:], parts[2:], strict=False):
        if isinstance(hunk, Hunk):
            lead = b"".join(lines(before)[-1:]) if isinstance(before, bytes) else b""
            tail = after[: after.find(b"\n") + 1] if isinstance(after, bytes) else b""
            if fork and upstream and lead + hunk.fork + tail in fork and lead + hunk.upstream + tail in upstream:
                return True
    return False


def _landed(sides: Sides) -> Iterator[_Source]:
    return (_Source(merge, *follow_ups(sides, merge.commit), landed=True) for merge in recent_merges(sides))


def _on_other_branches(sides: Sides) -> Iterator[_Source]:
    for head in sides.other_ifus:
        line = sides.repo.log("--first-parent", f"-{MOST_FIXES}", head, f"^{sides.fork}")[::-1]
        merges = [(index, commit) for index, commit in enumerate(line) if len(commit.parents) == 2]
        # On a branch that was updated, the newest merge only joins the old head to the new.
        for index, commit in merges[::-1][:2]:
            yield _Source(PastMerge(commit, *commit.parents), line[index:], is_branch=True, landed=False)


def _settled(sides: Sides, source: _Source, paths: list[str]) -> Iterator[tuple[str, HunkText, Remembered]]:
    repo, (_, fork, upstream) = sides.repo, source.merge
    if not repo.merge_bases(fork, upstream):
        return
    then = read_conflicts(repo, merge_tree(repo, fork, upstream), {"fork": fork, "upstream": upstream})
    versions = [(commit, repo.entries(commit.id, paths)) for commit in source.line]
    blobs = repo.blobs(entry.oid for _, entries in versions for entry in entries.values())
    for conflict in (conflict for conflict in then if conflict.path in paths):
        answers: dict[int, tuple[bytes | None, Commit]] = {}
        for entry, steps in groupby([(held.get(conflict.path), commit) for commit, held in versions], itemgetter(0)):
            commit = next(steps)[1]
            for index, text in enumerate(resolutions(conflict.parts, blobs.get(entry.oid, b"")) if entry else ()):
                earlier = answers[index][0] if index in answers else None
                if earlier is None or (source.is_branch and text != earlier):
                    answers[index] = text, commit
        texts = [(hunk.base, hunk.fork, hunk.upstream) for hunk in conflict.hunks]
        for index, (text, commit) in answers.items():
            # Twin hunks that were settled in different ways say nothing of either.
            agreed = all(answers[other][0] == text for other in answers if texts[other] == texts[index])
            if text is not None and agreed and BOT.email not in (commit.author.email, commit.committer.email):
                yield conflict.path, texts[index], Remembered(text, commit, source.landed)
