"""What a branch leaves to a person, each thing with the command that settles it."""

from collections.abc import Iterator

from ifubot.branch.overlay import is_unread
from ifubot.model import Conflict, MergeResult, Table
from ifubot.report import commands, hunks, outline

_USAGE = "Each command follows `ifubot resolve`. `take fork|upstream|both PATH` and `edit` overrule a suggestion."


def remaining_table(result: MergeResult) -> Table:
    left = [conflict for _, conflict in outline.by_risk(result) if conflict.status != "resolved"]
    rows = [row for conflict in left for row in _conflict_rows(result, conflict)]
    waivable = [
        (outline.place(f.path, f.line), commands.waive(result, f), f.message) for f in result.findings if f.blocking
    ]
    waivable += [(p.name, commands.waive_patch(result, p), p.detail) for p in result.patches if p.needs_person]
    rows += [("blocking", where, f"edit, or {waive.words}", what) for where, waive, what in waivable]
    note = _USAGE if rows else ""
    return Table("remaining", f"Left on {result.branch}", ("status", "where", "command", "what"), rows, note)


def _conflict_rows(result: MergeResult, conflict: Conflict) -> Iterator[tuple[str, str, str, str]]:
    path = conflict.path
    for number, proposal in enumerate(conflict.suggestions, 1):
        what = f"{hunks.file_gist(conflict, proposal)}: {proposal.reason}"
        yield "suggested", path, commands.accept(result, path, 0, number).words, what
    if not conflict.parts and not conflict.suggestions:
        command = commands.take(result, "fork|upstream", path).words if conflict.outcomes else "edit, or done PATH"
        yield "open", path, "edit" if is_unread(conflict) else command, outline.account(conflict)
    for number, hunk, line, _, _ in hunks.placed(conflict):
        if hunk.decision or (conflict.suggestions and not hunk.suggestions):
            continue
        where = outline.place(path, line)
        for choice, proposal in enumerate(hunk.suggestions, 1):
            what = f"{hunks.gist(hunk, proposal.text)}: {proposal.reason}"
            yield "suggested", where, commands.accept(result, path, number, choice).words, what
        if not hunk.suggestions:
            what = conflict.note or hunk.note or conflict.detail
            yield "open", where, commands.take(result, "fork|upstream|both", path, number).words, what
