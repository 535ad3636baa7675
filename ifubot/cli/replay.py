"""ifubot replay"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import date
from itertools import islice, takewhile
from pathlib import Path
from typing import Any

import click

from ifubot.cli.options import (
    fork_option,
    json_option,
    policy_option,
    repo_option,
)
from ifubot.cli.output import progress, say, show_tables
from ifubot.errors import InputError
from ifubot.git import Repository
from ifubot.git.remotes import open_repository
from ifubot.policy import Policy, load_policy
from ifubot.replay.merges import Past, named_merge, past_merges
from ifubot.replay.redoing import redo
from ifubot.replay.rules import proposed_rules
from ifubot.replay.tables import listing, summary
from ifubot.replay.verdicts import VERDICTS
from ifubot.selection import Request, select
from ifubot.selection.dates import parse_date


@click.command("replay")
@click.argument("names", nargs=-1, metavar="[MERGE]...")
@repo_option
@fork_option
@click.option("--upstream", metavar="REV", help="Tells upstream's commits from the fork's. Default: the policy's.")
@policy_option
@click.option("--last", type=click.IntRange(1), metavar="N", help="Only the newest N merges.")
@click.option("--since", metavar="YYYY-MM-DD", help="Only merges made on or after this day in UTC.")
@click.option(
    "--list",
    "verdicts",
    multiple=True,
    type=click.Choice(VERDICTS, case_sensitive=False),
    help="List the files with this verdict; repeatable.",
)
@json_option
def command(
    directory: Path,
    names: Sequence[str],
    last: int | None,
    since: str | None,
    verdicts: Sequence[str],
    as_json: bool,
    **options: Any,
) -> int:
    """Redo the fork's past merges to try a policy.

    Compares each answer with what people committed, and proposes rules. No ref is written.
    A MERGE is a merge commit, an IFU branch or the commit that landed one. Default: every merge of upstream.
    """
    start = date.min if since is None else _day(since)
    with _merges(Request(str(directory), **options), names) as (repo, policy, found):
        merges = list(islice(takewhile(lambda merge: merge.day >= start, found), last))
        redone = list(redo(repo, merges, policy, progress))
    tables, rules = summary(redone), proposed_rules(redone, policy)
    if verdicts or as_json:
        tables.insert(-1, listing(redone, verdicts or VERDICTS))
    if as_json:
        show_tables(tables, as_json, policy=policy.name, proposed_rules=rules)
    elif not merges:
        say(f"No merge of upstream was found{f' since {start}' if since else ''}. A squash or a rebase leaves none.")
    else:
        show_tables(tables, as_json)
        if rules:
            say(f"\n# Proposed, to go first in the policy. Each drops the other side's changes, so read it.\n{rules}")
    return 0


def _day(text: str) -> date:
    try:
        return parse_date(text)
    except InputError:
        raise InputError(f"--since '{text}' does not name one day up to today. Write it as YYYY-MM-DD.") from None


@contextmanager
def _merges(request: Request, names: Sequence[str]) -> Iterator[tuple[Repository, Policy, Iterable[Past]]]:
    """Newest first. Merges that are named need no upstream, and no branch is fetched for them."""
    if not Path(request.repo).is_dir():
        raise InputError(f"{request.repo} is not a directory. Give --repo a clone of the fork.")
    if not names:
        with select(request, progress) as selection:
            sides = selection.plan.sides
            yield sides.repo, selection.plan.policy, past_merges(sides)
        return
    with open_repository(request.repo) as repo:
        fork = repo.find("HEAD") if request.fork is None else repo.resolve(request.fork)
        upstream = None if request.upstream is None else repo.resolve(request.upstream)
        policy = load_policy(request.policy, repo, fork)
        named = {past.branch.merge: past for past in (named_merge(repo, name, fork, upstream) for name in names)}
        yield repo, policy, [named[merge] for merge in sorted(named, key=lambda merge: -merge.committer.time)]
