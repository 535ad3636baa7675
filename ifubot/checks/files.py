"""Check merged files against their parents."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache

from ifubot.checks import doubled_blocks
from ifubot.checks.candidate import Candidate
from ifubot.checks.registry import CHECKS, Check
from ifubot.checks.source import Problem, source_of
from ifubot.limits import MAX_FILE_BYTES
from ifubot.model import Finding
from ifubot.text.languages import language_of

__all__ = ["Candidate", "check_files"]

_FATAL = ("conflict-marker", "syntax")  # whatever else a check finds in such a file is likely their echo


def check_files(candidates: Sequence[Candidate]) -> list[list[Finding]]:
    """For each candidate, what it has wrong that neither parent had. Several may share a path."""
    found: dict[Candidate, list[Finding]] = {candidate: [] for candidate in candidates if _is_new_text(candidate)}
    sound = list(found)
    for check in CHECKS:
        chosen = [c for c in sound if not check.languages or language_of(c.path) in check.languages]
        narrowed = {candidate: check.narrow(candidate) for candidate in chosen if check.is_needed(candidate)}
        new = _new_problems(check, list(narrowed.values()))
        for candidate, part in narrowed.items():
            problems = new.get(part, [])
            if broken := [problem for problem in problems if problem.kind == "syntax"]:
                problems = broken[:1]
            known = {(finding.kind, finding.line) for finding in found[candidate]}
            fresh = (problem for problem in problems if (problem.kind, problem.line) not in known)
            found[candidate] += [Finding(candidate.path, p.line, p.kind, p.blocking, p.message) for p in fresh]
        sound = [c for c in sound if not any(finding.kind in _FATAL for finding in found[c])]
    for candidate in sound:
        explained = {finding.line for finding in found[candidate]}
        found[candidate] += [block for block, lines in doubled_blocks.find(candidate) if explained.isdisjoint(lines)]
    return [sorted(found.get(candidate, ()), key=lambda finding: finding.line) for candidate in candidates]


def _is_new_text(candidate: Candidate) -> bool:
    merged = candidate.merged
    is_text = len(merged) <= MAX_FILE_BYTES and b"\0" not in merged[:8000]
    return is_text and merged not in (candidate.fork, candidate.upstream)


def _new_problems(check: Check, candidates: list[Candidate]) -> dict[Candidate, list[Problem]]:
    """Most faults are upstream's own, so the fork and the base are read only for those that are not."""
    merged = _analyse(check, ((c.path, c.merged) for c in candidates))
    suspects = [c for c in candidates if merged[c.path, c.merged]]
    upstreams = _analyse(check, ((c.path, c.upstream) for c in suspects))
    suspects = [c for c in suspects if _tally(merged[c.path, c.merged]) - _tally(upstreams[c.path, c.upstream])]
    forks = _analyse(check, ((c.path, c.fork) for c in suspects))
    bases = _analyse(
        check, ((c.path, c.base) for c in suspects if forks[c.path, c.fork] and upstreams[c.path, c.upstream])
    )
    new = {}
    for c in suspects:
        fork, upstream = _tally(forks[c.path, c.fork]), _tally(upstreams[c.path, c.upstream])
        inherited = fork | upstream | (fork + upstream - _tally(bases.get((c.path, c.base), [])))
        new[c] = _beyond(merged[c.path, c.merged], inherited)
    return new


def _tally(problems: Iterable[Problem]) -> Counter[tuple[str, str]]:
    return Counter((problem.kind, problem.key) for problem in problems)


def _beyond(problems: Iterable[Problem], inherited: Counter[tuple[str, str]]) -> list[Problem]:
    """Of each fault, the first occurrence that the parents do not account for."""
    new = []
    for problem in problems:
        inherited[problem.kind, problem.key] -= 1
        if inherited[problem.kind, problem.key] == -1:
            new.append(problem)
    return new


@lru_cache(maxsize=1024)
def _results(path: str, content: bytes) -> dict[Check, list[Problem]]:
    """Resolvers and the final review ask about the same versions again and again."""
    return {}


def _analyse(check: Check, versions: Iterable[tuple[str, bytes]]) -> dict[tuple[str, bytes], list[Problem]]:
    results = {version: _results(*version) for version in versions}
    if unread := [version for version, known in results.items() if version[1] and check not in known]:
        for version, problems in zip(unread, check.find_all([source_of(*version) for version in unread]), strict=True):
            results[version][check] = problems
    return {version: known.get(check, []) for version, known in results.items()}
