"""What follows an IFU's landing. Each step looks before it writes, so a second run does only what is left."""

from collections.abc import Callable
from pathlib import Path

from msgspec import Struct

from ifubot.errors import InputError
from ifubot.git.locations import remote_url
from ifubot.git.remotes import fetch, open_repository
from ifubot.github.client import GitHub
from ifubot.github.values import PullRequest, RefusedError
from ifubot.landing.facts import Landing, read_landing
from ifubot.landing.repair import open_repair
from ifubot.landing.tags import Tag, earlier_landings, ifu_tags, make_tags
from ifubot.landing.tracking import Tracked, track
from ifubot.landing.wanted import upstream_tips, wanted_commits
from ifubot.policy import load_policy
from ifubot.publishing import body
from ifubot.publishing.preflight import check_writable, repository_name
from ifubot.publishing.pull_request import is_ifu
from ifubot.selection.fork import fork_address, policy_at_hand
from ifubot.selection.revisions import Finder


class Landed(Struct, frozen=True):
    landing: Landing
    tags: list[Tag]
    repair: PullRequest | None  # while upstream is no ancestor of the target
    commits: list[Tracked]

    @property
    def problems(self) -> list[str]:
        """What a person must do."""
        found = [
            f"{tag.name} is at {tag.commit[:12]}, not {tag.expected[:12]}, and was not moved. "
            "If it is wrong, delete it and run this again."
            for tag in self.tags
            if tag.state == "elsewhere"
        ]
        if self.repair:
            found.append(
                "Upstream's ancestry was lost, so later IFUs would repeat its conflicts. "
                f"Land pull request {self.repair.number} with a merge commit to repair it: {self.repair.url}"
            )
        return found


def finish_landing(
    location: str, number: int, policy_name: str | None, upstream_repo: str | None, progress: Callable[[str], None]
) -> Landed:
    given = load_policy(policy_name) if policy_name is not None else None
    with open_repository(location) as repo:
        finder = Finder(repo, progress, None if Path(location).is_dir() else remote_url(location))
        at_hand = given or policy_at_hand(finder)
        if not (url := fork_address(finder, at_hand)):
            raise InputError("Nothing says where the fork is. Give --repo OWNER/NAME, or add a remote `origin`.")
        github = GitHub(repository_name(url, at_hand), progress)
        check_writable(github.facts)
        pull = _landed_ifu(github, number)
        progress(f"Fetching {pull.base}")
        tip, commit, _ = fetch(repo, url, [f"refs/heads/{pull.base}", str(pull.landing), pull.head])
        policy = given or load_policy(None, repo, tip)
        upstream_url = finder.address(upstream_repo) if upstream_repo else None
        landing = read_landing(repo, pull, commit, tip)

        progress("Tagging")
        existing = ifu_tags(repo, url, landing)
        tags = make_tags(repo, url, landing, existing)
        _complete_body(github, landing)
        repair = None if repo.is_ancestor(landing.upstream, tip) else open_repair(github, repo, url, landing)
        if not policy.settings.github.tracking_issues:
            return Landed(landing, tags, repair, [])
        progress("Looking for the fork's commits in upstream")
        upstream_url = upstream_url or finder.policy_address(policy.settings.upstream.repo)
        tips = upstream_tips(repo, upstream_url or finder.remotes.get("upstream"), policy, landing)
        wanted = wanted_commits(repo, landing, earlier_landings(repo, landing, existing), tips)
        return Landed(landing, tags, repair, track(github, policy, landing, wanted, progress))


def _landed_ifu(github: GitHub, number: int) -> PullRequest:
    try:
        pull = github.pull(number)
    except RefusedError as error:
        if error.status != 404:
            raise
        raise InputError(f"{github.facts.name} has no pull request {number}. Check --pr.") from None
    if not is_ifu(pull):
        raise InputError(
            f"{pull.url} is not an IFU, whose branch is {pull.base}_IFU_YYYYMMDD in {github.facts.name}. Check --pr."
        )
    if not pull.landing:
        state = "is still open. Run this once it is merged" if pull.is_open else "was closed unmerged. Check --pr"
        raise InputError(f"{pull.url} {state}.")
    return pull


def _complete_body(github: GitHub, landing: Landing) -> None:
    pull = github.pull(landing.pull.number)  # afresh, since a first fetch takes minutes
    text = body.with_commit(body.with_commit(pull.body, "rocm_base", landing.before), "upstream_main", landing.upstream)
    if text != pull.body:
        github.set_body(pull.number, text)
