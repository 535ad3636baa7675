"""Tell an IFU from an ordinary pull request by what it holds, since anyone can choose a branch's name."""

from collections.abc import Iterable, Iterator
from contextlib import suppress

from ifubot.actions.job import Annotation
from ifubot.branch.history import Branch, read_branch
from ifubot.errors import IfubotError, NeedsPersonError
from ifubot.git import Repository
from ifubot.git.locations import remote_url
from ifubot.git.remotes import fetch
from ifubot.github.values import PullRequest
from ifubot.model import Commit
from ifubot.policy import load_policy
from ifubot.publishing.pull_request import is_ifu
from ifubot.text.markers import LABELLED_MARKER
from ifubot.trailers import read_trailers


def merge_of_upstream(repo: Repository, pull: PullRequest, base: str) -> Branch | None:
    """None for an ordinary pull request."""
    merges = repo.log("--merges", pull.head, f"^{base}")
    known = is_ifu(pull) or _has_bot_merge(merges)
    try:
        brought = [] if known else _upstream_commits(repo, pull.head, base)
    except IfubotError:
        if merges:
            raise
        return None  # else a broken policy would block the pull request that mends it
    if not (known or brought):
        return None
    branch = read_branch(repo, pull.head, base, pull.branch) if merges else None
    if not branch or any(repo.is_ancestor(branch.merge.id, commit) for commit in brought):
        raise NeedsPersonError(
            f"Upstream comes in only by a merge, and this has none. Rebase your own commits on {pull.base}, "
            "or run an IFU."
        )
    for side in (branch.fork, branch.upstream):
        if _hides_an_ifu(repo, side, base):
            raise NeedsPersonError(f"The merge's parent {side[:12]} holds an earlier IFU. Land that one first.")
    return branch


def _has_bot_merge(merges: Iterable[Commit]) -> bool:
    return any(read_trailers(merge.message, "Merge") for merge in merges)


def _hides_an_ifu(repo: Repository, parent: str, base: str) -> bool:
    """The gate excuses whatever a merge's parents had, which is sound only for the base's and upstream's commits."""
    with suppress(IfubotError):
        if repo.is_ancestor(parent, base) or parent in _upstream_commits(repo, parent, base):
            return False
    return _has_bot_merge(repo.log("--merges", parent, f"^{base}")) or any(copied_markers(repo, parent, base))


def _upstream_commits(repo: Repository, head: str, base: str) -> list[str]:
    """The newest of upstream's commits that the head has and the base lacks."""
    upstream = load_policy(None, repo, base).settings.upstream
    if not upstream.repo:
        return []
    [tip] = fetch(repo, remote_url(upstream.repo), [upstream.branch or "HEAD"])
    return [commit for commit in repo.merge_bases(head, tip) if not repo.is_ancestor(commit, base)]


def marker_lines(content: bytes) -> list[tuple[int, bytes]]:
    return [(number, line) for number, line in enumerate(content.split(b"\n"), 1) if LABELLED_MARKER.match(line)]


def copied_markers(repo: Repository, head: str, base: str) -> Iterator[Annotation]:
    """New markers, ifubot's or git's, which give away an unsettled merge that was squashed into an ordinary commit."""
    start = next(iter(repo.merge_bases(head, base)), base)
    changes = [change for change in repo.changes(start, head, renames=True) if change.new and change.new.is_file]
    new = repo.files(head, [change.path for change in changes])
    marked = [change for change in changes if LABELLED_MARKER.search(new.get(change.path, b""))]
    old = repo.files(start, [change.old_path for change in marked])
    for change in marked:
        found = marker_lines(new[change.path])
        if len(found) > len(marker_lines(old.get(change.old_path, b""))):
            message = f"{change.path} has new conflict markers. Settle that conflict, or indent them if they are meant."
            yield Annotation("error", message, "conflict-marker", change.path, found[0][0])
