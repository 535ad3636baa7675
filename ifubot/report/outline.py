"""What every view says first: the verdict, what needs a person, and the counts."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from ifubot.model import Commit, Conflict, Finding, Hunk, MergeResult, Proposal, Side, Status, Table

STATUSES: tuple[Status, ...] = ("open", "suggested", "resolved")
_COMMIT_ID = re.compile(r"[0-9a-f]{40}|[0-9a-f]{64}")
_MAX_OWNERS = 3
_TONES = {
    "red": {"open", "blocking", "failed", "target-missing", "high", "error", "reverted", "unsettled"},
    "yellow": {"suggested", "dead", "warning", "withheld", "waived", "relanded"},
    "green": {"resolved", "applied", "applied-3way", "ok", "taken"},
}
_NOT_SHIPPED = ("test", "docs", "generated")  # a wrong resolution there costs less


class Task(NamedTuple):
    """One thing that needs a person."""

    status: str  # blocking, open, failed or suggested
    subject: str  # a path, or a patch's name
    category: str
    what: str
    owners: tuple[str, ...]
    anchor: str
    line: int = 0

    @property
    def place(self) -> str:
        return place(self.subject, self.line)


def place(path: str, line: int) -> str:
    return f"{path}:{line}" if line else path


def plural(count: int, noun: str, nouns: str = "") -> str:
    return f"{count:,} {noun if count == 1 else nouns or noun + 's'}"


def verdict(result: MergeResult) -> str:
    statuses = Counter(conflict.status for conflict in result.merge.conflicts)
    if not result.needs_person:
        settled = f"{plural(statuses['resolved'], 'conflict')} resolved" if statuses else "no conflicts"
        return f"Nothing needs a person: {settled}"
    parts = (
        (sum(finding.blocking for finding in result.findings), "blocking finding", ""),
        (statuses["open"], "open conflict", ""),
        (sum(patch.needs_person for patch in result.patches), "failed patch", "failed patches"),
        (statuses["suggested"], "conflict with a suggestion", "conflicts with suggestions"),
    )
    return f"Needs a person: {', '.join(plural(*part) for part in parts if part[0])}"


def owners(conflict: Conflict, hunk: Hunk | None = None) -> tuple[str, ...]:
    """The rule's reviewers, else those who wrote most of the fork's commits behind what is left to settle."""
    if conflict.reviewers:
        return conflict.reviewers
    hunks = [hunk] if hunk else unsettled(conflict) or conflict.hunks
    commits = [commit for each in hunks for commit in each.fork_commits] or conflict.fork_commits
    return tuple(name for name, _ in Counter(commit.author.name for commit in commits).most_common(_MAX_OWNERS))


def unsettled(conflict: Conflict) -> list[Hunk]:
    return [] if conflict.decision else [hunk for hunk in conflict.hunks if not hunk.decision]


def decisions(conflict: Conflict) -> list[Proposal]:
    return [conflict.decision] if conflict.decision else [hunk.decision for hunk in conflict.hunks if hunk.decision]


def _risk(conflict: Conflict) -> tuple[int, bool, float]:
    """Lowest first. What is at stake is the lines in dispute, less the chance that a suggestion has them right."""

    def doubt(suggestions: Sequence[Proposal]) -> float:
        return 1 - (suggestions[0].odds or 0.5) if suggestions else 1

    stakes = [
        doubt(conflict.suggestions or hunk.suggestions) * (1 + (hunk.fork + hunk.upstream).count(b"\n")) ** 0.5
        for hunk in unsettled(conflict)
    ]
    whole_file = 0 if conflict.status == "resolved" else 10 * doubt(conflict.suggestions)
    return STATUSES.index(conflict.status), conflict.category in _NOT_SHIPPED, -(sum(stakes) or whole_file)


def by_risk(result: MergeResult) -> list[tuple[str, Conflict]]:
    """Each conflict with its anchor, which stays the same as people settle the others."""
    numbered = [(f"c{number}", conflict) for number, conflict in enumerate(result.merge.conflicts, 1)]
    return sorted(numbered, key=lambda pair: _risk(pair[1]))


def by_weight(result: MergeResult) -> list[tuple[str, Finding]]:
    numbered = [(f"f{number}", finding) for number, finding in enumerate(result.findings, 1)]
    return sorted(numbered, key=lambda pair: not pair[1].blocking)


def finding_status(finding: Finding) -> str:
    return "blocking" if finding.blocking else "waived" if finding.waiver else "note"


def account(conflict: Conflict) -> str:
    """Where a conflict stands, in a sentence."""
    if conflict.status == "resolved":
        reasons = list(dict.fromkeys(decision.reason for decision in decisions(conflict)))
        return reasons[0] + (f" (And {plural(len(reasons) - 1, 'other reason')}.)" if reasons[1:] else "")
    left, total = unsettled(conflict), len(conflict.hunks)
    if not left:
        return f"{conflict.detail} {conflict.note}".strip()
    count = plural(total, "hunk") if len(left) == total else f"{len(left)} of {total} hunks"
    bare = 0 if conflict.suggestions else sum(not hunk.suggestions for hunk in left)
    notes = [conflict.note, *(hunk.note for hunk in left)]
    if conflict.status == "suggested":
        label = "Suggested" if conflict.suggestions or len(left) == 1 else "Suggested for the first"
        notes.append(f"{label}: {(conflict.suggestions or left[0].suggestions)[0].reason}")
    note = next(filter(None, notes), "")
    return f"{count} left{f', {bare} with no suggestion' if 0 < bare < len(left) else ''}. {note}".strip()


def tasks(result: MergeResult) -> list[Task]:
    """Riskiest first. What a clean merge broke leads, since no marker shows it."""
    at = {conflict.path: conflict for conflict in result.merge.conflicts}
    found = [
        Task("blocking", f.path, f.kind, f.message, owners(at[f.path]) if f.path in at else (), anchor, f.line)
        for anchor, f in by_weight(result)
        if f.blocking
    ]
    found += [
        Task(conflict.status, conflict.path, conflict.category, account(conflict), owners(conflict), anchor)
        for anchor, conflict in by_risk(result)
        if conflict.status != "resolved"
    ]
    found += [
        Task("failed", patch.name, "patch", patch.detail or patch.status, (), f"p{number}")
        for number, patch in enumerate(result.patches, 1)
        if patch.needs_person
    ]
    return sorted(found, key=lambda task: ("blocking", "open", "failed", "suggested").index(task.status))


def counts(result: MergeResult) -> dict[str, Counter[Status]]:
    """Statuses by class, the largest class first."""
    found: dict[str, Counter[Status]] = {}
    for conflict in result.merge.conflicts:
        found.setdefault(conflict.category, Counter())[conflict.status] += 1
    return dict(sorted(found.items(), key=lambda pair: (-pair[1].total(), pair[0])))


def counts_table(result: MergeResult) -> Table:
    rows = [(name, tally["open"], tally["suggested"], tally["resolved"]) for name, tally in counts(result).items()]
    return Table("counts", "Conflicts by class", ("class", *STATUSES), rows)


def withheld_table(result: MergeResult) -> Table:
    rows = [
        (change.path, "changed" if change.old and change.new else "deleted" if change.old else "added", reason)
        for change, reason in result.merge.withheld.items()
    ]
    return Table("withheld", "Upstream changes withheld from kept paths", ("path", "upstream", "reason"), rows)


def sections(result: MergeResult) -> list[Table]:
    """The audits' tables, then the withheld paths that none of them has listed as such."""
    listed = {path for table in result.tables for path in withheld_paths(table)}
    withheld = withheld_table(result)
    rows = [row for row in withheld.rows if row[0] not in listed]
    return shown([*result.tables, replace(withheld, rows=rows)])


