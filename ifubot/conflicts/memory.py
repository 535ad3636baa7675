"""How people settled the very same hunks before, read from history alone."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from ifubot.conflicts.case import HunkText, Remembered
from ifubot.conflicts.past_merges import MERGES_RECALLED, MOST_FIXES, ForkHistory, PastMerge, Sequel
from ifubot.conflicts.reading import read_conflicts
from ifubot.conflicts.resolutions import resolutions
from ifubot.conflicts.sides import Sides
from ifubot.errors import ExternalError
from ifubot.git import BOT, Repository
from ifubot.git.merge_tree import merge_tree
from ifubot.model import Commit, Conflict, Entry, Hunk, Parts


class _Source(NamedTuple):
    merge: PastMerge
    sequel: Sequel
    landed: bool


def recall(sides: Sides, conflicts: Sequence[Conflict], branch: str) -> dict[str, dict[HunkText, Remembered]]:
    """By path and hunk. What landed on this target overrides what is on IFU branches other than `branch`."""
    repo, wanted = sides.repo, {conflict.path: conflict for conflict in conflicts if conflict.hunks}
    memory: dict[str, dict[HunkText, Remembered]] = {conflict.path: {} for conflict in conflicts}
    sources = [*_landed(sides), *_on_other_branches(sides, branch)] if wanted else []
    suspects = [_files_merged(repo, source, wanted) for source in sources]
    repo.prefetch(entry.oid for pairs in suspects for pair in pairs.values() for entry in pair)
    for source, pairs in zip(sources, suspects, strict=True):
        blobs = repo.blobs(entry.oid for pair in pairs.values() for entry in pair)
        paths = {
            path
            for path, (fork, upstream) in pairs.items()
            if _may_recur(wanted[path].parts, blobs.get(fork.oid, b""), blobs.get(upstream.oid, b""))
        }
        with suppress(ExternalError):  # a clone that lacks an old file has only less to remember
            for path, text, remembered in _settled(repo, source, paths):
                memory[path].setdefault(text, remembered)
    return memory


def _landed(sides: Sides) -> Iterator[_Source]:
    history = ForkHistory(sides.fork_commits)
    for merge in history.merges[:MERGES_RECALLED]:
        yield _Source(merge, history.sequel(merge.commit), landed=True)


def _on_other_branches(sides: Sides, branch: str) -> Iterator[_Source]:
    for head in sides.other_ifus(branch):
        line = sides.repo.log("--first-parent", f"-{MOST_FIXES}", head, f"^{sides.fork}")[::-1]
        merges = [(index, commit) for index, commit in enumerate(line) if len(commit.parents) == 2]
        # On a branch that was updated, the newest merge only joins the old head to the new.
        for index, commit in merges[::-1][:2]:
            yield _Source(PastMerge(commit, *commit.parents), Sequel(line[index:], is_branch=True), landed=False)


def _is_persons(commit: Commit) -> bool:
    return BOT.email not in (commit.author.email, commit.committer.email)


def _files_merged(repo: Repository, source: _Source, wanted: Mapping[str, Conflict]) -> dict[str, tuple[Entry, Entry]]:
    """The fork's and upstream's file in an earlier merge, where a person may have settled a conflict between them."""
    if not any(map(_is_persons, source.sequel.commits)):
        return {}
    forks, upstreams = repo.entries(source.merge.fork, wanted), repo.entries(source.merge.upstream, wanted)
    pairs = {path: (forks[path], upstreams[path]) for path in forks if path in upstreams}
    # Where a side then had the file as the other or the base has it, there was no such conflict.
    return {path: pair for path, pair in pairs.items() if len({*pair, wanted[path].base}) == 3}


def _may_recur(parts: Parts, fork: bytes, upstream: bytes) -> bool:
    """Whether both earlier files have some hunk's side between the same lines. Spares redoing nearly every merge."""
    padded = (b"", *parts, b"")
    for before, hunk, after in zip(padded, padded[1:], padded[2:], strict=False):
        if isinstance(hunk, Hunk) and fork and upstream:
            lead = before[before.rfind(b"\n", 0, -1) + 1 :] if isinstance(before, bytes) else b""
            tail = after[: after.find(b"\n") + 1] if isinstance(after, bytes) else b""
            if lead + hunk.fork + tail in fork and lead + hunk.upstream + tail in upstream:
                return True
    return False


def _settled(repo: Repository, source: _Source, paths: set[str]) -> Iterator[tuple[str, HunkText, Remembered]]:
    _, fork, upstream = source.merge
    versions = _versions(repo, source.sequel.commits, paths) if paths else {}
    by_people = any(_is_persons(commit) for written in versions.values() for _, commit in written)
    if not (by_people and (bases := repo.merge_bases(fork, upstream))):
        return
    raw = merge_tree(repo, fork, upstream, *bases)
    for conflict in read_conflicts(repo, raw, {"fork": fork, "upstream": upstream}):
        answers = _answers(conflict.parts, versions.get(conflict.path, ()), source.sequel.is_branch)
        keys = [(hunk.base, hunk.fork, hunk.upstream) for hunk in conflict.hunks]
        ways = defaultdict(set)
        for index, (text, _) in answers.items():
            ways[keys[index]].add(text)
        for index, (text, commit) in answers.items():
            # Twin hunks that were settled in different ways say nothing of either.
            if text is not None and len(ways[keys[index]]) == 1 and _is_persons(commit):
                yield conflict.path, keys[index], Remembered(text, commit, source.landed)


def _versions(repo: Repository, line: Sequence[Commit], paths: set[str]) -> dict[str, list[tuple[bytes, Commit]]]:
    """Each file's successive contents, with the commits that wrote them."""
    written, held = [], dict[str, Entry]()
    for commit in line:
        before, held = held, repo.entries(commit.id, paths)
        written += [(path, entry.oid, commit) for path, entry in held.items() if entry != before.get(path)]
    blobs = repo.blobs(oid for _, oid, _ in written)
    versions = defaultdict(list)
    for path, oid, commit in written:
        versions[path].append((blobs.get(oid, b""), commit))
    return versions


def _answers(
    parts: Parts, versions: Sequence[tuple[bytes, Commit]], is_branch: bool
) -> dict[int, tuple[bytes | None, Commit]]:
    """By hunk, the first answer or, on a branch of its own, the last; with the commit that gave it."""
    answers: dict[int, tuple[bytes | None, Commit]] = {}
    for content, commit in versions:
        for index, text in enumerate(resolutions(parts, content)):
            earlier = answers[index][0] if index in answers else None
            if earlier is None or (is_branch and text != earlier):
                answers[index] = text, commit
    return answers
