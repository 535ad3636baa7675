"""Lay what a branch's head holds, and what people recorded, over the conflicts as ifubot recomputed them."""

import shlex
from collections.abc import Iterable, Mapping, Sequence

from msgspec import Struct
from msgspec.structs import replace

from ifubot.branch.history import Branch
from ifubot.branch.hunks import CurrentFile, Place
from ifubot.branch.records import Records
from ifubot.model import SIDES, Commit, Conflict, Edits, Entry, Hunk, Proposal, Side

PERSON = "person"
_AS_MERGED = "ifubot settled it this way when it made the merge, with another policy or version."


def paths_of(conflict: Conflict) -> list[str]:
    """A rename or a file in a directory's way spans several."""
    return sorted({conflict.path, *(path for edits in conflict.outcomes.values() for path in edits)})


def is_unread(conflict: Conflict) -> bool:
    """Whether git left markers in a file that is past ifubot's limits."""
    return conflict.kind in ("content", "add/add") and not conflict.parts


def outcome(conflict: Conflict, side: Side) -> Edits:
    """What each of the conflict's paths holds once this side is taken wholesale."""
    return {**dict.fromkeys(paths_of(conflict)), conflict.path: conflict.merged, **conflict.outcomes[side]}


class Overlay(Struct, frozen=True):
    branch: Branch
    records: Records
    entries: Mapping[str, Entry]  # the head's, at every conflict's paths
    contents: Mapping[str, bytes]  # of those that differ from ifubot's own result
    files: Mapping[str, CurrentFile]  # of those again, where the conflict has hunks
    changed: frozenset[str]  # where the head differs from ifubot's own result
    unread_markers: frozenset[str]  # files too large to read by hunk that still have markers
    merged_by_hand: bool  # a person made the merge commit, and so staged every conflict in it

    def apply(self, conflicts: Sequence[Conflict]) -> tuple[Conflict, ...]:
        found = {conflict.path: self._conflict(conflict) for conflict in conflicts}
        for path, span in self.records.uncarried.items():
            found[path] = _uncarried(found.get(path), path, span)
        return tuple(found.values())

    def _conflict(self, conflict: Conflict) -> Conflict:
        paths = paths_of(conflict)
        same = self.changed.isdisjoint(paths)
        if same and self.branch.recorded("Merge") and (conflict.parts or conflict.decision):
            return conflict
        if conflict.path in self.files:
            return self._hunk_by_hunk(conflict, self.files[conflict.path])
        if conflict.parts or (conflict.path not in self.unread_markers and self._is_decided(conflict, paths)):
            return replace(conflict, decision=self._whole(conflict, paths), suggestions=())
        offered = (conflict.decision,) if conflict.decision else conflict.suggestions
        return replace(conflict, decision=None, suggestions=offered)

    def _is_decided(self, conflict: Conflict, paths: Iterable[str]) -> bool:
        """For a conflict without markers, where leaving git's result alone proves nothing."""
        if self.merged_by_hand or any(path in self.records.decided for path in paths):
            return True
        in_merge = self.entries.get(conflict.path) != conflict.merged and conflict.path in self.changed
        return in_merge and conflict.path not in self.branch.recorded("Unsettled")

    def _whole(self, conflict: Conflict, paths: Sequence[str]) -> Proposal:
        held = {path: self.entries.get(path) for path in paths}
        side = next((side for side in SIDES if outcome(conflict, side) == held), None)
        what = {"fork": "took the fork's version", "upstream": "took upstream's version", None: "wrote their own"}[side]
        what = what if held[conflict.path] else "left no file at this path"
        return replace(self._chosen(paths, what, self.contents.get(conflict.path, b"")), side=side)

    def _hunk_by_hunk(self, conflict: Conflict, file: CurrentFile) -> Conflict:
        places = iter(file.places)
        parts = tuple(self._hunk(conflict, p, next(places)) if isinstance(p, Hunk) else p for p in conflict.parts)
        # An answer for the whole file would undo what people did in it.
        untouched = all(place.marked for place in file.places) and not file.changed_elsewhere()
        offered = (conflict.decision,) if conflict.decision else conflict.suggestions
        return replace(conflict, parts=parts, decision=None, suggestions=offered if untouched else ())

    def _hunk(self, conflict: Conflict, hunk: Hunk, place: Place) -> Hunk:
        if place.marked:
            return replace(hunk, decision=None, suggestions=(hunk.decision,) if hunk.decision else hunk.suggestions)
        if hunk.decision and self.branch.recorded("Merge"):
            text = hunk.decision.text
            if text == place.text or (not place.span and text and text in place.text):
                return hunk
        choices = {
            **{suggestion.text: "accepted a suggestion" for suggestion in hunk.suggestions},
            **dict.fromkeys((hunk.fork + hunk.upstream, hunk.upstream + hunk.fork), "kept both sides"),
            hunk.fork: "took the fork's lines",
            hunk.upstream: "took upstream's lines",
        }
        what = choices.get(place.text, "wrote their own" if place.span else "rewrote this along with nearby lines")
        return replace(hunk, decision=self._chosen([conflict.path], what, place.text), suggestions=())

    def _chosen(self, paths: Sequence[str], what: str, text: bytes) -> Proposal:
        named = tuple(self.records.decided[path] for path in paths if path in self.records.decided)
        commits: tuple[Commit, ...] = self.records.behind(paths) or named[:1]
        if not commits and self.branch.bot_commits and self.branch.base == self.branch.fork:
            return Proposal("as-merged", _AS_MERGED, text, certain=True, commits=(self.branch.merge,))
        commits = commits or (self.branch.merge,)
        who = " or ".join(dict.fromkeys(commit.author.name for commit in commits))
        return Proposal(PERSON, f"{who} {what}.", text, certain=True, commits=commits)


def _uncarried(conflict: Conflict | None, path: str, span: str) -> Conflict:
    note = f"An update could not carry over what people did here. `git diff {span} -- {shlex.quote(path)}` shows it."
    if conflict and conflict.status != "resolved":
        parts = tuple(replace(p, suggestions=()) if isinstance(p, Hunk) else p for p in conflict.parts)
        return replace(conflict, parts=parts, suggestions=(), note=note)
    bare = Conflict(path, "other", "", None, None, None, None, {})
    detail = "People changed this file on the branch, and then the merge beneath them changed."
    return replace(conflict or bare, detail=detail, parts=(), outcomes={}, decision=None, suggestions=(), note=note)