def withheld_paths(table: Table) -> list[str]:
    rows = (dict(zip(table.columns, row, strict=True)) for row in table.rows)
    return [str(row.get("path")) for row in rows if "withheld" in (table.key, row.get("state"))]


def filled(table: Table) -> list[int]:
    """The columns that hold anything."""
    return [index for index in range(len(table.columns)) if any(row[index] not in (None, "") for row in table.rows)]


def tone(word: str) -> str:
    """The colour of a status, wherever it stands in a table."""
    return next((name for name, words in _TONES.items() if word in words), "")


def shown(tables: Iterable[Table]) -> list[Table]:
    return [table for table in tables if table.rows or table.note]


def heading(column: str) -> str:
    name = " ".join("PR" if word == "pr" else word for word in column.split("_"))
    return name[:1].upper() + name[1:]


def cell_text(value: str | int | bool | None) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    text = "" if value is None else str(value)
    return text[:12] if is_commit_id(text) else text


def is_commit_id(value: object) -> bool:
    return isinstance(value, str) and bool(_COMMIT_ID.fullmatch(value))


def odds(proposal: Proposal) -> str:
    return "" if proposal.odds is None else f"right in {proposal.odds:.0%} of like cases"


def newest(commits: Sequence[Commit], most: int) -> tuple[Sequence[Commit], str]:
    return commits[:most], f"and {plural(len(commits) - most, 'earlier commit')}" if len(commits) > most else ""


def behind(subject: Conflict | Hunk, side: Side) -> tuple[Commit, ...]:
    return subject.fork_commits if side == "fork" else subject.upstream_commits


def answers(subject: Conflict | Hunk) -> list[tuple[int, Proposal]]:
    """The decision, numbered 0, or else the suggestions as `resolve` numbers them."""
    return [(0, subject.decision)] if subject.decision else list(enumerate(subject.suggestions, 1))


def answer_title(number: int, proposal: Proposal) -> str:
    return f"Suggestion {number}" if number else "A person chose" if proposal.resolver == "person" else "Result"


def resolvers(conflict: Conflict) -> list[str]:
    return list(dict.fromkeys(decision.resolver for decision in decisions(conflict)))
