"""ifubot patches"""

import os
import re
from collections.abc import Sequence
from pathlib import Path

import click
import msgspec

from ifubot.carry.patches.checkout import Checkout, last_merged
from ifubot.carry.patches.on_disk import apply_in, installed_rocm, replace_files
from ifubot.carry.patches.patch_file import read_patch
from ifubot.carry.patches.policy_entry import with_entry
from ifubot.carry.patches.series import load_series
from ifubot.carry.patches.standing import lay_series
from ifubot.carry.patches.writing import patch_of_commit, refreshed
from ifubot.cli.options import json_option, policy_option, repo_option
from ifubot.cli.output import say, show_tables
from ifubot.errors import InputError
from ifubot.formats.versions import rocm_version
from ifubot.git.remotes import open_repository
from ifubot.model import File, PatchOutcome, Table
from ifubot.policy.schema import VersionRange

_LANDING = r"(?:.*#|.*/pull/)?(?P<pr>[0-9]{1,6})(?:[/#?].*)?|(?:.*/commit/)?(?P<commit>[0-9a-fA-F]{7,64})"
_rocm_option = click.option("--rocm", metavar="VERSION", help="The ROCm version that selects patches.")
_upstream_option = click.option(
    "--upstream", metavar="REV", help="Upstream, to tell its lines from the fork's. Default: the last IFU's."
)


@click.group("patches")
def command() -> None:
    """List, add, refresh or apply carried patches."""


@command.command("list")
@repo_option
@policy_option
@_rocm_option
@_upstream_option
@json_option
def list_(directory: Path, policy: str | None, rocm: str | None, upstream: str | None, as_json: bool) -> int:
    """List the series, and how each patch stands against HEAD."""
    checkout, version = Checkout(directory, policy), None if rocm is None else rocm_version(rocm)
    series, states = load_series(checkout.policy), {}
    if checkout.has_git and series:
        with open_repository(directory) as repo:
            if head := repo.find("HEAD"):
                laid = lay_series(repo, checkout.policy, head, last_merged(repo, head, upstream), version)
                states = {each.carried.name: each.state for each in laid}
    rows = [
        (e.file, states.get(e.file), e.target, e.when.rocm, e.retired_by.pr, e.retired_by.commit, e.reason)
        for e in (carried.entry for carried in series)
    ]
    columns = ("name", "status", "target", "rocm", "upstream_pr", "upstream_commit", "reason")
    show_tables([Table("patches", "Patches", columns, rows, "" if rows else "The policy lists none.")], as_json)
    return 0


@command.command("add")
@click.argument("source", metavar="REV|FILE")
@click.option("--reason", help="Why the fork needs it. Default: its subject.")
@click.option("--name", help="Its file, relative to the policy. Default: under patches/, named after the source.")
@click.option("--target", help="A submodule's path, or a name for a tree outside the repository.")
@click.option("--rocm", metavar="RANGE", help='The ROCm versions that need it, such as "<7.2".')
@click.option("--retired-by", metavar="PR|COMMIT", help="The upstream pull request or commit that makes it needless.")
@repo_option
@policy_option
@json_option
def add(source: str, directory: Path, policy: str | None, as_json: bool, **given: str | None) -> int:
    """Add a commit or a patch file to the end of the series."""
    checkout = Checkout(directory, policy)
    policy_file, listed = checkout.policy_file, load_series(checkout.policy)
    if is_file := Path(source).is_file():
        content = Path(source).read_bytes()
    else:
        with open_repository(directory) as repo:
            if not (commit := repo.find(source)):
                raise InputError(f"'{source}' is neither a file nor a commit. Check its spelling, or fetch it first.")
            content = patch_of_commit(repo, repo.commit(commit))
    patch = read_patch(source, content)
    subject = patch.message.partition("\n")[0]
    slug = "-".join(re.findall(r"[a-z0-9]+", subject.lower()))[:60].strip("-") or patch.digest
    name = given["name"] or f"patches/{Path(source).name if is_file else f'{slug}.patch'}"
    place = Path(os.path.realpath(policy_file.parent / name))
    if policy_file.parent.resolve() not in place.parents or place.is_relative_to(policy_file.resolve()):
        raise InputError(f"--name {name} must be a new file in the policy's folder, such as patches/fix.patch.")
    if twin := next((carried for carried in listed if carried.patch.digest == patch.digest), None):
        raise InputError(f"The series has this patch already, as {twin.name}.")
    if place.exists() and (place.is_dir() or place.read_bytes() != content):
        raise InputError(f"{place} exists already. Choose another --name.")
    if not (reason := given["reason"] or subject):
        raise InputError(f"{source} has no subject to serve as its reason. Give --reason.")
    entry = {"file": name, "reason": reason, **_conditions(given["target"], given["rocm"], given["retired_by"])}
    text = policy_file.read_bytes() if policy_file.exists() else b"extends: default\n"
    replace_files({place: File(content), policy_file.resolve(): File(with_entry(str(policy_file), text, entry))})
    note = f"Commit {os.path.relpath(place)} and {os.path.relpath(policy_file)} to have it carried."
    show_tables([Table("patches", "Added", ("name", "reason"), [(name, reason)], note)], as_json)
    return 0


