"""Check a branch's head as the bot's own result is checked, and apply people's waivers."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress

from msgspec.structs import replace

from ifubot import pipeline
from ifubot.branch.beneath import findings_beneath
from ifubot.branch.records import fingerprints
from ifubot.branch.state import State
from ifubot.errors import InputError
from ifubot.git.locations import remote_url, web_url
from ifubot.model import SIDES, Finding, MergeResult, PatchOutcome
from ifubot.review import Merged, Remarks
from ifubot.text.markers import OWN_OPENING

Review = Callable[[Merged], Remarks]


def assess(state: State, fork_url: str | None = None, reviews: Iterable[Review] = pipeline.REVIEWS) -> MergeResult:
    """What `check`, `report` and `resolve` show. The gate passes unless the result `needs_person`."""
    result = pipeline.assess(state.merged, reviews)
    settings = state.merged.plan.policy.settings
    addresses = (web_url(fork_url) or _page(settings.fork.repo), _page(settings.upstream.repo))
    links = {side: address for side, address in zip(SIDES, addresses, strict=True) if address}
    waiting = {conflict.path for conflict in state.left if conflict.parts}
    found = dict.fromkeys((*_of_branch(state), *result.findings))
    findings = tuple(f for f in found if not (f.path in waiting and _is_own_marker(f)))
    result = replace(result, findings=findings, tables=(state.other_changes, *result.tables), links=links)
    return _waived(state, result) if state.records.waivers else result


def _of_branch(state: State) -> Iterator[Finding]:
    branch = state.branch
    yield from findings_beneath(state.repo, branch, state.records.decided)
    if branch.doubt:
        remedy = f"If it is the other way round, give `--base {branch.upstream[:12]}`."
        yield Finding("", 0, "sides-guessed", False, f"{branch.doubt} {remedy}")


def _is_own_marker(finding: Finding) -> bool:
    """The bot's markers round a hunk that is left are reported once, as that hunk."""
    return finding.kind == "conflict-marker" and f"`{OWN_OPENING.decode()}`" in finding.message


def _page(repository: str | None) -> str | None:
    with suppress(InputError):  # only a link is lost
        return repository and web_url(remote_url(repository))
    return None


def as_finding(patch: PatchOutcome) -> Finding:
    """A failed patch in the form that a waiver is recorded against."""
    return Finding(patch.name, 0, "patch", patch.needs_person, "")


def _waived(state: State, result: MergeResult) -> MergeResult:
    subjects = [*result.findings, *map(as_finding, result.patches)]
    keys = fingerprints(state.merged.plan, result.head, subjects)
    reasons = {s: state.records.waivers.get(key) for s, key in zip(subjects, keys, strict=True) if s.blocking}
    findings = (replace(f, blocking=False, waiver=why) if (why := reasons.get(f)) else f for f in result.findings)
    patches = (
        replace(patch, status="retired", detail=f"Waived: {why}") if (why := reasons.get(as_finding(patch))) else patch
        for patch in result.patches
    )
    return replace(result, findings=tuple(findings), patches=tuple(patches))
