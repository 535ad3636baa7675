"""What every view says first: the verdict, what needs a person, and the counts."""

from collections import Counter
from collections.abc import Sequence

from msgspec import Struct

from ifubot.model import Conflict, Finding, Hunk, MergeResult, Proposal, Status
from ifubot.report.hunks import gist

STATUSES: tuple[Status, ...] = ("open", "suggested", "resolved")
_MAX_OWNERS = 3
_NOT_SHIPPED = ("test", "docs", "generated")  # a wrong resolution there costs less


class Task(Struct, frozen=True):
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


def owners(conflict: Conflict) -> tuple[str, ...]:
    """The rule's reviewers, else those who wrote most of the fork's commits behind what is left to settle."""
    if conflict.reviewers:
        return conflict.reviewers
    hunks = unsettled(conflict) or conflict.hunks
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
    note = next(filter(None, (conflict.note, *(hunk.note for hunk in left))), "")
    if not note and conflict.status == "suggested":
        note = _suggested(conflict.suggestions, left)
    return f"{count} left{f', {bare} with no suggestion' if 0 < bare < len(left) else ''}. {note}".strip()


def _suggested(for_file: Sequence[Proposal], left: Sequence[Hunk]) -> str:
    """What `accept` would do, and how far that can be trusted."""
    if for_file or len(left) == 1:
        first = (for_file or left[0].suggestions)[0]
        return f"Suggested{'' if first.odds is None else f' ({first.odds:.0%} likely)'}: {first.reason}"
    gists = Counter(gist(hunk, hunk.suggestions[0].text) for hunk in left).most_common()
    told = "; ".join(f"{name} for {count if gists[1:] else 'each'}" for name, count in gists)
    least = min((odds for hunk in left if (odds := hunk.suggestions[0].odds) is not None), default=None)
    return f"Suggested{'' if least is None else f' (the least sure {least:.0%} likely)'}: {told}."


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


def odds(proposal: Proposal) -> str:
    return "" if proposal.odds is None else f"right in {proposal.odds:.0%} of like cases"


def resolvers(conflict: Conflict) -> list[str]:
    return list(dict.fromkeys(decision.resolver for decision in decisions(conflict)))
