"""The policy's patches, and which of them are due."""

from collections.abc import Sequence

from msgspec import Struct

from ifubot.carry.patches.patch_file import PatchFile, read_patch
from ifubot.errors import InputError
from ifubot.formats.landings import Landings, mentioning, pull_requests
from ifubot.formats.versions import in_range
from ifubot.git import Repository
from ifubot.model import Commit, PatchOutcome
from ifubot.policy import Policy
from ifubot.policy.schema import Patch


class Carried(Struct, frozen=True):
    entry: Patch
    patch: PatchFile

    @property
    def name(self) -> str:
        return self.entry.file

    @property
    def message(self) -> str:
        return self.patch.message or f"Apply {self.name}\n\n{self.entry.reason}"


def load_series(policy: Policy) -> list[Carried]:
    """Read every patch, so that a broken one stops the work before it starts."""
    series: dict[str, Carried] = {}
    for entry in policy.settings.patches:
        if entry.file in series:
            raise InputError(f"The policy lists the patch {entry.file} twice. Keep one entry.")
        series[entry.file] = Carried(entry, read_patch(entry.file, policy.read(entry.file)))
    return list(series.values())


def out_of_range(carried: Carried, rocm: str | None) -> PatchOutcome | None:
    versions = carried.entry.when.rocm
    if rocm is None or in_range(rocm, versions):
        return None
    return PatchOutcome(
        carried.name, "out-of-range", f"It is for ROCm {versions}, not {rocm}.", paths=tuple(carried.patch.paths)
    )


def not_due(
    repo: Repository, series: Sequence[Carried], upstream: str | None, rocm: str | None
) -> dict[str, PatchOutcome]:
    """The patches that must stay out of a tree that holds this upstream commit."""
    outcomes = {carried.name: outcome for carried in series if (outcome := out_of_range(carried, rocm))}
    waiting = [carried for carried in series if carried.name not in outcomes]
    landings = _retirements(repo, waiting, upstream) if upstream else {}
    for carried in waiting:
        if landing := landings.get(carried.name):
            detail = f"Upstream has {landing.id[:12]} ({landing.subject})."
            outcomes[carried.name] = PatchOutcome(carried.name, "retired", detail, paths=tuple(carried.patch.paths))
    return outcomes


def fork_series(
    repo: Repository, policy: Policy, upstream: str | None, rocm: str | None
) -> tuple[list[Carried], dict[str, PatchOutcome]]:
    """The patches for the fork's own tree, and those of them that are not due."""
    series = [carried for carried in load_series(policy) if carried.entry.target == "fork"]
    return series, not_due(repo, series, upstream, rocm or policy.settings.rocm.target)


def _retirements(repo: Repository, series: Sequence[Carried], upstream: str) -> dict[str, Commit]:
    numbers = [carried.entry.retired_by.pr for carried in series if carried.entry.retired_by.pr]
    mentions = repo.log(*mentioning(numbers), upstream) if numbers else []
    landed: dict[str, list[Commit]] = {}
    for carried in series:
        by = carried.entry.retired_by
        landed[carried.name] = [commit for commit in mentions if by.pr in pull_requests(commit)]
        if by.commit and (commit := repo.find(by.commit)) and repo.is_ancestor(commit, upstream):
            landed[carried.name].append(repo.commit(commit))
    if not (ids := [commit.id for commits in landed.values() for commit in commits]):
        return {}
    oldest = repo.git.text("merge-base", "--octopus", *ids)
    since = Landings(repo.log("--topo-order", upstream, "--not", f"{oldest}^@"))
    return {name: last for name, commits in landed.items() for commit in commits if (last := since.in_force(commit))}
