"""What a branch leaves to a person, each thing with the command that settles it."""

from collections.abc import Iterator

from ifubot.branch.gate import as_finding
from ifubot.branch.overlay import is_unread
from ifubot.model import Conflict, MergeResult, Table
from ifubot.report import commands, hunks, outline

_USAGE = "Each command follows `ifubot resolve`. `take fork|upstream|both PATH` and `edit` overrule a suggestion."


def remaining_table(result: MergeResult) -> Table:
    rows: list[tuple[str, str, str, str]] = []
    for _, conflict in outline.by_risk(result):
        if conflict.status != "resolved":
            rows += _conflict_rows(conflict)
    for finding in (*result.findings, *map(as_finding, result.patches)):
        if finding.blocking:
            detail = finding.message or next(patch.detail for patch in result.patches if patch.name == finding.path)
            waive = _verb(commands.waive("-", finding))
            rows.append(("blocking", outline.place(finding.path, finding.line), detail, f"edit, or {waive}"))
    note = _USAGE if rows else ""
    ordered = [(status, where, command, what) for status, where, what, command in rows]
    return Table("remaining", f"Left on {result.branch}", ("status", "where", "command", "what"), ordered, note)


def _verb(command: commands.Command) -> str:
    """The command without the words that every row would repeat."""
    return command.shell.partition("--branch - ")[2]


def _conflict_rows(conflict: Conflict) -> Iterator[tuple[str, str, str, str]]:
    path = conflict.path
    for number, proposal in enumerate(conflict.suggestions, 1):
        what = f"{hunks.file_gist(conflict, proposal)}: {proposal.reason}"
        yield "suggested", path, what, _verb(commands.accept("-", path, 0, number))
    if not conflict.parts and not conflict.suggestions:
        command = _verb(commands.take("-", "fork|upstream", path)) if conflict.outcomes else "edit, or done PATH"
        yield "open", path, outline.account(conflict), "edit" if is_unread(conflict) else command
    for number, hunk, line, _, _ in hunks.placed(conflict):
        if hunk.decision or (conflict.suggestions and not hunk.suggestions):
            continue
        where = outline.place(path, line)
        for choice, proposal in enumerate(hunk.suggestions, 1):
            what = f"{hunks.gist(hunk, proposal.text)}: {proposal.reason}"
            yield "suggested", where, what, _verb(commands.accept("-", path, number, choice))
        if not hunk.suggestions:
            what = conflict.note or hunk.note or conflict.detail
            yield "open", where, what, _verb(commands.take("-", "fork|upstream|both", path, number))
