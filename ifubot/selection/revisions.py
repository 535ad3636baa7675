"""Turn the names that a user gives into commits: in the clone, or by fetching."""

import re
from collections.abc import Callable
from functools import cached_property
from pathlib import Path

from msgspec import Struct

from ifubot.errors import ExternalError, InputError
from ifubot.git import Repository
from ifubot.git.locations import identity, public_url, remote_url
from ifubot.git.remotes import FULL_ID, default_branch, fetch, fetch_refs
from ifubot.git.settings import configured_remotes

_SHORT_ID = re.compile(r"[0-9a-fA-F]{4,64}")


class Found(Struct, frozen=True):
    commit: str
    branch: str | None = None  # that the name stands for or starts from, without its remote
    url: str | None = None
    is_tip: bool = False  # it was named as a branch, and so moves on by itself


class Finder(Struct, frozen=True, dict=True):
    repo: Repository
    progress: Callable[[str], None]
    origin: str | None  # where the repository is ifubot's cache: the fork's URL

    @cached_property
    def remotes(self) -> dict[str, str]:
        if self.origin:
            return {"origin": self.origin}
        return {name: remote.url for name, remote in configured_remotes(self.repo).items()}

    def address(self, location: str) -> str:
        """Prefer the clone's own spelling of a URL: that is the one for which its user has credentials."""
        url = self.remotes.get(location) or remote_url(location)
        return next((own for own in self.remotes.values() if identity(own) == identity(url)), url)

    def policy_address(self, location: str | None) -> str | None:
        """A relative path in a policy starts at the top of the clone."""
        if location and location.startswith(("./", "../")):
            location = str(Path(self.repo.home.directory, self.repo.home.text("rev-parse", "--show-cdup"), location))
        return self.address(location) if location else None

    def local(self, revision: str) -> Found | None:
        """A revision of the user's clone. One that starts from REMOTE/BRANCH is fetched first."""
        name, steps = _split(revision)
        if FULL_ID.fullmatch(name.lower()):
            commit = self._stored(revision)
            return Found(commit) if commit else None
        if self.origin:
            return None
        asked = self.repo.home.with_env(LANGUAGE="C").attempt(
            "rev-parse", "--verify", "-q", "--symbolic-full-name", "--end-of-options", name
        )
        if "is ambiguous" in asked.err:
            raise InputError(f"'{name}' names several things. Write refs/heads/{name}, or a full commit id.")
        ref, commit = asked.out.decode(errors="surrogateescape").strip(), self.repo.find(revision)
        tracking = ref or f"refs/remotes/{name}"  # the clone need not have fetched it yet
        for remote, url in self.remotes.items():
            if (branch := tracking.removeprefix(f"refs/remotes/{remote}/")) != tracking:
                if not name.startswith("refs/"):
                    commit = self._refreshed(url, branch + steps, commit)
                return Found(commit, branch, url, not steps) if commit else None
        on_branch = re.fullmatch(r"refs/(?:heads|remotes/[^/]+)/(.+)", ref)
        return Found(commit, on_branch and on_branch[1], None, bool(on_branch and not steps)) if commit else None

    def _refreshed(self, url: str, revision: str, known: str | None) -> str:
        try:
            return self.remote(url, revision).commit
        except (ExternalError, InputError):
            if not known:
                raise
            self.progress(f"Could not fetch {revision} from {public_url(url)}; going on with this clone's copy")
            return known

    def remote(self, url: str, revision: str, main_branch: str | None = None) -> Found:
        """A revision of a remote. A short commit id is looked for in the history of its main branch."""
        name, steps = _split(revision)
        if name == "HEAD":
            name = self.default_branch(url)
        self.progress(f"Fetching {name} from {public_url(url)}")
        try:
            [(ref, commit)] = fetch_refs(self.repo, url, [name.lower() if FULL_ID.fullmatch(name.lower()) else name])
        except InputError:
            if not _SHORT_ID.fullmatch(name):
                raise
            fetch(self.repo, url, [main_branch or "HEAD"])
            ref, commit = "", name
        if not (found := self._stored(commit + steps)):
            raise InputError(f"'{revision}' is no commit of {public_url(url)}. Check its spelling, or give a full id.")
        on_branch = ref.startswith("refs/heads/")
        return Found(found, ref.removeprefix("refs/heads/") if on_branch else None, url, on_branch and not steps)

    def anywhere(self, revision: str, url: Callable[[], str | None], main_branch: str | None = None) -> Found:
        if found := self.local(revision):
            return found
        if address := url():
            return self.remote(address, revision, main_branch)
        return Found(self.repo.resolve(revision))

    def default_branch(self, url: str) -> str:
        if branch := default_branch(self.repo, url):
            return branch
        raise InputError(
            f"{public_url(url)} has no default branch. Name the branch in the policy, or as --fork or --upstream."
        )

    def _stored(self, revision: str) -> str | None:
        """Asked of the sealed view, since a partial clone would fetch an unknown id with all of its history."""
        found = self.repo.git.attempt("rev-parse", "--verify", "-q", f"{revision}^{{commit}}")
        return None if found.status else found.out.decode().strip()


def _split(revision: str) -> tuple[str, str]:
    """`main~2` is the name `main` and the steps `~2`."""
    name = re.split(r"[~^]", revision)[0]
    if not name.strip():
        raise InputError(f"'{revision}' is no revision. Give a branch, a tag or a commit id.")
    return name, revision[len(name) :]
