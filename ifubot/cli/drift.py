"""ifubot drift"""

from pathlib import Path

import click
from msgspec.structs import replace

from ifubot.audits import companions, drift_tables
from ifubot.cli.options import json_option, repo_option
from ifubot.cli.output import progress, show_tables
from ifubot.errors import IfubotError, InputError
from ifubot.formats.hipify import FILE_NAME, is_mappings
from ifubot.git import Repository
from ifubot.git.locations import public_url
from ifubot.git.remotes import open_repository
from ifubot.policy.schema import Companion


@click.command("drift")
@repo_option
@click.option("--old", required=True, metavar="REV[:PATH]", help="The mappings before.")
@click.option("--new", required=True, metavar="REV[:PATH]", help="The mappings after.")
@click.option("--against", multiple=True, metavar="DIR[@REV]", help="A companion to search; also a URL or OWNER/NAME.")
@click.option("--all", "every_key", is_flag=True, help="List every key, not only the groups.")
@json_option
def command(directory: Path, old: str, new: str, against: tuple[str, ...], every_key: bool, as_json: bool) -> int:
    """Show the hipify mappings that changed between two revisions, and the companion files that would break."""
    with open_repository(directory, history=False) as repo:
        before, after = _files(repo, old), _files(repo, new)
    shared = sorted(before.keys() & after.keys())
    pairs = [(path, path) for path in shared] or [(min(before, key=len), min(after, key=len))]
    compared = (drift_tables.compare((f"{a} at {old}", before[a]), (f"{b} at {new}", after[b])) for a, b in pairs)
    found = list(dict.fromkeys(shift for some in compared for shift in some))
    risks = {}
    for given in against:
        name = public_url(given)
        progress(f"Searching {name}")
        try:
            with companions.opened(_companion(given)) as (repo, commit):
                risks[name] = companions.risks(repo, commit, [shift for shift in found if shift.endangers])
        except IfubotError as error:
            raise type(error)(f"--against {name}: {str(error).replace('--repo', '--against')}") from None
    summary = replace(drift_tables.summary(found), note="" if found else "No mapping was added, removed or retargeted.")
    show_tables(
        [summary, *(drift_tables.listings(found) if every_key or as_json else ()), drift_tables.at_risk(risks)], as_json
    )
    return int(any(risk.by_hand for some in risks.values() for risk in some))


def _files(repo: Repository, given: str) -> dict[str, bytes]:
    revision, path = (given, "") if ":" not in given or repo.find(given) else given.rsplit(":", 1)
    commit = repo.resolve(revision)
    if files := repo.files(commit, [path] if path else [name for name in repo.entries(commit) if is_mappings(name)]):
        return files
    raise InputError(f"{revision} has no readable {path or FILE_NAME}. Check --repo, or name the file as REV:PATH.")


def _companion(given: str) -> Companion:
    """A directory's name, a URL and a revision may each hold an `@`."""
    cuts = [(given[:at], given[at + 1 :]) for at in reversed(range(1, len(given))) if given[at] == "@"]
    local = (cut for cut in ((given, ""), *cuts) if Path(cut[0]).expanduser().is_dir())
    remote = (cut for cut in cuts if "/" in cut[0].rpartition("://")[2])
    location, revision = next(local, None) or next(remote, (given, ""))
    return Companion(repo=location, rev=revision or "HEAD")
