"""What the page and the Markdown both say of each conflict, worked out once."""

from collections.abc import Sequence

from msgspec import Struct

from ifubot.model import SIDES, Commit, Conflict, Entry, Hunk, MergeResult, Proposal, Side, Status
from ifubot.report import commands, diffs, hunks, outline
from ifubot.report.commands import Command
from ifubot.report.diffs import Diff
from ifubot.report.hunks import Placed
from ifubot.report.links import Link, Links
from ifubot.text import markers

_MAX_COMMITS = 3
_MAX_HUNKS = 300


class Credit(Struct, frozen=True):
    commit: Link
    subject: str
    author: str
    pull_request: Link | None


class Work(Struct, frozen=True):
    """What one side did to a hunk or to a whole file."""

    side: Side
    credits: list[Credit]
    earlier: str  # counts the commits that are not credited
    diff: Diff


class Answer(Struct, frozen=True):
    number: int  # as `resolve` numbers suggestions; 0 for a decision
    title: str
    proposal: Proposal
    evidence: list[Credit]
    accept: Command  # empty for a decision
    diff: Diff  # of a whole file's text, from the file with upstream's side of every hunk


class Passage(Struct, frozen=True):
    placed: Placed
    status: Status
    sides: list[Work]
    answers: list[Answer]


class Card(Struct, frozen=True):
    anchor: str
    conflict: Conflict
    status: Status
    hunk_count: int
    sides: list[Work]  # this and `answers` are for the file as a whole
    answers: list[Answer]
    passages: list[Passage]  # the unsettled ones first, and not all of a great many


def cards(result: MergeResult) -> list[Card]:
    """Riskiest first."""
    links = Links(result)
    return [_Writer(conflict, links).card(anchor) for anchor, conflict in outline.by_risk(result)]


def in_file_order(passages: Sequence[Passage]) -> list[Passage]:
    return sorted(passages, key=lambda passage: passage.placed.number)


class _Writer:
    def __init__(self, conflict: Conflict, links: Links) -> None:
        self.conflict, self.links = conflict, links
        behind = (conflict.fork_commits, *(hunk.fork_commits for hunk in conflict.hunks))
        self.fork_commits = {commit.id for commits in behind for commit in commits}

    def card(self, anchor: str) -> Card:
        conflict = self.conflict
        placed = sorted(hunks.placed(conflict), key=lambda each: bool(each.hunk.decision))
        traced = any(each.hunk.fork_commits or each.hunk.upstream_commits for each in placed)
        sides = []
        if not placed or (not traced and (conflict.fork_commits or conflict.upstream_commits)):
            sides = [self._work(side, conflict, self._file_change(side)) for side in SIDES]
        passages = [self._passage(each) for each in placed[:_MAX_HUNKS]]
        return Card(anchor, conflict, conflict.status, len(placed), sides, self._answers(conflict), passages)

    def _passage(self, placed: Placed) -> Passage:
        conflict, hunk = self.conflict, placed.hunk
        sides = [self._work(side, hunk, diff) for side, diff in diffs.changes(hunk).items()]
        if conflict.decision:
            return Passage(placed, "resolved", sides, [])
        left: Status = "suggested" if hunk.suggestions or conflict.suggestions else "open"
        return Passage(placed, "resolved" if hunk.decision else left, sides, self._answers(hunk, placed.number))

    def _work(self, side: Side, subject: Conflict | Hunk, diff: Diff) -> Work:
        commits = subject.fork_commits if side == "fork" else subject.upstream_commits
        rest = len(commits[_MAX_COMMITS:])
        earlier = f"and {outline.plural(rest, 'earlier commit')}" if rest else ""
        return Work(side, [self._credit(side, commit) for commit in commits[:_MAX_COMMITS]], earlier, diff)

    def _file_change(self, side: Side) -> Diff:
        """What one side did to a text file that has no markers, and so what taking the other side would lose."""
        conflict, blobs = self.conflict, self.links.result.blobs
        entry = entry_of(conflict, side)
        old = blobs.get(conflict.base.oid) if conflict.base else b""
        new = blobs.get(entry.oid) if entry else None
        if conflict.kind in ("content", "add/add") or old is None or new is None or old == new or b"\0" in old + new:
            return Diff()
        return diffs.diff(old, new)

    def _answers(self, subject: Conflict | Hunk, hunk_number: int = 0) -> list[Answer]:
        conflict, answers = self.conflict, []
        for number, proposal in [(0, subject.decision)] if subject.decision else enumerate(subject.suggestions, 1):
            diff = Diff()
            if isinstance(subject, Hunk):
                gist = hunks.gist(subject, proposal.text)
            else:
                gist = hunks.file_gist(conflict, proposal)
                if conflict.parts and not proposal.side:
                    upstreams = markers.render(conflict.parts, lambda hunk: hunk.upstream)
                    diff = diffs.diff(upstreams, proposal.text, "how it differs from upstream's side of each hunk")
            title = (
                f"Suggestion {number}" if number else "A person chose" if proposal.resolver == "person" else "Result"
            )
            evidence = [self._credit(self._side_of(proposal, c), c) for c in proposal.commits[:_MAX_COMMITS]]
            accept = commands.accept(self.links.result, conflict.path, hunk_number, number) if number else Command("")
            answers.append(Answer(number, f"{title}: {gist}", proposal, evidence, accept, diff))
        return answers

    def _side_of(self, proposal: Proposal, evidence: Commit) -> Side:
        """People's resolutions and earlier merges are the fork's, as are the commits behind its side."""
        own = proposal.resolver == "person" or len(evidence.parents) > 1 or evidence.id in self.fork_commits
        return "fork" if own else "upstream"

    def _credit(self, side: Side, commit: Commit) -> Credit:
        links = self.links
        return Credit(
            links.commit(side, commit.id), commit.subject, commit.author.name, links.pull_request(side, commit)
        )


def entry_of(conflict: Conflict, side: Side) -> Entry | None:
    return conflict.fork if side == "fork" else conflict.upstream
