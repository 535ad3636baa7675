"""Ask for reviews: the policy's people and teams, and the authors of the fork commits in conflict."""

import re
from collections import Counter

from ifubot.github.client import GitHub
from ifubot.github.values import PullRequest, RefusedError
from ifubot.model import Commit, MergeResult
from ifubot.policy import Policy
from ifubot.publishing import body

MAX_REVIEWERS = 15  # GitHub's limit
MAX_AUTHORS = 8
_HANDLE = re.compile(r"(?:[\w-]+/)?\w[\w.-]*", re.ASCII)


def ask_reviewers(github: GitHub, pull: PullRequest, result: MergeResult, policy: Policy) -> list[str]:
    """Each is asked once, so one who has reviewed or was taken off is left in peace. Returns notes for the user."""
    by_rule = [name for conflict in result.merge.conflicts for name in conflict.reviewers]
    named = [name.strip().removeprefix("@") for name in (*policy.settings.github.reviewers, *by_rule)]
    authors = [login for commit in _latest_of_each_author(result) if (login := github.author_login(commit))]
    asked = body.asked(pull.body)
    done = {name.lower() for name in (pull.author, *asked)}
    waiting = {name.lower(): name for name in (*named, *authors) if name.lower() not in done}
    succeeded: list[str] = []
    failed: list[str] = []
    for name in waiting.values():
        if len(asked) + len(succeeded) < MAX_REVIEWERS and _ask(github, pull.number, name, may_be_team=name in named):
            succeeded.append(name)
        else:
            failed.append(name)
    if succeeded:
        github.set_body(pull.number, body.with_asked(github.pull(pull.number).body, succeeded))
    return [f"Could not ask for a review from {', '.join(failed)}."] if failed else []


def _latest_of_each_author(result: MergeResult) -> list[Commit]:
    """Those behind unsettled conflicts first, then by their number of commits."""
    latest: dict[str, Commit] = {}
    weights: dict[bool, Counter[str]] = {True: Counter(), False: Counter()}
    for conflict in result.merge.conflicts:
        for commit in [c for hunk in conflict.hunks for c in hunk.fork_commits] or conflict.fork_commits:
            if len(commit.parents) == 1:
                latest.setdefault(commit.author.email, commit)
                weights[conflict.status == "resolved"][commit.author.email] += 1
    ranked = sorted(latest, key=lambda email: (-weights[False][email], -weights[True][email], email))
    return [latest[email] for email in ranked[:MAX_AUTHORS]]


def _ask(github: GitHub, number: int, name: str, may_be_team: bool) -> bool:
    """ORG/TEAM is a team. A policy's bare name is a person or, failing that, a team."""
    if not _HANDLE.fullmatch(name):
        return False
    owner, _, last = name.rpartition("/")
    readings: list[tuple[list[str], list[str]]] = [([last], [])] * (not owner) + [([], [last])] * may_be_team
    for people, teams in readings:
        try:
            github.request_review(number, people, teams)
        except RefusedError:
            continue
        return True
    return False
