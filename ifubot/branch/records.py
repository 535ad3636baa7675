"""What people recorded on a branch: the paths that they decided and the findings that they waived."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Iterable, Sequence

from msgspec import Struct

from ifubot.branch.history import Branch, is_generated
from ifubot.git import Repository
from ifubot.model import Commit, Finding
from ifubot.plan import Plan
from ifubot.text.diff import lines, squeeze
from ifubot.trailers import read_trailers


class Records(Struct, frozen=True):
    decided: dict[str, Commit] = {}  # by path, the last commit that changed or named it
    uncarried: dict[str, str] = {}  # by path, a range whose change an update left behind
    waivers: dict[str, str] = {}  # by fingerprint, the reason
    work: dict[str, list[Commit]] = {}  # by path, people's commits, from before updates too

    def behind(self, paths: Iterable[str]) -> tuple[Commit, ...]:
        return tuple({commit.id: commit for path in paths for commit in self.work.get(path, ())}.values())


def read_records(repo: Repository, branch: Branch) -> Records:
    records = Records(work=_work(repo, branch))
    for commit in branch.later:
        if is_generated(commit):
            continue
        for path in (*_changed(repo, branch, commit), *read_trailers(commit.message, "Resolve")):
            records.decided[path] = commit
            records.uncarried.pop(path, None)
        records.uncarried.update((path, span) for span, path in _pairs(commit, "Uncarried"))
        records.waivers.update(_pairs(commit, "Waive"))
    return records


def _pairs(commit: Commit, key: str) -> list[tuple[str, str]]:
    """Trailers whose value is a word and then some text."""
    split = (value.partition(" ") for value in read_trailers(commit.message, key))
    return [(word, text) for word, _, text in split if text]


def _changed(repo: Repository, branch: Branch, commit: Commit) -> list[str]:
    """What an update or a merge of either side brings in is nobody's decision; a side branch's work is."""
    if read_trailers(commit.message, "Update"):
        return []
    if len(commit.parents) == 1:
        return [change.path for change in commit.changes]
    if all(repo.is_ancestor(branch.merge.id, parent) for parent in commit.parents):
        return [change.path for change in repo.changes(commit.parents[0], commit.id)]
    return []


def _work(repo: Repository, branch: Branch) -> dict[str, list[Commit]]:
    work = defaultdict(list)
    if not branch.only_bot:
        for commit in repo.log(branch.head, f"^{branch.base}", f"^{branch.upstream}", changes=True):
            if not is_generated(commit) and not read_trailers(commit.message, "Update"):
                for path in {*(change.path for change in commit.changes), *read_trailers(commit.message, "Resolve")}:
                    work[path].append(commit)
    return dict(work)


def fingerprints(plan: Plan, head: str, findings: Sequence[Finding]) -> list[str]:
    """A digest of each finding's kind, path, message and line or patch: a waiver lapses when one of them changes."""
    texts = plan.sides.repo.files(head, {finding.path for finding in findings if finding.line})
    files = {path: lines(text) for path, text in texts.items()}
    series = {patch.file for patch in plan.policy.settings.patches}  # a pick or revert is named by its commit

    def digest(finding: Finding) -> str:
        line = b"".join(files.get(finding.path, [])[finding.line - 1 : finding.line])
        if finding.kind == "patch" and finding.path in series:
            line = plan.policy.read(finding.path)
        subject = json.dumps([finding.kind, finding.path, finding.message]).encode() + squeeze(line)
        return hashlib.sha256(subject).hexdigest()[:16]

    return [digest(finding) for finding in findings]
