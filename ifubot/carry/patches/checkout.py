"""The user's checkout as the `patches` commands see it: its policy file as it is on disk."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path, PurePosixPath

from msgspec import Struct

from ifubot.carry.patches.patch_file import read_patch
from ifubot.carry.patches.series import Carried, load_series, not_due
from ifubot.errors import InputError
from ifubot.git import Repository
from ifubot.git.remotes import open_repository
from ifubot.model import PatchOutcome
from ifubot.policy import POLICY_PATH, Policy, load_policy
from ifubot.policy.reading import nearest
from ifubot.policy.schema import Patch, RetiredBy
from ifubot.trailers import read_trailers


class Checkout(Struct, frozen=True, dict=True):
    directory: Path
    choice: str | None  # --policy

    @cached_property
    def top(self) -> Path | None:
        """None outside a work tree. Found without git, which a build machine need not have."""
        if not self.directory.is_dir():
            raise InputError(f"{self.directory} is not a directory. Give --repo a checkout of the fork.")
        start = self.directory.resolve()
        return next((f for f in (start, *start.parents) if (f / POLICY_PATH).is_file() or (f / ".git").exists()), None)

    @property
    def is_bare(self) -> bool:
        return (self.directory / "objects").is_dir() and (self.directory / "HEAD").is_file()

    @property
    def has_git(self) -> bool:
        return self.is_bare or bool(self.top and (self.top / ".git").exists())

    @cached_property
    def policy(self) -> Policy:
        if self.choice is None and self.is_bare:
            with open_repository(self.directory) as repo:
                policy = load_policy(None, repo, repo.find("HEAD"))
                texts = {entry.file: policy.read(entry.file) for entry in policy.settings.patches}
            return Policy(policy.name, policy.settings, texts.__getitem__)
        if self.choice is None and self.top and (self.top / POLICY_PATH).is_file():
            return load_policy(str(self.top / POLICY_PATH))
        return load_policy(self.choice)

    @property
    def policy_file(self) -> Path:
        """The file that `add` and `refresh` write beside."""
        if self.choice and Path(self.choice).is_file():
            return Path(self.choice).resolve()
        if self.choice or self.is_bare or not self.top:
            raise InputError("There is no policy file to edit here. Run this in a checkout, or give --policy a file.")
        return self.top / POLICY_PATH

    def named(self, name: str) -> Carried:
        """A patch of the policy by its file, with or without folder and suffix; else any patch file."""
        path = Path(name)
        if path.is_file():
            folder = Path(self.choice).parent if self.choice else (self.top or Path()) / Path(POLICY_PATH).parent
            entries = (e for e in self.policy.settings.patches if (folder / e.file).resolve() == path.resolve())
            return Carried(next(entries, Patch(file=name, reason="")), read_patch(name, path.read_bytes()))
        entries_by_file = {PurePosixPath(entry.file): entry for entry in self.policy.settings.patches}
        found = [entry for file, entry in entries_by_file.items() if name in (str(file), file.name, file.stem)]
        if len(found) > 1:
            raise InputError(f"'{name}' could be {found[0].file} or {found[1].file}. Give the whole name.")
        if not found:
            advice = nearest(name, map(str, entries_by_file)) if entries_by_file else "Check its path."
            raise InputError(f"'{name}' is neither a file nor a patch of the policy. {advice}")
        return Carried(found[0], read_patch(found[0].file, self.policy.read(found[0].file)))

    def meant_for(self, root: Path, target: str | None) -> Sequence[Carried]:
        """The policy's patches for this root: those whose target is its path, else the one target outside the fork."""
        series = load_series(self.policy)
        if not (targets := list(dict.fromkeys(carried.entry.target for carried in series))):
            raise InputError("No patch to apply: name patch files, or give --policy a policy that lists some.")
        if target is None:
            if len(likely := self._likely_targets(root.resolve(), targets)) > 1:
                raise InputError(f"The policy has patches for {', '.join(likely)}. Choose one with --target.")
            target = likely[0]
        if target not in targets:
            raise InputError(f"No patch of the policy has the target '{target}'. {nearest(target, targets)}")
        return [carried for carried in series if carried.entry.target == target]

    def _likely_targets(self, root: Path, targets: list[str]) -> list[str]:
        if root == self.top and "fork" in targets:
            return ["fork"]
        others = [target for target in targets if target != "fork"]
        by_path = [target for target in others if root.as_posix().endswith(f"/{target.strip('/')}")]
        outside = [target for target in others if not (self.top and (self.top / target).is_dir())]
        return by_path or outside or targets

    def retired(self, series: Sequence[Carried]) -> dict[str, PatchOutcome]:
        """Those whose upstream commit HEAD has merged. A shallow clone cannot tell, and retires none."""
        if any(carried.entry.retired_by != RetiredBy() for carried in series) and self.has_git:
            with suppress(InputError), open_repository(self.directory) as repo:
                head = repo.resolve("HEAD")
                return not_due(repo, series, last_merged(repo, head, None), None)
        return {}


def last_merged(repo: Repository, head: str, upstream: str | None) -> str | None:
    """The upstream commit that the fork merged last: its merge base with `upstream`, else as ifubot recorded it."""
    if upstream:
        return next(iter(repo.merge_bases(head, repo.resolve(upstream))), None)
    merges = repo.log("-1", "--merges", "--grep=^Ifubot-Merge: ", head)
    return next((merge.parents[1] for merge in merges if read_trailers(merge.message, "Merge")), None)