def _conditions(target: str | None, rocm: str | None, retired_by: str | None) -> dict[str, str | dict[str, str]]:
    entry: dict[str, str | dict[str, str]] = {"target": target} if target else {}
    if rocm:
        try:
            entry["when"] = {"rocm": msgspec.convert(rocm, VersionRange)}
        except msgspec.ValidationError:
            advice = 'Write it like "<7.2" or ">=6.3,<7.2".'
            raise InputError(f"--rocm '{rocm}' is no range of versions. {advice}") from None
    if retired_by:
        if not (found := re.fullmatch(_LANDING, retired_by.strip())):
            raise InputError(f"--retired-by '{retired_by}' is neither a pull request's number nor a commit id.")
        entry["retired_by"] = {key: value for key, value in found.groupdict().items() if value}
    return entry


@command.command("refresh")
@click.argument("names", nargs=-1, metavar="[PATCH]...")
@repo_option
@policy_option
@_upstream_option
@json_option
def refresh(names: tuple[str, ...], directory: Path, policy: str | None, upstream: str | None, as_json: bool) -> int:
    """Rewrite the patches that have moved, to fit HEAD exactly."""
    checkout = Checkout(directory, policy)
    folder, wanted = checkout.policy_file.parent, {checkout.named(name).name for name in names}
    with open_repository(directory) as repo:
        head = repo.resolve("HEAD")
        results = list(refreshed(repo, checkout.policy, head, last_merged(repo, head, upstream)))
    results = [each for each in results if each.name in wanted or not wanted]
    replace_files({(folder / each.name).resolve(): File(each.content) for each in results if each.content})
    rows = [(each.name, each.result, each.detail) for each in results]
    note = "" if rows else "The policy lists none for the fork's tree."
    show_tables([Table("patches", "Patches", ("name", "status", "detail"), rows, note)], as_json)
    return int(any(each.result in ("failed", "target-missing") for each in results))


@command.command("apply")
@click.argument("names", nargs=-1, metavar="[PATCH]...")
@click.option("--root", required=True, type=click.Path(path_type=Path), metavar="DIR", help="The tree to patch.")
@_rocm_option
@click.option("--target", help="Apply the policy's patches for this target. Default: the one that fits --root.")
@click.option("--dry-run", is_flag=True, help="Write nothing.")
@repo_option
@policy_option
@json_option
def apply(
    names: tuple[str, ...],
    root: Path,
    rocm: str | None,
    target: str | None,
    dry_run: bool,
    directory: Path,
    policy: str | None,
    as_json: bool,
) -> int:
    """Apply patches to files on disk. PATCH is a file or a name from the policy.

    Each goes in whole or not at all, and running again changes nothing.
    """
    if not root.is_dir():
        raise InputError(f"--root {root} is not a directory. Give the top of the tree to patch.")
    checkout = Checkout(directory, policy)
    series = [checkout.named(name) for name in names] or checkout.meant_for(root, target)
    ranged = next((carried for carried in series if carried.entry.when.rocm), None)
    if rocm is None and ranged and not (rocm := installed_rocm(root) or checkout.policy.settings.rocm.target):
        raise InputError(f"{ranged.name} is only for ROCm {ranged.entry.when.rocm}. Give the version with --rocm.")
    retired, version = checkout.retired(series), None if rocm is None else rocm_version(rocm)
    applied = iter(apply_in(root, [carried for carried in series if carried.name not in retired], version, dry_run))
    return _show([retired.get(carried.name) or next(applied) for carried in series], dry_run, as_json)


def _show(outcomes: Sequence[PatchOutcome], dry_run: bool, as_json: bool) -> int:
    columns = ("name", "status", "detail", *(["hunk"] if as_json else []))
    rows = [(each.name, each.status, each.detail, each.hunk)[: len(columns)] for each in outcomes]
    show_tables([Table("patches", "Patches", columns, rows, "Dry run: nothing was written." * dry_run)], as_json)
    for outcome in outcomes:
        if outcome.hunk and not as_json:
            say(f"\n{outcome.name} fails at:\n{outcome.hunk.rstrip()}")
    return int(any(outcome.needs_person for outcome in outcomes))
