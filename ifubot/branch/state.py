"""Where an IFU branch or a past merge stands: ifubot redoes the merge, and compares the head with its own result."""

from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from ifubot import pipeline
from ifubot.branch.history import Branch
from ifubot.branch.hunks import CurrentFile
from ifubot.branch.overlay import Overlay, is_unread, paths_of
from ifubot.branch.records import Records, read_records
from ifubot.carry.across import patches_at
from ifubot.conflicts.sides import Sides
from ifubot.git import Repository
from ifubot.model import Change, Conflict, Merge, PatchOutcome, Table
from ifubot.plan import Plan
from ifubot.policy import Policy
from ifubot.review import Merged
from ifubot.text.markers import MARKER, MARKER_FOR_GREP
from ifubot.trailers import read_trailers


class State(Struct, frozen=True):
    branch: Branch
    records: Records
    redone: Merged  # what ifubot alone makes of the merge's parents
    merged: Merged  # the branch as it is, with people's decisions
    other_changes: Table
    skipped: tuple[str, ...] = ()  # files that are left in markers, and that the redone merge did not look at

    @property
    def repo(self) -> Repository:
        return self.merged.plan.sides.repo

    @property
    def conflicts(self) -> tuple[Conflict, ...]:
        return self.merged.merge.conflicts

    @property
    def left(self) -> list[Conflict]:
        return [conflict for conflict in self.conflicts if conflict.status != "resolved"]


def asked_for(branch: Branch, key: str) -> tuple[str, ...]:
    """The commits that `--pick` or `--revert` named when the branch was made."""
    commits = (branch.merge, *branch.bot_commits)
    named = (value for commit in commits for value in read_trailers(commit.message, key))
    return tuple(dict.fromkeys(value for value in named if value.isalnum()))


def plan_of(repo: Repository, branch: Branch, policy: Policy, rocm: str | None = None) -> Plan:
    """The ROCm version says which patches are due, so by default it is the policy's and never the branch's own."""
    rocm = rocm or policy.settings.rocm.target
    picks, reverts = (tuple(filter(repo.find, asked_for(branch, key))) for key in ("Pick", "Revert"))
    return Plan(Sides(repo, branch.base, branch.upstream), policy, branch.target, branch.name, rocm, picks, reverts)


def read_state(repo: Repository, branch: Branch, policy: Policy, rocm: str | None = None) -> State:
    return compare(pipeline.merge(plan_of(repo, branch, policy, rocm)), branch)


def with_head(state: State, head: str) -> State:
    """The state after one more commit on the branch, without redoing the merge."""
    added = state.repo.log("-1", head, changes=True) if head != state.branch.head else []
    branch = replace(state.branch, later=(*state.branch.later, *added))
    return replace(compare(state.redone, branch), skipped=state.skipped)


def compare(redone: Merged, branch: Branch) -> State:
    plan, repo = redone.plan, redone.plan.sides.repo
    records = read_records(repo, branch)
    changes = {change.path: change for change in repo.changes(redone.head, branch.head)}
    overlay = _overlay(repo, branch, records, redone.merge, frozenset(changes))
    withheld = {change: reason for change, reason in redone.merge.withheld.items() if change.path not in changes}
    conflicts = overlay.apply(redone.merge.conflicts)
    merge = Merge(branch.merge.id, branch.merge.tree, redone.merge.suggested_tree, conflicts, withheld)
    patches = redone.patches if branch.head == redone.head else patches_at(plan, branch.head)
    merged = Merged(plan, merge, branch.head, (*patches, *_unknown_one_offs(plan, branch)))
    return State(branch, records, redone, merged, _other_changes(redone, overlay, changes))


def _unknown_one_offs(plan: Plan, branch: Branch) -> Iterator[PatchOutcome]:
    """A pick or revert whose commit this clone lacks cannot be checked, but it failed if it left no commit."""
    for key, known in (("Pick", plan.picks), ("Revert", plan.reverts)):
        made = {value for commit in branch.later for value in read_trailers(commit.message, key)}
        for commit in asked_for(branch, key):
            if commit not in known and commit not in made:
                yield PatchOutcome(f"{key.lower()} {commit[:12]}", "failed", f"Fetch {commit} to check for its change.")


def _overlay(repo: Repository, branch: Branch, records: Records, merge: Merge, changed: frozenset[str]) -> Overlay:
    by_bot = bool(branch.recorded("Merge"))
    differing = [conflict for conflict in merge.conflicts if conflict.path in changed or not by_bot]
    entries = repo.entries(branch.head, {path for conflict in merge.conflicts for path in paths_of(conflict)})
    contents = repo.files(branch.head, [conflict.path for conflict in differing])
    files = {c.path: CurrentFile(c.parts, contents[c.path]) for c in differing if c.parts and c.path in contents}
    unread = [conflict.path for conflict in merge.conflicts if is_unread(conflict)]
    marked = frozenset(path for path in unread if _has_markers(repo, branch.head, path))
    overlay = Overlay(branch, records, entries, contents, files, changed, marked, merged_by_hand=False)
    if by_bot:
        return overlay
    # A script that commits markers has staged the other conflicts unseen as well.
    blind = not branch.landed and any(map(MARKER.search, repo.files(branch.merge.id, files).values()))
    return replace(overlay, merged_by_hand=not blind)


def _has_markers(repo: Repository, commit: str, path: str) -> bool:
    repo.prefetch(entry.oid for entry in repo.entries(commit, [path]).values())
    return repo.git.attempt("grep", "-q", "-E", MARKER_FOR_GREP, commit, "--", path).status != 1


def _other_changes(redone: Merged, overlay: Overlay, changes: dict[str, Change]) -> Table:
    conflicted = {path for conflict in redone.merge.conflicts for path in paths_of(conflict)}
    withheld = {change.path for change in redone.merge.withheld}
    patched = {path for patch in redone.patches for path in patch.paths}
    rows = []
    for path, change in changes.items():
        if path in conflicted:
            if path not in overlay.files or path in patched or not overlay.files[path].changed_elsewhere():
                continue
            what = "changed outside its conflicts"
        elif path in withheld:
            what = "changed, though the policy keeps it"
        else:
            what = "changed" if change.old and change.new else "added" if change.new else "deleted"
        last = (*overlay.records.behind([path]), overlay.branch.merge)[0]
        rows.append((path, what, last.id, last.author.name, last.subject))
    return Table("other_changes", "What else people changed", ("path", "change", "commit", "author", "subject"), rows)
