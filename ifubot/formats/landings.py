"""What commit messages say about pull requests, cherry-picks, reverts and relands."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ifubot.model import Commit

_LONGEST_SUBJECT = 500
_MOST_NAMESAKES = 5  # a subject that more commits share, such as "Update submodule", tells none of them apart
_NUMBER = re.compile(r"\((?:[\w./-]{0,100})#(\d{1,9})\)")
_LINK = r"\S*?(?:/pull/|/issues/|#)(\d{1,9})\b"
_RESOLVED = re.compile(rf"\n(?i:Pull[ -]Request(?: resolved)?): {_LINK}")
_PICKED = re.compile(r"\(cherry[ -]picked from commit ([0-9a-fA-F]{7,64})\)")
_REVISION = re.compile(r"\nDifferential Revision: \S*?\b(D\d+)")
_REVERTS_COMMIT = re.compile(r"\nThis reverts commit ([0-9a-f]{7,64})\b")
_REVERTS_NUMBER = re.compile(rf"\nRevert(?:ed|s) {_LINK}")
_TAGS = r"(?:\[[^\]]*\][\s:-]*)*"
_PREFIX = rf"(?>{_TAGS}(?:SWDEV-\d+[\s:-]*{_TAGS})?)"
_PREFIXES = re.compile(f"^{_PREFIX}", re.IGNORECASE)
_UNDOES = re.compile(rf'{_PREFIX}(?:revert|back out):? (?:(D\d+): (.*)|"(.*)"|(?:PR )?#(\d{{1,9}})\b)', re.IGNORECASE)
_REDOES = re.compile(r'(?:re-?apply|re-?land)(?: of)?:? (?:"(.*)"|(.*))', re.IGNORECASE)
_RELAND_TAG = re.compile(r"\[re-?(?:land|apply)", re.IGNORECASE)


def pull_requests(commit: Commit) -> list[int]:
    """The numbers that a commit landed under, surest first. A revert does not own those that it quotes."""
    subject = commit.subject[:_LONGEST_SUBJECT]
    if _undoing(subject):
        subject = subject.rpartition('"')[2]
    return list(dict.fromkeys(map(int, (*_RESOLVED.findall(commit.message), *_NUMBER.findall(subject)))))


def mentioning(numbers: Iterable[int], ids: Iterable[str] = ()) -> list[str]:
    """Options for `git log` that select at least the commits which name one of these pull requests or commits."""
    texts = [*(f"{sign}{number}" for number in numbers for sign in ("#", "/pull/")), *ids]
    return ["--fixed-strings", *(f"--grep={text}" for text in sorted(set(texts)))]


def picked_from(commit: Commit) -> list[str]:
    """The commit ids, full or short, in `(cherry picked from commit …)` lines."""
    return [source.lower() for source in _PICKED.findall(commit.message)]


def is_pick(commit: Commit) -> bool:
    """Whether the message shows that the commit landed elsewhere first."""
    return bool(picked_from(commit) or _RESOLVED.search(commit.message) or pull_requests(commit)[1:])


def bare_subject(subject: str) -> str:
    """In lower case, without pull request numbers, prefixes such as `[release/2.9]`, or a reland's wrapping."""
    subject = _PREFIXES.sub("", _NUMBER.sub("", subject[:_LONGEST_SUBJECT]).strip())
    if again := _REDOES.match(subject):
        return bare_subject(again[1] or again[2] or "")
    return " ".join(subject.lower().split()).rstrip(".")


def reverted_ids(commit: Commit) -> list[str]:
    """The commit ids, full or short, in `This reverts commit …` lines."""
    return _REVERTS_COMMIT.findall(f"\n{commit.message}")


def _undoing(subject: str) -> re.Match[str] | None:
    return _UNDOES.match(subject, 0, _LONGEST_SUBJECT)


class Tie(NamedTuple):
    """Why a fork commit is taken for the same change as an upstream commit."""

    commit: Commit
    evidence: str
    strong: bool


