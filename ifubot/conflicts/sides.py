"""The two histories of a merge. Each fact is read from git once, when a stage first asks."""

from collections.abc import Iterable
from functools import cached_property

from msgspec import Struct

from ifubot.errors import InputError
from ifubot.formats.landings import Landings
from ifubot.git import Repository
from ifubot.model import Change, Commit

_IFUS_RECALLED = 5


def _by_old_path(changes: Iterable[Change]) -> dict[str, Change]:
    return {change.old_path: change for change in changes}


class Sides(Struct, frozen=True, dict=True):
    repo: Repository
    fork: str
    upstream: str
    blind: bool = False  # see only what the two commits reach, as a replay must

    @cached_property
    def bases(self) -> list[str]:
        """The merge bases, newest first."""
        # Each is where both sides' own commits end, so one such commit spares git a second walk.
        fork, upstream = (
            {tip}.union(*own.values())
            for tip, own in zip((self.fork, self.upstream), self.repo.divergence(self.fork, self.upstream), strict=True)
        )
        shared = fork & upstream
        return list(shared) if len(shared) == 1 else self.repo.merge_bases(self.fork, self.upstream)

    @property
    def base(self) -> str:
        if self.bases:
            return self.bases[0]
        raise InputError(
            f"The fork ({self.fork[:12]}) and upstream ({self.upstream[:12]}) share no history. "
            "Check that --upstream and --upstream-repo name the project that was forked."
        )

    @cached_property
    def fork_changes(self) -> dict[str, Change]:
        """From the base to the fork, renames found, keyed by the path in the base (or the added path)."""
        return _by_old_path(self.repo.changes(self.base, self.fork, renames=True))

    @cached_property
    def upstream_changes(self) -> dict[str, Change]:
        return _by_old_path(self.repo.changes(self.base, self.upstream, renames=True))

    @property
    def fork_commits(self) -> list[Commit]:
        """Every commit that only the fork has, newest first, with its changes (a merge has none)."""
        return self.repo.exclusive(self.fork, self.upstream)[0]

    @property
    def upstream_commits(self) -> list[Commit]:
        """The merged range, newest first, with its changes."""
        return self.repo.exclusive(self.fork, self.upstream)[1]

    @cached_property
    def landings(self) -> Landings:
        """Which commits of the merged range were reverted or relanded, and which hold a fork commit's change."""
        return Landings(self.upstream_commits)

    def read_ahead(self) -> None:
        """What every merge asks for, in the order in which it does."""
        _ = self.landings, self.upstream_changes, self.fork_changes

    def other_ifus(self, branch: str) -> list[str]:
        """The heads of the newest IFU branches in the repository, but for this one."""
        found = {} if self.blind else self.repo.refs("--sort=-committerdate", "refs/heads", "refs/remotes")
        heads = (head for ref, head in found.items() if "_IFU_" in ref and not ref.endswith(f"/{branch}"))
        return list(dict.fromkeys(heads))[:_IFUS_RECALLED]
