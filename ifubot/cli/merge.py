"""ifubot merge"""

import os
from importlib import import_module
from pathlib import Path
from typing import Any

import click
from msgspec.structs import replace

from ifubot.cli.options import fork_option, json_option, location_option, policy_option, upstream_repo_option
from ifubot.cli.output import progress, say, show_result, show_tables
from ifubot.errors import InputError
from ifubot.git.credentials import github_token
from ifubot.model import MergeResult
from ifubot.selection import Request, Selection, select


@click.command("merge")
@location_option
@fork_option
@click.option("--upstream", metavar="REV", help="What to merge. Default: the policy's upstream branch.")
@upstream_repo_option
@click.option("--date", metavar="YYYY-MM-DD", help="Merge upstream as it was at the end of this day in UTC.")
@policy_option
@click.option("--rocm", metavar="VERSION", help="The ROCm version that selects patches. Default: the policy's target.")
@click.option("--pick", "picks", multiple=True, metavar="REV", help="Add this upstream commit on top; repeatable.")
@click.option("--revert", "reverts", multiple=True, metavar="REV", help="Revert this commit on top; repeatable.")
@click.option("--report", type=click.Path(path_type=Path), metavar="DIR", help="Write report.html, .md and .json.")
@click.option("--dry-run", is_flag=True, help="Create no branch.")
@click.option("--publish", is_flag=True, help="Push the branch and open or update its pull request.")
@click.option("--supersede", is_flag=True, help="With --publish: replace the open IFU, carrying people's work over.")
@json_option
def command(report: Path | None, dry_run: bool, supersede: bool, as_json: bool, **options: Any) -> int:
    """Merge upstream into a new IFU branch.

    The work tree, index and HEAD are left alone. Exits 1 if the result needs a person.
    """
    request = Request(**options)
    _check_options(request, report, dry_run, supersede)
    with select(request, progress, meanwhile=_load_later_stages) as selection:
        if request.publish:
            from ifubot.publishing import publish

            published = publish(selection, supersede, progress)
            result, message, extra = published.result, published.message, published.json_keys
        elif selection.nothing_new:
            result, message, extra = None, _nothing_new(selection), {}
        else:
            result, message, extra = _merge_locally(selection, dry_run), "", {}
            if not Path(request.repo).is_dir():
                extra = {"repository": str(selection.plan.sides.repo.home.directory)}
                message = f"The branch is in ifubot's cache. Give other commands --repo {extra['repository']}"
            if dry_run:
                message = "Dry run: no branch was created or moved."
    if result:
        show_result(replace(result, links=selection.links), as_json, report, **extra)
    elif as_json:
        show_tables([], as_json, **{**_no_result(selection), "message": message, **extra})
    if message and not as_json:
        say(message)
    return int(bool(result and result.needs_person))


def _load_later_stages() -> None:
    for module in ("pipeline", "report.terminal", "report.data", "report.files"):
        import_module(f"ifubot.{module}")


def _check_options(request: Request, report: Path | None, dry_run: bool, supersede: bool) -> None:
    if dry_run and request.publish:
        raise InputError("--dry-run and --publish exclude each other. Leave one out.")
    if supersede and not request.publish:
        raise InputError("--supersede replaces an open pull request, so it needs --publish.")
    if request.publish and not github_token():
        raise InputError("--publish needs a token. Set GITHUB_TOKEN or GH_TOKEN.")
    if report:
        nearest = next(path for path in (report, *report.absolute().parents) if os.path.lexists(path))
        if not (nearest.is_dir() and os.access(nearest, os.W_OK | os.X_OK)):
            raise InputError(f"--report {report}: {nearest} is not a directory that can be written. Name another.")


def _merge_locally(selection: Selection, dry_run: bool) -> MergeResult:
    from ifubot.pipeline import integrate

    plan, repo = selection.plan, selection.plan.sides.repo
    ref = f"refs/heads/{plan.branch}"
    if previous := repo.find(ref):
        from ifubot.updating import update

        if not dry_run and (checkout := repo.home.text("for-each-ref", "--format=%(worktreepath)", ref)):
            raise InputError(f"{plan.branch} is checked out in {checkout}. Switch to another branch there first.")
        result = update(plan, previous, progress)
    else:
        result = integrate(plan, progress)
    if not dry_run:
        repo.move_branch(plan.branch, result.head, previous)
    return result


def _nothing_new(selection: Selection) -> str:
    plan = selection.plan
    unused = " --pick and --revert only go on top of a merge, and were not applied." * bool(plan.picks or plan.reverts)
    return f"Nothing to merge: {plan.target} already has upstream's {plan.sides.upstream[:12]}.{unused}"


def _no_result(selection: Selection) -> dict[str, Any]:
    """The keys that a merge always prints."""
    sides = selection.plan.sides
    unmade = dict.fromkeys(("branch", "merge_commit", "head_commit", "merge_tree", "suggested_tree"))
    lists: dict[str, list[None]] = {"conflicts": [], "findings": [], "patches": []}
    return {"fork_commit": sides.fork, "upstream_commit": sides.upstream, **unmade, **lists}
