"""The ledger: every commit that only the fork has, and what became of it."""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Literal

from msgspec import Struct

from ifubot.carry.ledger.footprints import Footprint, Footprints
from ifubot.carry.ledger.survival import surviving
from ifubot.carry.ledger.twins import Twins
from ifubot.conflicts.sides import Sides
from ifubot.formats.landings import Landings, Tie
from ifubot.model import Commit
from ifubot.text.markers import MARKER
from ifubot.trailers import read_trailers

State = Literal[
    "carried",
    "already-upstream",
    "upstream-later",
    "reverted-upstream",
    "relanded-upstream",
    "overwritten",
    "conflict-fix",
    "patch",
]
_LOOK_BACK = 90 * 86_400  # before the fork's first commit, for a landing that was picked long after its revert
# Not any "conflict": kernels have bank conflicts, and packages version conflicts.
_CONFLICT_FIX = (  # few merges get as far as compiling it
    r"(?i)(?:merge|rebase|ifu)[ -]conflict|conflict (?:marker|resolution)"
    r"|(?:fix|resolv)\w* (?:the |all |more )?conflicts?\b|^fix\w* (?:the |upstream )?merge\W*$"
    r"|post[ -]merge|(?:bad|after|after the) merge\b|merge (?:fix|artifact|leftover)"
)


class Carriage(Struct, frozen=True):
    commit: Commit
    state: State
    lines: Counter[str]  # by path, those that it added or removed and that still differ from upstream
    evidence: str = ""
    upstream: Commit | None = None

    @property
    def surviving(self) -> int:
        return self.lines.total()

    @property
    def upstream_id(self) -> str | None:
        return self.upstream.id if self.upstream else None

    @property
    def needs_tracking(self) -> bool:
        """Whether someone has yet to take it upstream, or decide not to."""
        by_bot = bool(read_trailers(self.commit.message, "Format"))
        return self.state in ("carried", "overwritten", "reverted-upstream") and not by_bot


def ledger(sides: Sides, merged: str | None = None) -> list[Carriage]:
    """Newest first, without merges. The merged range ends at `merged`, by default the merge base."""
    repo, upstream = sides.repo, sides.upstream
    changes, own = list(sides.fork_changes.values()), {commit.id for commit in sides.fork_commits}
    if not (commits := [commit for commit in sides.fork_commits if len(commit.parents) < 2]):
        return []
    starts = {parent for commit in sides.fork_commits for parent in commit.parents} - own
    since = min(start.committer.time for start in repo.log("--no-walk", *starts)) - _LOOK_BACK
    window = ("--topo-order", "--no-merges", f"--max-age={max(since, 0)}", upstream)
    prints = Footprints(repo)
    with ThreadPoolExecutor() as pool:  # git walks upstream while the fork's lines are counted
        history = pool.submit(repo.log, *window, changes=True)
        prints.load([*changes, *(change for commit in commits for change in commit.changes)])
        lines = surviving(commits, prints, prints.of(changes))
    twins = Twins(prints, Landings(history.result()), history.result())
    later = {commit.id for commit in sides.upstream_commits}
    if merged:
        later &= set(repo.git.text("rev-list", upstream, f"^{merged}").split())
    return judge(sides.fork_commits, commits, twins, lines, later)


def judge(
    history: Sequence[Commit],
    commits: Sequence[Commit],
    twins: Twins,
    lines: Mapping[str, Counter[str]],
    later: Collection[str] = (),
) -> list[Carriage]:
    """The state of some of the fork's commits, given all of them and the lines that survive of each."""
    recorded = {commit.id: sign for commit in commits if (sign := _recorded(commit, twins.prints.of_commit(commit)))}
    ties = twins.find([commit for commit in commits if commit.id not in recorded])
    undone = Landings([c for c in history if c.changes]).reverted

    def carriage(commit: Commit) -> Carriage:
        own = lines[commit.id]
        if commit.id in recorded:
            return Carriage(commit, recorded[commit.id][0], own, recorded[commit.id][1])
        if commit.id in ties:
            return _tied(commit, own, ties[commit.id], twins.landings, later)
        if re.search(_CONFLICT_FIX, commit.subject[:200]):
            return Carriage(commit, "conflict-fix", own, "its subject says so")
        if own:
            return Carriage(commit, "carried", own)
        by = undone.get(commit.id)
        why = f"the fork reverted it in {by.id[:12]}" if by else "none of its lines differs from upstream now"
        return Carriage(commit, "overwritten", own, why if commit.changes else "it changes nothing")

    return [carriage(commit) for commit in commits]


def _recorded(commit: Commit, footprint: Footprint) -> tuple[State, str] | None:
    if names := read_trailers(commit.message, "Patch"):
        return "patch", names[0]
    if reverts := read_trailers(commit.message, "Revert"):
        return "patch", f"--revert {reverts[0][:12]}"
    if any(read_trailers(commit.message, key) for key in ("Resolve", "Waive", "Update")):
        return "conflict-fix", "made with ifubot on an IFU branch"
    removed = (text for (_, added), lines in footprint.items() if not added for text in lines)
    if any(text[:1] in b"<>" and MARKER.match(text) for text in removed):
        return "conflict-fix", "it removes conflict markers"
    return None


def _tied(commit: Commit, lines: Counter[str], tie: Tie, landings: Landings, later: Collection[str]) -> Carriage:
    landing, evidence = tie.commit, tie.evidence
    if revert := landings.reverted.get(landing.id):
        return Carriage(commit, "reverted-upstream", lines, f"{evidence}; reverted by {revert.id[:12]}", landing)
    if again := landings.relanded.get(landing.id):
        return Carriage(commit, "relanded-upstream", lines, f"{evidence}; first landed as {landing.id[:12]}", again)
    first = next((old for old, again in landings.relanded.items() if again.id == landing.id), None)
    if first and evidence not in ("cherry-pick", "same patch"):
        return Carriage(commit, "relanded-upstream", lines, f"{evidence}; first landed as {first[:12]}", landing)
    return Carriage(commit, "upstream-later" if landing.id in later else "already-upstream", lines, evidence, landing)
