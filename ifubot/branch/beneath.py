"""What a branch's own commits left unsettled before its merge. The checks excuse whatever a parent of the merge had."""

from collections.abc import Collection, Iterator

from msgspec.structs import replace

from ifubot.branch.history import Branch
from ifubot.branch.records import read_records
from ifubot.checks.files import Candidate, check_files
from ifubot.git import Repository
from ifubot.model import Finding
from ifubot.text.markers import OWN_OPENING, SIGNS
from ifubot.trailers import read_trailers


def findings_beneath(repo: Repository, branch: Branch, decided: Collection[str]) -> Iterator[Finding]:
    """`decided` are the paths that people changed or named after the merge."""
    if not branch.start:
        return
    marked = list(_markers(repo, branch, branch.start))
    yield from marked
    for path in sorted(_undecided(repo, branch).difference(decided, (finding.path for finding in marked))):
        message = "An earlier IFU on this branch left this conflict to a person, and nobody has decided it."
        yield Finding(path, 0, "undecided-conflict", True, message)


def _markers(repo: Repository, branch: Branch, start: str) -> Iterator[Finding]:
    """Those in the head that neither the start nor the merged side had."""
    own, merged = branch.merge.parents
    origins = {change.path: change.old_path for change in repo.changes(start, own, renames=True) if change.new}
    suspects = [path for path, text in repo.files(own, origins).items() if any(sign in text for sign in SIGNS)]
    moved = {change.old_path: change.path for change in repo.changes(own, branch.head, renames=True) if suspects}
    candidates = []
    for path in suspects:
        now = moved.get(path, path)
        places = ((branch.head, now), (start, origins[path]), (merged, now))
        head, before, other = (repo.files(commit, [name]).get(name, b"") for commit, name in places)
        candidates.append(Candidate(now, head, before, before, other))
    return (finding for found in check_files(candidates) for finding in found if finding.kind == "conflict-marker")


def _undecided(repo: Repository, branch: Branch) -> set[str]:
    """What earlier IFUs left without markers. Those that they left in markers are settled once the markers are gone."""
    own = f"{branch.start}..{branch.merge.parents[0]}"
    line = repo.log("--first-parent", "--diff-merges=off", own, changes=True)[::-1]
    waiting: set[str] = set()
    for index, merge in enumerate(line):
        if read_trailers(merge.message, "Merge"):
            unsettled = read_trailers(merge.message, "Unsettled")
            marked = [path for path, text in repo.files(merge.id, unsettled).items() if OWN_OPENING in text]
            records = read_records(repo, replace(branch, merge=merge, later=tuple(line[index + 1 :])))
            waiting |= set(unsettled).difference(marked, records.decided).union(records.uncarried)
    return waiting
