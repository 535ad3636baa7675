"""Redo a merge only as far as a step on one file needs. No verdict may rest on such a state."""

from msgspec.structs import replace

from ifubot import pipeline
from ifubot.branch.history import Branch
from ifubot.branch.state import State, compare
from ifubot.plan import Plan
from ifubot.text.markers import MARKER


def focused_state(plan: Plan, branch: Branch, path: str) -> State | None:
    """None unless other files are sure to be left after the step, so that settling them would change no exit status."""
    repo, unsettled = plan.sides.repo, branch.recorded("Unsettled")
    if path not in unsettled or not branch.bot_commits or branch.base != branch.fork:
        return None
    bots_head = branch.bot_commits[-1].id
    edited = {change.path for change in repo.changes(bots_head, branch.head)}.intersection(unsettled)
    half_done = (other for other, content in repo.files(branch.head, edited).items() if MARKER.search(content))
    patched = (change.path for commit in branch.bot_commits[1:] for change in commit.changes)
    only = frozenset({path, *half_done, *patched})
    if not (untouched := [other for other in unsettled if other not in edited and other not in only]):
        return None
    redone = pipeline.merge(replace(plan, only=only))
    # A patch over several files may go another way while some of them are skipped.
    if repo.entries(redone.head, [path]) != repo.entries(bots_head, [path]):
        return None
    looked_at = {conflict.path for conflict in redone.merge.conflicts}
    skipped = tuple(other for other in untouched if other not in looked_at)
    return replace(compare(redone, branch), skipped=skipped) if skipped else None
