"""A replay's results as tables."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence

from ifubot.model import Table
from ifubot.replay.redoing import Redone
from ifubot.replay.verdicts import RIGHT, VERDICTS, Mark, Verdict

_NONE = "(none)"
_COUNTS = ("answers", "cases", *VERDICTS)


def summary(merges: Sequence[Redone]) -> list[Table]:
    files = [file for merge in merges for file in merge.files]
    by_rule = _grouped((file.conflict.rule, file.mark) for file in files)
    by_resolver = _grouped(answer for file in files for answer in file.answers)
    columns = ("merge", "date", "conflicts", "cases", *VERDICTS, "subject")
    return [
        Table("merges", "Merges, with what was applied", columns, [_merge_row(merge) for merge in merges]),
        Table("rules", "Files by rule", ("rule", *_COUNTS), by_rule),
        Table("resolvers", "Hunks and whole files by resolver", ("resolver", *_COUNTS), by_resolver),
        _totals(merges, [file.mark for file in files]),
    ]


def listing(merges: Sequence[Redone], verdicts: Collection[str]) -> Table:
    """`open` lists whatever was left to a person, with its first suggestion's verdict."""
    rows = [
        (
            merge.past.branch.merge.id,
            file.commit,
            "applied" if file.mark.applied else "none" if file.mark.verdict == "open" else "suggested",
            file.mark.verdict,
            file.conflict.rule,
            ", ".join(dict.fromkeys(resolver for resolver, _ in file.answers if resolver)),
            file.conflict.path,
        )
        for merge in merges
        for file in merge.files
        if file.mark.verdict in verdicts or _applied(file.mark) in verdicts
    ]
    columns = ("merge", "settled_in", "answer", "verdict", "rule", "resolvers", "path")
    return Table("files", "Files", columns, rows, "" if rows else "None.")


def _applied(mark: Mark) -> Verdict:
    return mark.verdict if mark.applied else "open"


def _counts(verdicts: Iterable[Verdict]) -> tuple[int, ...]:
    counts = Counter(verdicts)
    return counts.total(), *(counts[verdict] for verdict in VERDICTS)


def _stages(marks: Sequence[Mark]) -> Iterator[tuple[str, list[Verdict]]]:
    """What was applied, and then the first suggestions for what that left open."""
    yield "applied", [_applied(mark) for mark in marks]
    yield "suggested", [mark.verdict for mark in marks if not mark.applied]


def _grouped(marks: Iterable[tuple[str, Mark]]) -> list[tuple[str | int, ...]]:
    groups: dict[str, list[Mark]] = defaultdict(list)
    for name, mark in marks:
        groups[name or _NONE].append(mark)
    return [
        (name, stage, *_counts(verdicts))
        for name in sorted(groups, key=lambda name: (-len(groups[name]), name))
        for stage, verdicts in _stages(groups[name])
        if verdicts
    ]


def _merge_row(merge: Redone) -> tuple[str | int, ...]:
    commit, counts = merge.past.branch.merge, _counts(_applied(file.mark) for file in merge.files)
    return commit.id, str(merge.past.day), merge.conflicts, *counts, commit.subject


def _totals(merges: Sequence[Redone], marks: Sequence[Mark]) -> Table:
    rows = []
    for stage, verdicts in (*_stages(marks), ("together", [mark.verdict for mark in marks])):
        right, answered = sum(verdict in RIGHT for verdict in verdicts), len(verdicts) - verdicts.count("open")
        rows.append((stage, *_counts(verdicts), _percent(right, len(verdicts)), _percent(right, answered)))
    conflicts = sum(merge.conflicts for merge in merges)
    note = f"Merges redone: {len(merges)}. Conflicted files: {conflicts}."
    if conflicts > len(marks):
        note += f" Left out: {conflicts - len(marks)} that ifubot settled, that kept their markers or that recur."
    columns = (*_COUNTS, "percent_right", "percent_precision")
    return Table("totals", "Totals", columns, rows if marks else [], note)


def _percent(part: int, whole: int) -> int | None:
    return round(100 * part / whole) if whole else None
