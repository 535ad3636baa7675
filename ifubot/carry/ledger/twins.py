"""Find the upstream commit that holds a fork commit's change: by message, by equal patch, or by its lines."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import chain

from msgspec import Struct

from ifubot.carry.ledger.footprints import LAYOUT, Footprints, shared, total
from ifubot.formats.landings import Landings, Tie
from ifubot.model import Change, Commit, Entry
from ifubot.text.tallies import stripped_lines

_CANDIDATES = 4  # upstream commits on the same files whose patches are compared, nearest in time first
_NEAR = 60 * 86_400  # seconds, within which another author may have landed the same patch
_ENOUGH = 0.8  # of a commit's new lines
_FEWEST_BYTES = 30  # of new lines; less may be chance

Versions = Mapping[str, list[tuple[Commit, Change]]]  # upstream's changes to each path, oldest first


class Twins(Struct):
    prints: Footprints
    landings: Landings
    history: Sequence[Commit]  # upstream's, newest first, with their changes

    def find(self, commits: Sequence[Commit]) -> dict[str, Tie]:
        told = {commit.id: self.landings.ties(commit) for commit in commits}
        found = {commit: ties[0] for commit, ties in told.items() if ties and ties[0].strong}
        if not (rest := [commit for commit in commits if commit.id not in found and commit.changes]):
            return found
        versions: dict[str, list[tuple[Commit, Change]]] = defaultdict(list)
        paths = {change.path for commit in rest for change in commit.changes}
        for other in reversed(self.history):
            for change in other.changes:
                if change.path in paths:
                    versions[change.path].append((other, change))
        found |= self._by_patch(rest, versions, told)
        return found | self._by_lines([commit for commit in rest if commit.id not in found], versions)

    def _by_patch(self, commits: Sequence[Commit], versions: Versions, told: Mapping[str, list[Tie]]) -> dict[str, Tie]:
        """An equal patch; or a message that hints, borne out by half of the lines."""
        rivals = {commit.id: _candidates(commit, versions, told[commit.id]) for commit in commits}
        self.prints.load(change for each in rivals.values() for _, changes in each for change in changes)
        found = {}
        for commit in commits:
            own, hints = self.prints.of_commit(commit), {tie.commit.id: tie for tie in told[commit.id]}
            for other, changes in rivals[commit.id]:
                others = self.prints.of(changes)
                if own == others and any(LAYOUT not in lines for lines in own.values()):
                    found[commit.id] = Tie(other, "same patch", True)
                    break
                if other.id in hints and 2 * shared(own, others) >= total(own):
                    found.setdefault(commit.id, hints[other.id])
        return found

    def _by_lines(self, commits: Sequence[Commit], versions: Versions) -> dict[str, Tie]:
        """Where upstream's files now have a commit's new lines, bisect to the commit that brought them."""
        novel = {commit.id: self.prints.novel(commit) for commit in commits}
        paths = {path for files in novel.values() for path in files if versions.get(path)}
        present = self._read({path: versions[path][-1][1].new for path in paths})
        searches, evidence = {}, {}
        for commit, files in novel.items():
            there = {path: texts & present[path] for path, texts in sorted(files.items()) if path in present}
            found, wanted = (sum(map(len, each.values())) for each in (there, files))
            if found >= _ENOUGH * wanted and sum(map(len, chain(*there.values()))) >= _FEWEST_BYTES:
                path = max(there, key=lambda path: len(there[path]))
                evidence[commit] = f"upstream has {found} of its {wanted} new lines"
                searches[commit] = _Search(versions[path], there[path])
        while running := {commit: search for commit, search in searches.items() if search.lacks + 1 < search.has}:
            for commit, texts in self._read({commit: search.probe for commit, search in running.items()}).items():
                running[commit].narrow(texts)
        return {
            commit: Tie(search.versions[search.has][0], evidence[commit], False)
            for commit, search in searches.items()
            if search.has >= 0
        }

    def _read(self, entries: Mapping[str, Entry | None]) -> dict[str, set[bytes]]:
        contents = self.prints.repo.contents(entries.values())
        return {key: set(stripped_lines(contents.get(entry, b""))) for key, entry in entries.items()}


class _Search:
    """A bisection over one file's versions. Number -1 is the file before the first of them."""

    def __init__(self, versions: list[tuple[Commit, Change]], texts: frozenset[bytes]) -> None:
        self.versions, self.texts = versions, texts
        self.lacks, self.has = -2, len(versions) - 1

    @property
    def probe(self) -> Entry | None:
        middle = (self.lacks + self.has) // 2
        return self.versions[middle][1].new if middle >= 0 else self.versions[0][1].old

    def narrow(self, texts: set[bytes]) -> None:
        middle = (self.lacks + self.has) // 2
        if len(self.texts & texts) >= _ENOUGH * len(self.texts):
            self.has = middle
        else:
            self.lacks = middle


def _may_be_twin(commit: Commit, other: Commit) -> bool:
    return other.author.name == commit.author.name or abs(other.author.time - commit.author.time) < _NEAR


def _candidates(commit: Commit, versions: Versions, hints: Sequence[Tie]) -> list[tuple[Commit, list[Change]]]:
    paths, hinted = {change.path for change in commit.changes}, {tie.commit.id for tie in hints}
    rarest = min(sorted(paths), key=lambda path: len(versions.get(path, ())))
    touching = [other for other, _ in versions.get(rarest, ()) if _may_be_twin(commit, other)]
    covering = [other for other in touching if paths <= {change.path for change in other.changes}]
    nearest = sorted(
        {other.id: other for other in (*(tie.commit for tie in hints), *covering)}.values(),
        key=lambda other: (
            other.id not in hinted,
            other.author.name != commit.author.name,
            abs(other.author.time - commit.author.time),
        ),
    )
    return [(other, [change for change in other.changes if change.path in paths]) for other in nearest[:_CANDIDATES]]
