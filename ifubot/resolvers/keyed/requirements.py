"""Merge a requirements file package by package. A package alone in its block takes the block's comments with it."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import groupby, takewhile

from packaging.utils import canonicalize_name

from ifubot.conflicts.case import Case
from ifubot.formats.demands import marker
from ifubot.formats.requirements import Line, by_package, parse
from ifubot.model import Hunk, Parts, Side
from ifubot.policy.schema import Resolve
from ifubot.resolvers.keyed import verdicts
from ifubot.resolvers.keyed.framing import merge_plainly
from ifubot.resolvers.keyed.reconciling import Agreement, reconcile
from ifubot.resolvers.keyed.weaving import Item, UnreadableError, uncontested, weave

NAME = "requirements"
_PINNED_COMMENT = re.compile(rb"\s*#\s*pinned versions?\s*:", re.IGNORECASE)
_INDEX_OPTION = re.compile(rb"\s*(-i|--index-url)\b")
_PINNED_KEY = "the comment on pinned versions"
Run = list[Line]  # one package's adjacent lines, or one line of another kind


def merge(case: Case) -> Parts | None:
    return merge_plainly(case, NAME, partial(_merge, case))


def _merge(case: Case, *texts: bytes) -> Parts:
    files = _gathered([parse(text) for text in texts])
    if not any(line.name for file in files for line in file):
        raise UnreadableError
    blocks = [list(_blocks(file)) for file in files]
    sharing = {run[0].name for file in blocks for block in file if _statements(block) > 1 for run in block}
    if all(len(file) <= 1 for file in blocks):  # comments at the top of a plain list belong to no package
        sharing = {line.name for file in files for line in file}
    old, own, new = ({line.text for line in file if line.code and not line.name} for file in files)
    items = [[item for block in file for item in _items(block, sharing, (own & new) - old)] for file in blocks]
    return weave(NAME, items[0], items[1], items[2], partial(_settle, case))


def _runs(file: Sequence[Line]) -> list[Run]:
    return [list(run) for _, run in groupby(file, lambda line: line.name or line.number)]


def _gathered(files: list[list[Line]]) -> list[list[Line]]:
    """Bring together a package's scattered lines, if both sides changed it and its runs do not correspond."""
    packages = [by_package(file) for file in files]
    shapes: list[dict[str, list[list[str]]]] = [defaultdict(list) for _ in files]
    for shape, file in zip(shapes, files, strict=True):
        for run in _runs(file):
            shape[run[0].name].append([str(marker(line)) for line in run])
    scattered = set()
    for name in {name for shape in shapes for name, runs in shape.items() if name and len(runs) > 1}:
        old, own, new = ([line.text for line in package.get(name, ())] for package in packages)
        if old not in (own, new) and not shapes[0][name] == shapes[1][name] == shapes[2][name]:
            scattered.add(name)
    return [
        sorted(file, key=lambda line: (package[line.name][0] if line.name in scattered else line).number)
        for file, package in zip(files, packages, strict=True)
    ]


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
    side = _preferred(case, name)
    by_policy = f"Both sides changed {name}, and the policy prefers {verdicts.WHOSE[side]}." if side else ""
    if not (entry.fork and entry.upstream):
        return (
            verdicts.decided(NAME, entry, entry.side(side), by_policy) if side else verdicts.removed(NAME, entry, name),
        )
    parsed = [parse(text) for text in (entry.base, entry.fork, entry.upstream)]
    own = [[line for line in file if line.name] for file in parsed]
    if not own[1]:
        return (verdicts.undecided(NAME, entry, name, "fork", f"Both sides changed {name}."),)
    core = Hunk(_text(own[0]), _text(own[1]), _text(own[2]))
    settled = side is not None
    if not (middle := uncontested(NAME, name, core)):
        if side:
            core = verdicts.decided(NAME, core, core.side(side), by_policy)
        elif isinstance(answer := reconcile(name, own[0], own[1], own[2]), Agreement):
            core, side, settled = verdicts.decided(NAME, core, answer.text, answer.reason), answer.side, True
        elif later := verdicts.superseded(NAME, case, core, name):
            core, side, settled = later, "upstream", True
        else:
            core, side = verdicts.undecided(NAME, core, name, answer.likelier, answer.note), answer.likelier
        middle = (core,)
    elif core.fork != core.upstream:
        side, settled = "upstream" if core.fork == core.base else "fork", True

    def follow(_: str, comment: Hunk) -> Parts:
        if side and settled:
            reason = f"The comment on pinned versions goes with {verdicts.WHOSE[side]} {name}."
            return (verdicts.decided(NAME, comment, comment.side(side), reason),)
        note = f"Both sides changed the pinned versions of {name}."
        return (verdicts.undecided(NAME, comment, "comment", side or "upstream", note),)

    before = [_comments(takewhile(lambda line: not line.name, file)) for file in parsed]
    after = [_comments(file[len(lead) + len(run) :]) for file, lead, run in zip(parsed, before, own, strict=True)]
    return (
        *weave(NAME, before[0], before[1], before[2], follow),
        *middle,
        *weave(NAME, after[0], after[1], after[2], follow),
    )


def _comments(lines: Iterable[Line]) -> list[Item]:
    return [(_PINNED_KEY if _PINNED_COMMENT.match(line.text) else None, line.text) for line in lines]
