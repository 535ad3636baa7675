"""One command's work on a branch: its result, the steps that a person takes on it, and getting them to the remote."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from ifubot.branch import checkout
from ifubot.branch.choosing import Chosen
from ifubot.branch.gate import Review, assess
from ifubot.branch.overlay import paths_of
from ifubot.branch.resolving import Step, commit_step
from ifubot.branch.state import State, with_head
from ifubot.errors import InputError
from ifubot.git import remotes
from ifubot.git.locations import public_url
from ifubot.git.settings import is_cache
from ifubot.model import MergeResult
from ifubot.pipeline import REVIEWS


class Session(Struct):
    chosen: Chosen
    state: State

    @property
    def ref(self) -> str:
        """The name of the branch, if it is one that commits may be added to."""
        chosen = self.chosen
        if not (chosen.ref and chosen.takes_commits):
            raise InputError(f"{chosen.ref or chosen.tip[:12]} is not an IFU branch. Name one with --branch.")
        if chosen.local and not self.state.repo.is_ancestor(chosen.local, chosen.tip) and not self._is_cache:
            raise InputError(f"Your {chosen.ref} has commits that the remote's lacks. Give --branch {chosen.ref}.")
        return chosen.ref

    @property
    def _is_cache(self) -> bool:
        return is_cache(self.state.repo)

    def result(self, reviews: Iterable[Review] = REVIEWS) -> MergeResult:
        result = assess(self.state, self.chosen.url, reviews)
        if self.chosen.ref and self.chosen.takes_commits:
            return replace(result, branch=self.chosen.ref)
        return replace(result, on_branch=False)

    def commit(self, step: Step, environment: Mapping[str, str]) -> None:
        ref, repo = self.ref, self.state.repo
        head = commit_step(self.state, step, checkout.identity(repo, environment))
        checkout.advance(repo, ref, head, self.chosen.local, {*step.decides, *step.edits})
        self.state = with_head(self.state, head)
        self.chosen = replace(self.chosen, branch=self.state.branch, tip=head, local=head)

    def edit(self, directory: Path | None, result: MergeResult) -> tuple[Path, list[str]]:
        """The branch's work tree, made if there is none, and the paths that are now unmerged in it."""
        ref, repo = self.ref, self.state.repo
        if self.chosen.local != self.chosen.tip:
            checkout.advance(repo, ref, self.chosen.tip, self.chosen.local)
        if not (tree := checkout.work_tree(repo, ref)):
            wanted = {path for conflict in self.state.left for path in paths_of(conflict)}
            wanted |= {finding.path for finding in result.findings if finding.blocking and finding.path}
            wanted |= {path for patch in result.patches if patch.needs_person for path in patch.paths}
            directory = directory or self._free_place() / ref.replace("/", "-")
            tree = checkout.add_work_tree(repo, ref, directory, wanted if self._is_cache else None)
        return tree.directory, checkout.stage_conflicts(self.state, tree)

    def _free_place(self) -> Path:
        """The current directory, or the one that holds the clone if we are inside that."""
        repo, here = self.state.repo, Path.cwd()
        clone = checkout.checkout_root(repo) or repo.home.directory
        return clone.parent if here.is_relative_to(clone) else here

    def lease(self) -> str | None:
        """Where the remote has the branch now. Refuses if a push would drop anything there."""
        url, repo, ref = self.chosen.url, self.state.repo, f"refs/heads/{self.ref}"
        if not url:
            raise InputError("--push needs a remote, and this clone has none named origin.")
        held = remotes.remote_refs(repo, url, ref).get(ref)
        if held and not repo.is_ancestor(held, self.chosen.tip):
            raise InputError(f"{self.ref} has commits on {public_url(url)} that you lack. Pull them first.")
        return held

    def push(self, lease: str | None) -> None:
        assert self.chosen.url
        remotes.push(
            self.state.repo, self.chosen.url, [remotes.Update(f"refs/heads/{self.ref}", self.chosen.tip, lease)]
        )
