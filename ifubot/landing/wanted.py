"""Which of the fork's new commits upstream still needs, and on which branches."""

import re
from collections.abc import Collection, Mapping
from typing import NamedTuple

from ifubot.carry.ledger.states import ledger
from ifubot.conflicts.sides import Sides
from ifubot.errors import InputError
from ifubot.git import Repository
from ifubot.git.locations import public_url
from ifubot.git.remotes import default_branch, fetch, remote_refs
from ifubot.landing.facts import Landing
from ifubot.model import Commit
from ifubot.policy import Policy
from ifubot.publishing import body


class Wanted(NamedTuple):
    commit: Commit
    branches: tuple[str, ...]  # of upstream; none for a commit that needs no issue
    reason: str  # why it needs none


def upstream_tips(repo: Repository, url: str | None, policy: Policy, landing: Landing) -> dict[str, str]:
    """Upstream's main branch, the one that was merged, and those that the policy adds."""
    main, more = policy.settings.upstream.branch, policy.settings.github.upstream_branches
    stated = body.field(landing.pull.body, "ifu_source_branch") or ""
    sources = [name for name in (stated, landing.pull.base) if re.fullmatch(r"[\w./+-]+", name)]
    if not url:  # all that is known of upstream is what was merged
        return dict.fromkeys([main or "main", *([stated] if stated in sources else []), *more], landing.upstream)
    main = main or default_branch(repo, url) or "main"
    listed = remote_refs(repo, url, *(f"refs/heads/{name}" for name in (main, *sources, *more)))
    heads = {ref.removeprefix("refs/heads/"): commit for ref, commit in listed.items()}
    if missing := [name for name in (main, *more) if name not in heads]:
        raise InputError(f"{public_url(url)} has no branch '{missing[0]}'. Correct the policy and run this again.")
    merged = next((name for name in sources if name in heads), main)
    tips = {name: heads[name] for name in (main, merged, *more)}
    fetch(repo, url, list(tips.values()))
    return tips


def wanted_commits(
    repo: Repository, landing: Landing, earlier: Collection[str], tips: Mapping[str, str]
) -> list[Wanted]:
    """Every fork-only commit since the earlier landings, oldest first."""
    bounds = [f"^{commit}" for commit in (landing.upstream, *sorted(earlier))]
    if not (commits := repo.log("--no-merges", "--topo-order", "--reverse", landing.before, *bounds)):
        return []
    ledgers = {tip: {c.commit.id: c for c in ledger(Sides(repo, landing.before, tip))} for tip in set(tips.values())}
    wanted = []
    for commit in commits:
        entries = {name: ledgers[tip][commit.id] for name, tip in tips.items() if commit.id in ledgers[tip]}
        branches = tuple(name for name, entry in entries.items() if entry.needs_tracking)
        reason = "" if branches else next((entry.state for entry in entries.values()), "already-upstream")
        wanted.append(Wanted(commit, branches, reason))
    return wanted
