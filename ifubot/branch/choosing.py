"""Find the branch that a command means, be it local, remote-tracking or only on a remote."""

from collections.abc import Collection

from msgspec import Struct

from ifubot.branch.history import Branch, read_branch
from ifubot.branch.names import target_of
from ifubot.errors import InputError
from ifubot.git import Repository, remotes
from ifubot.git.locations import public_url
from ifubot.git.settings import configured_remotes, is_cache

_MAX_LISTED = 5
_Tips = dict[str, dict[str, str]]  # by branch, then by remote; "" is the clone itself


class Chosen(Struct, frozen=True):
    branch: Branch
    tip: str  # what was named; beyond the branch's head if that was a landing
    policy_commit: str
    ref: str | None  # the branch's name, if a branch was named
    local: str | None  # where refs/heads has it now
    url: str | None  # of the remote that has it, or would

    @property
    def takes_commits(self) -> bool:
        return bool(self.ref) and self.tip == self.branch.head


def choose(repo: Repository, revision: str | None, base: str | None = None) -> Chosen:
    """Without a revision: the IFU branch that is checked out, else the only one, else HEAD."""
    urls = {name: remote.url for name, remote in configured_remotes(repo).items()}
    if is_cache(repo):
        return _from_remote(repo, urls["origin"], revision, base)
    known = _branches(repo, urls)
    revision = (revision or _default(repo, known)).removeprefix("refs/heads/")
    remote, name = _meant(repo, revision, known, urls)
    tips = known.get(name, {}) if name != "HEAD" else {}
    holder = remote or next((remote for remote in ("origin", *tips) if remote and remote in tips), "origin")
    tip = tips.get(remote) or tips.get(holder) or repo.resolve(revision)
    given = base and (repo.find(base) or next(iter(known.get(base, {}).values()), None) or repo.resolve(base))
    target = given or _newest(repo, list(known.get(target_of(name), {}).values()))
    branch = read_branch(repo, tip, target, name if tips or target_of(name) else "")
    trusted = given or _last_shared(repo, branch, target)
    return Chosen(branch, tip, trusted, name if tips else None, tips.get(""), urls.get(holder))


def _last_shared(repo: Repository, branch: Branch, target: str | None) -> str:
    """The merge's fork parent, without any commits of the branch's own, which must not supply the policy."""
    return next(iter(repo.merge_bases(branch.fork, target)), target) if target else branch.fork


def _branches(repo: Repository, remote_names: Collection[str]) -> _Tips:
    known: _Tips = {}
    for ref, commit in repo.refs("refs/heads", "refs/remotes").items():
        is_local = ref.startswith("refs/heads/")
        remote, name = ("", ref.removeprefix("refs/heads/")) if is_local else _split(ref, remote_names)
        known.setdefault(name, {})[remote] = commit
    return known


def _meant(repo: Repository, revision: str, known: _Tips, remote_names: Collection[str]) -> tuple[str, str]:
    """The remote and the branch. An IFU branch's head stands for that branch."""
    remote, name = ("", revision) if revision in known else _split(revision, remote_names)
    if name not in known and (commit := repo.find(revision)):
        for ifu in filter(target_of, known):
            for holder, tip in known[ifu].items():
                if tip == commit:
                    return holder, ifu
    return remote, name


def _newest(repo: Repository, tips: list[str]) -> str | None:
    independent = repo.git.text("merge-base", "--independent", *tips).split() if len(tips) > 1 else tips
    return next(iter(independent), None)


def _split(ref: str, remote_names: Collection[str]) -> tuple[str, str]:
    short = ref.removeprefix("refs/").removeprefix("remotes/")
    remote = next((name for name in remote_names if short.startswith(f"{name}/")), None)
    return (remote, short[len(remote) + 1 :]) if remote else ("", ref)


def _default(repo: Repository, names: Collection[str]) -> str:
    current = repo.home.text("branch", "--show-current")
    return current if target_of(current) else (current and _only(names)) or current or "HEAD"


def _only(names: Collection[str]) -> str | None:
    found = sorted(filter(target_of, names), key=_date_in, reverse=True)
    if len(found) > 1:
        listed = ", ".join(found[:_MAX_LISTED]) + ", …" * (len(found) > _MAX_LISTED)
        raise InputError(f"There are {len(found)} IFU branches: {listed}. Name one (for `resolve`, with --branch).")
    return next(iter(found), None)


def _date_in(name: str) -> str:
    return name.rpartition("_IFU_")[2].replace("-", "")


def _from_remote(repo: Repository, url: str, revision: str | None, base: str | None) -> Chosen:
    """The cached clone has a branch of its own only where someone resolved without pushing."""
    names = {ref.removeprefix("refs/heads/") for ref in remotes.remote_refs(repo, url, "refs/heads/*")}
    name = revision or _only(names)
    if not name:
        raise InputError(f"{public_url(url)} has no IFU branch. Name a branch, or run `ifubot merge --publish`.")
    target = base or (target_of(name) if target_of(name) in names else None)
    tip, *bound = remotes.fetch(repo, url, [name, *([target] if target else [])])
    local = repo.find(f"refs/heads/{name}")
    if local and repo.is_ancestor(tip, local):
        tip = local
    elif local and not repo.is_ancestor(local, tip) and _holds_work(repo, local, tip, bound):
        raise InputError(
            f"{name} has moved on {public_url(url)} since your unpushed commit {local[:12]}. To start again from "
            f"the remote's, remove any work tree of it and run `git -C {repo.home.directory} branch -D {name}`."
        )
    target = next(iter(bound), None)
    branch = read_branch(repo, tip, target, name)
    trusted = bound[0] if base else _last_shared(repo, branch, target)
    return Chosen(branch, tip, trusted, name if name in names else None, local, url)


def _holds_work(repo: Repository, local: str, tip: str, bound: list[str]) -> bool:
    """A branch that only the bot wrote may have been rebuilt since."""
    return not read_branch(repo, local, next(iter(bound), tip)).only_bot
