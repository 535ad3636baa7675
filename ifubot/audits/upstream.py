"""What the merged range brings that a reviewer should know of, conflict or not."""

import re
from collections.abc import Iterable, Iterator, Mapping

from ifubot.conflicts.sides import Sides
from ifubot.formats.landings import pull_requests
from ifubot.model import Change, Commit, Entry, Table
from ifubot.policy import Policy
from ifubot.policy.matching import compile_globs
from ifubot.review import Merged, Remarks

_WORKFLOWS = (".github/workflows/", ".github/actions/")
_LONGEST_PIN = 160
_ROCM_WORD = re.compile(
    r"(?<![a-z])(?:rocm|amd(?:gpu|smi)?(?!64)|miopen|rccl|aotriton|composable.kernel|gfx\d\w+|mi[1-4]\d\d[ax]?"
    r"|hip(?:if[a-z]+|cc|rtc)?|(?:hip|roc)(?:blas|sparse|solver|fft|rand|prim|cub|thrust|tracer)(?:lt)?)(?![a-z])"
)
_CLOSING = re.compile(
    r"(?:close(?<!\wclose)[sd]?|fix(?<!\wfix)(?:e[sd])?|resolve(?<!\wresolve)[sd]?):?[ \t]+"  # a leading \b is slower
    r"(?:#|gh-|(?P<named>[\w.-]{1,40}/[\w.-]{1,100})#"
    r"|https?://[\w.:-]{1,100}/(?P<linked>[\w.-]{1,40}/[\w.-]{1,100})/(?:issues|pull)/)(?P<number>\d{1,9})\b"
)


def review(merged: Merged) -> Remarks:
    sides, policy = merged.plan.sides, merged.plan.policy
    moved = {change.path: change for change in sides.repo.changes(sides.fork, merged.head)}
    yield _pins(merged, moved)
    yield _workflows(merged, moved)
    yield _rocm_commits(sides)
    yield _closing_commits(sides.upstream_commits, policy.settings.fork.repo or "")


def _unsettled(merged: Merged) -> set[str]:
    return {conflict.path for conflict in merged.merge.conflicts if conflict.status != "resolved"}


def _only_pins(changes: Iterable[Change], policy: Policy) -> Iterator[Change]:
    # One test of every pin rule's patterns spares thousands of paths a walk through all the rules.
    globs = [glob for rule in policy.settings.rules if rule.category == "pin" for glob in rule.paths]
    likely = compile_globs(tuple(glob for glob in globs if not glob.startswith("!")))
    for change in changes:
        submodule = any(entry and entry.is_submodule for entry in (change.old, change.new))
        if submodule or (likely(change.path) and policy.rule(change.path).category == "pin"):
            yield change


def _pins(merged: Merged, moved: Mapping[str, Change]) -> Table:
    unsettled = _unsettled(merged)
    disputed = [Change(c.path, c.fork, c.upstream, c.path) for c in merged.merge.conflicts if c.path in unsettled]
    changes = {change.path: change for change in (*merged.merge.withheld, *moved.values(), *disputed)}
    pins = list(_only_pins((changes[path] for path in sorted(changes)), merged.plan.policy))
    contents = merged.plan.sides.repo.contents(entry for change in pins for entry in (change.old, change.new))
    rows = []
    for change in pins:
        state = "unsettled" if change.path in unsettled else "moved" if change.path in moved else "withheld"
        old, new = _pinned(change.old, contents), _pinned(change.new, contents)
        rows.append((change.path, state, _only_in(old, new), _only_in(new, old)))
    return Table("pins", "Pins and submodules that moved", ("path", "state", "from", "to"), rows)


def _pinned(entry: Entry | None, contents: Mapping[Entry | None, bytes]) -> list[str]:
    if entry and entry not in contents:
        return [entry.oid]
    return [line.strip() for line in contents[entry].decode("utf-8-sig", "replace").splitlines() if line.strip()]


def _only_in(these: list[str], those: list[str]) -> str:
    shared = set(those)
    text = "; ".join(line for line in these if line not in shared)
    return text if len(text) <= _LONGEST_PIN else text[:_LONGEST_PIN] + "…"


def _workflows(merged: Merged, moved: Mapping[str, Change]) -> Table:
    states = dict.fromkeys((change.path for change in merged.merge.withheld), "withheld")
    states |= dict.fromkeys(moved, "taken") | dict.fromkeys(_unsettled(merged), "unsettled")
    done: dict[str, str] = {}
    for change in merged.plan.sides.upstream_changes.values():
        if change.path != change.old_path:
            done |= {change.old_path: "deleted", change.path: "added"}
        else:
            done[change.path] = "changed" if change.old and change.new else "deleted" if change.old else "added"
    paths = sorted(path for path in done if path.startswith(_WORKFLOWS))
    rows = [(path, done[path], states.get(path, "as in the fork")) for path in paths]
    live = any(state == "taken" and change != "deleted" for _, change, state in rows)
    note = "A workflow that is taken can run with the fork's secrets as soon as the branch is pushed." if live else ""
    return Table("workflows", "Upstream's workflow changes", ("path", "upstream", "state"), rows, note)


def _rocm_commits(sides: Sides) -> Table:
    """Those that say so come before those that only touch a ROCm file, as any sweep does."""
    commits, landings = sides.upstream_commits, sides.landings
    paths = {change.path for commit in commits for change in commit.changes}
    rocm_paths = {path for path in paths if _ROCM_WORD.search(path.lower())}
    named, touching = [], []
    for commit in commits:
        if len(commit.parents) < 2 and _ROCM_WORD.search(commit.subject.lower()):
            named.append((commit, ""))
        elif path := next((change.path for change in commit.changes if change.path in rocm_paths), ""):
            touching.append((commit, path))
    states = dict.fromkeys(landings.relanded, "relanded") | dict.fromkeys(landings.reverted, "reverted")
    rows = [
        (c.id, next(iter(pull_requests(c)), None), states.get(c.id), c.subject, c.author.name, path or None)
        for c, path in sorted(named + touching, key=lambda pair: pair[0].id not in landings.reverted)
    ]
    columns = ("upstream_commit", "upstream_pr", "state", "subject", "author", "touches")
    return Table("rocm_commits", "Upstream commits that concern ROCm", columns, rows)


def _closed_by(commit: Commit, fork: str) -> Iterator[int]:
    """A bare number means the repository that the commit lands in."""
    for found in _CLOSING.finditer(commit.message.lower()):
        if (found["named"] or found["linked"]) in (None, fork):
            yield int(found["number"])


def _closing_commits(commits: list[Commit], address: str) -> Table:
    fork = "/".join(re.split("[/:]", address.lower().rstrip("/").removesuffix(".git"))[-2:])
    rows = [(number, c.id, c.subject) for c in commits for number in dict.fromkeys(_closed_by(c, fork))]
    note = "If the fork has an open issue or pull request of that number, landing on its default branch closes it."
    title = "Upstream messages that would close the fork's issues"
    return Table("closing_commits", title, ("issue", "upstream_commit", "subject"), sorted(rows), note if rows else "")
