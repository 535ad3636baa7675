"""Merge a requirements file package by package. A package alone in its block takes the block's comments with it."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import groupby, takewhile

from packaging.utils import canonicalize_name

from ifubot.conflicts.case import Case
from ifubot.formats.demands import marker
from ifubot.formats.requirements import Line, by_package, parse
from ifubot.model import NAMED, Hunk, Parts, Side
from ifubot.policy.schema import Resolve
from ifubot.resolvers.keyed import verdicts
from ifubot.resolvers.keyed.framing import UnreadableError, merge_plainly
from ifubot.resolvers.keyed.requirements.reconciling import Agreement, reconcile
from ifubot.resolvers.keyed.weaving import Item, at_issue, weave

_PINNED_COMMENT = re.compile(rb"\s*#\s*pinned versions?\s*:", re.IGNORECASE)
_INDEX_OPTION = re.compile(rb"\s*(-i|--index-url)\b")
_PINNED_KEY = "the comment on pinned versions"
Run = list[Line]  # one package's adjacent lines, or one line of another kind


def merge(case: Case) -> Parts | None:
    return merge_plainly(case, "requirements", lambda *texts: at_issue(case, _merge(case, *texts)))


def _merge(case: Case, *texts: bytes) -> Parts:
    files = _gathered([parse(text) for text in texts])
    names = {line.name for file in files for line in file}
    if not any(names):
        raise UnreadableError
    blocks = [list(_blocks(file)) for file in files]
    sharing = {run[0].name for file in blocks for block in file if _statements(block) > 1 for run in block}
    if all(len(file) <= 1 for file in blocks):  # comments at the top of a plain list belong to no package
        sharing = names
    old, own, new = ({line.text for line in file if line.code and not line.name} for file in files)
    added_twice = (own & new) - old
    base, fork, upstream = ([item for block in file for item in _items(block, sharing, added_twice)] for file in blocks)
    return weave(base, fork, upstream, partial(_settle, case))


def _runs(file: Sequence[Line]) -> list[Run]:
    return [list(run) for _, run in groupby(file, lambda line: line.name or line.number)]


def _gathered(files: list[list[Line]]) -> list[list[Line]]:
    """Bring together a package's scattered lines, if both sides changed it and its runs do not correspond."""
    run_counts = (Counter(name for name, _ in groupby(line.name for line in file)) for file in files)
    scattered = {name for counts in run_counts for name, count in counts.items() if name and count > 1}
    if not scattered:
        return files
    packages = [by_package(file) for file in files]
    gather = {name for name in scattered if not _merges_in_place(*(each.get(name, []) for each in packages))}
    return [
        sorted(file, key=lambda line: (package[line.name][0] if line.name in gather else line).number)
        for file, package in zip(files, packages, strict=True)
    ]


def _merges_in_place(base: list[Line], fork: list[Line], upstream: list[Line]) -> bool:
    return _text(base) in (_text(fork), _text(upstream)) or _shape(base) == _shape(fork) == _shape(upstream)


def _shape(package: list[Line]) -> list[tuple[str, bool]]:
    """Each line's marker, and whether it follows the line before it directly."""
    ends = {line.number + line.text.count(b"\n") for line in package}
    return [(str(marker(line)), line.number in ends) for line in package]


def _blocks(file: Sequence[Line]) -> Iterator[list[Run]]:
    """Each starts with the blank lines before it."""
    block: list[Run] = []
    for run in _runs(file):
        if block and not run[0].text.strip() and block[-1][0].text.strip():
            yield block
            block = []
        block.append(run)
    if block:
        yield block


def _statements(block: list[Run]) -> int:
    return sum(1 for run in block if run[0].code)


def _text(run: Sequence[Line]) -> bytes:
    return b"".join(line.text for line in run)


def _items(block: list[Run], sharing: set[str], added_twice: set[bytes]) -> list[Item]:
    owner = next((run[0].name for run in block if run[0].name), None)
    if owner and owner not in sharing:
        return [(owner, b"".join(map(_text, block)))]
    return [(run[0].name or _option_key(run[0], added_twice), _text(run)) for run in block]


def _option_key(line: Line, added_twice: set[bytes]) -> str | None:
    if _INDEX_OPTION.match(line.text):
        return "--index-url"
    return line.code.strip().decode(errors="replace") if line.text in added_twice else None


def _preferred(case: Case, name: str) -> Side | None:
    options = case.rule.resolve.requirements if isinstance(case.rule.resolve, Resolve) else None
    return {str(canonicalize_name(key)): side for key, side in options.prefer.items()}.get(name) if options else None


def _settle(case: Case, name: str, entry: Hunk) -> Parts:
    """Both sides changed this entry: its lines, the comments around them, or both."""
    if not (entry.fork and entry.upstream):
        return (_by_policy(case, name, entry) or verdicts.removed(entry, name),)
    versions = [parse(text) for text in (entry.base, entry.fork, entry.upstream)]
    packages = [[line for line in version if line.name] for version in versions]
    if not packages[1]:
        return (verdicts.undecided(entry, name, "fork", f"Both sides changed {name}."),)
    middle, side, settled = _settle_lines(case, name, *packages)

    def follow(_: str, comment: Hunk) -> Parts:
        if side and settled:
            reason = f"The comment on pinned versions goes with {NAMED[side]}'s {name}."
            return (verdicts.decided(comment, comment.side(side), reason),)
        note = f"Both sides changed the pinned versions of {name}."
        return (verdicts.undecided(comment, "comment", side or "upstream", note),)

    before = [_comments(takewhile(lambda line: not line.name, version)) for version in versions]
    after = [
        _comments(file[len(lead) + len(run) :]) for file, lead, run in zip(versions, before, packages, strict=True)
    ]
    return (*weave(before[0], before[1], before[2], follow), *middle, *weave(after[0], after[1], after[2], follow))


def _settle_lines(case: Case, name: str, *packages: list[Line]) -> tuple[Parts, Side | None, bool]:
    """The answer for a package's own lines, whose lines it takes if either's, and whether that is settled."""
    base, fork, upstream = packages
    hunk = Hunk(_text(base), _text(fork), _text(upstream))
    if parts := verdicts.uncontested(hunk, name):
        if hunk.fork == hunk.upstream:
            return parts, _preferred(case, name), True
        return parts, "upstream" if hunk.fork == hunk.base else "fork", True
    if preferred := _by_policy(case, name, hunk):
        return (preferred,), _preferred(case, name), True
    answer = reconcile(name, base, fork, upstream)
    if isinstance(answer, Agreement):
        return (verdicts.decided(hunk, answer.text, answer.reason),), answer.side, True
    if later := verdicts.superseded(case, hunk, name):
        return (later,), "upstream", True
    return (verdicts.undecided(hunk, name, answer.likelier, answer.note),), answer.likelier, False


def _by_policy(case: Case, name: str, hunk: Hunk) -> Hunk | None:
    if not (side := _preferred(case, name)):
        return None
    return verdicts.decided(
        hunk, hunk.side(side), f"Both sides changed {name}, and the policy prefers {NAMED[side]}'s."
    )


def _comments(lines: Iterable[Line]) -> list[Item]:
    return [(_PINNED_KEY if _PINNED_COMMENT.match(line.text) else None, line.text) for line in lines]
