"""Give back the ancestry that a squash or a rebase took from an IFU."""

from ifubot.git import Repository
from ifubot.git.remotes import Update, push, remote_refs
from ifubot.github.client import GitHub
from ifubot.github.values import PullRequest
from ifubot.landing.facts import Landing
from ifubot.publishing.pull_request import comment_once
from ifubot.report.inert import code
from ifubot.trailers import with_trailers


def open_repair(github: GitHub, repo: Repository, url: str, landing: Landing) -> PullRequest:
    """One commit with the target's own tree and upstream as its second parent. A repair that was squashed is redone."""
    pull = landing.pull
    attempts = 1
    while (found := github.pulls_from(branch := _branch(pull, attempts))) and found[-1].landing:
        attempts += 1
    if found and found[-1].is_open:
        repair = found[-1]
    else:
        _push(repo, url, landing, f"refs/heads/{branch}")
        title = f"Restore upstream's ancestry after pull request {pull.number}"
        repair = github.create_pull(pull.base, branch, title, _explanation(landing), draft=False)
    notice = (
        f"This IFU was {landing.method}, so git does not know that upstream is merged. #{repair.number} repairs it."
    )
    comment_once(github, pull.number, f"repair {repair.number}", notice)
    return repair


def _branch(pull: PullRequest, attempt: int) -> str:
    return f"ifubot/repair-{pull.number}" + (f"-{attempt}" if attempt > 1 else "")


def _push(repo: Repository, url: str, landing: Landing, ref: str) -> None:
    if ref in remote_refs(repo, url, ref):  # from a run that stopped here; an older tip merges just as well
        return
    message = (
        f"Record upstream {landing.upstream[:12]} as merged into {landing.pull.base}\n\n"
        f"Pull request {landing.pull.number} was {landing.method}, which kept its content and lost its ancestry."
    )
    parents = [landing.tip, landing.upstream]
    commit = repo.commit_tree(
        repo.commit(landing.tip).tree, parents, with_trailers(message, [("Repair", landing.commit.id)])
    )
    push(repo, url, [Update(ref, commit, None)])


def _explanation(landing: Landing) -> str:
    return (
        f"#{landing.pull.number} was {landing.method}. {code(landing.pull.base)} has upstream's content up to "
        f"{code(landing.upstream[:12])} but not its commits, so later IFUs would meet the same conflicts again.\n\n"
        "This changes no file. It adds that upstream commit as a parent.\n\n"
        "**Land it with “Create a merge commit”.** A squash or a rebase would lose the parent again."
    )