class Landings:
    """An index over a range of commits, which are given newest first."""

    def __init__(self, commits: Sequence[Commit]) -> None:
        self.undone: dict[str, Commit] = {}  # every commit that was reverted, relanded or not, and its revert
        self.relanded: dict[str, Commit] = {}  # those of them whose change came back, and the landing in force
        self._index: dict[str, list[Commit]] = defaultdict(list)  # oldest first
        self._order = {commit.id: place for place, commit in enumerate(reversed(commits))}
        self._targets: dict[str, list[Commit]] = {}
        self._successor: dict[str, Commit] = {}
        for commit in reversed(commits):
            self._add(commit)
        for original in self.undone:
            landing = self._successor.get(original)
            while landing and landing.id in self.undone:
                landing = self._successor.get(landing.id)
            if landing:
                self.relanded[original] = landing
        self.reverted = {original: by for original, by in self.undone.items() if original not in self.relanded}

    def find(self, commit_id: str) -> Commit | None:
        """The commit with this full or short id."""
        commit_id = commit_id.lower()
        return next((c for c in self._get(f"id {commit_id[:7]}") if c.id.startswith(commit_id)), None)

    def of_pull_request(self, number: int) -> list[Commit]:
        """Each landing of a pull request, oldest first."""
        return self._get(f"pr {number}")

    def in_force(self, commit: Commit) -> Commit | None:
        """The commit itself, its reland, or None where the range ends with it reverted."""
        return self.relanded.get(commit.id) if commit.id in self.undone else commit

    def ties(self, commit: Commit) -> list[Tie]:
        """The commits that hold the same change as one from outside the range; strong ties first, then newest."""
        bare, resolved = bare_subject(commit.subject), list(map(int, _RESOLVED.findall(commit.message)))
        picks = [*filter(None, map(self.find, picked_from(commit))), *self._get(f"picked {commit.id[:7]}")]
        found = [Tie(other, "cherry-pick", True) for other in picks]
        numbers = pull_requests(commit)
        for number in numbers:
            for other in self.of_pull_request(number):
                its = bare_subject(other.subject)
                # The last number in a subject is usually the fork's own, which upstream used for something else.
                if number in resolved or number != numbers[-1] or _alike(bare, its):
                    found.append(Tie(other, f"pull request {number}", number in resolved or bare == its))
        found += [Tie(other, "same subject", False) for other in self._named(bare)]
        best: dict[str, Tie] = {}
        for tie in sorted(found, key=lambda tie: (not tie.strong, -self._order.get(tie.commit.id, 0))):
            best.setdefault(tie.commit.id, tie)
        return list(best.values())

    def _get(self, key: str) -> list[Commit]:
        return self._index.get(key, [])

    def _named(self, bare: str) -> list[Commit]:
        namesakes = self._get(f"subject {bare}")
        return namesakes if " " in bare and len(namesakes) <= _MOST_NAMESAKES else []

    def _add(self, commit: Commit) -> None:
        numbers, bare = pull_requests(commit), bare_subject(commit.subject)
        if targets := self._reverted_by(commit):
            self._targets[commit.id] = targets
        for target in targets:
            self.undone.setdefault(target.id, commit)
        earlier = [original for target in targets for original in self._targets.get(target.id, ())]
        if not targets and len(commit.parents) < 2:
            earlier += [other for number in numbers for other in self.of_pull_request(number)]
            announced = _RELAND_TAG.search(commit.subject) or _REDOES.match(commit.subject)
            earlier += self._get(f"subject {bare}")[-1:] if announced else self._named(bare)
        for original in earlier:
            if original.id in self.undone:
                self._successor.setdefault(original.id, commit)
        keys = [f"id {commit.id[:7]}", f"subject {bare}", *(f"pr {number}" for number in numbers)]
        keys += [f"picked {source[:7]}" for source in picked_from(commit)]
        for key in (*keys, *_REVISION.findall(commit.message)):
            self._index[key].append(commit)

    def _reverted_by(self, commit: Commit) -> list[Commit]:
        """What a commit undoes, by the surest sign that it gives."""
        ids = reverted_ids(commit)
        if named := list(filter(None, map(self.find, ids))):
            return named
        undoing = _undoing(commit.subject)
        if not undoing:
            return []
        revision, titled, quoted, number = undoing.groups("")
        numbers = [*_REVERTS_NUMBER.findall(commit.message), *([number] if number else [])]
        if not _undoing(quoted):
            numbers += _NUMBER.findall(quoted)
        signs = [self._get(revision), *(self.of_pull_request(int(number)) for number in numbers)]
        if not (ids or numbers):  # else it names a commit from before the range, and a namesake is innocent
            signs.append(self._get(f"subject {bare_subject(titled or quoted)}"))
        return next(([other] for sign in signs for other in sign[-1:] if other.id not in self.undone), [])


def _alike(one: str, other: str) -> bool:
    words, other_words = set(one.split()), set(other.split())
    return 2 * len(words & other_words) >= max(min(len(words), len(other_words)), 1)
