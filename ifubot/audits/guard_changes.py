"""What a merge does to the version guards that the fork needs, and which of the fork's own are dead."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from itertools import groupby

from ifubot.audits.guard_survey import COLUMNS, Located, row, scan
from ifubot.formats.guards import Floors, Guard, may_have_guards, mentions
from ifubot.git import Repository
from ifubot.git.streaming import read_each
from ifubot.model import SIDES, Entry, Finding, Hunk, Table
from ifubot.review import Merged, Remarks
from ifubot.text import markers
from ifubot.text.diff import lines, squeeze


def compare(merged: Merged) -> Remarks:
    rocm, sides = merged.plan.policy.settings.rocm, merged.plan.sides
    repo, floors = sides.repo, Floors.read(rocm.floor, rocm.hip_floor)
    yield from _own_dead_guards(merged, floors)
    renamed = {change.old_path: change.path for change in sides.upstream_changes.values()}
    changes = repo.changes(sides.fork, merged.head)
    old, new = {renamed.get(c.path, c.path): c.old for c in changes if c.old}, {c.path: c.new for c in changes}
    before, after, unread = _where_tests_differ(repo, old, new)
    for path in unread:
        yield Finding(path, 0, "unchecked", False, "Version guards were not checked: the file is too large or missing.")
    removed, added = _without(before, after, _identity), _without(after, before, _identity)
    yield from _still_needed(merged, removed, added, floors)
    rows = [("removed", *row(*guard, floors)) for guard in removed]
    rows += [("added", *row(*guard, floors)) for guard in added]
    yield Table("guards", "Version guards that this IFU changes", ("change", *COLUMNS), rows)


def _where_tests_differ(
    repo: Repository, old: Mapping[str, Entry | None], new: Mapping[str, Entry | None]
) -> tuple[list[Located], list[Located], list[str]]:
    """The old and new guards of those files whose lines that name a version changed, and the files not read."""
    paths = sorted(filter(may_have_guards, {*old, *new}))
    # One version is mostly stored as a delta of the other, so git unpacks them fastest side by side.
    versions = (((path, age), files.get(path)) for path in paths for age, files in (("old", old), ("new", new)))
    before, after, unread = [], [], []
    for path, read in groupby(read_each(repo, versions), key=lambda version: version[0][0]):
        texts = {age: content for (_, age), content in read}
        was, now = texts.get("old", b""), texts.get("new", b"")
        if was is None or now is None:
            unread.append(path)
        elif mentions(was) != mentions(now):
            for older, newer in _steps(was, now):
                before += scan({path: older})
                after += scan({path: newer})
    return before, after, unread


def _steps(old: bytes, new: bytes) -> list[tuple[bytes, bytes]]:
    """The change as pairs of texts without markers. Of an open hunk, only upstream's change counts."""
    parts = markers.parse(new)
    if markers.MARKER.search(old) or not any(isinstance(part, Hunk) for part in parts):
        return [(old, new)]
    fork, upstream = (markers.render(parts, markers.as_side(side)) for side in SIDES)
    return [(old, fork), (markers.render(parts, lambda hunk: hunk.base), upstream)]


def _identity(path: str, guard: Guard) -> Hashable:
    return path, "".join(guard.text.split())


def _without(
    some: Iterable[Located], others: Iterable[Located], key: Callable[[str, Guard], Hashable]
) -> list[Located]:
    """Each of `others` cancels one of `some` that has its key."""
    counts, left = Counter(key(*other) for other in others), []
    for one in some:
        counts[key(*one)] -= 1
        if counts[key(*one)] < 0:
            left.append(one)
    return left


def _still_needed(merged: Merged, removed: list[Located], added: list[Located], floors: Floors) -> Iterator[Finding]:
    def needed(guards: list[Located]) -> list[Located]:
        return [(path, g) for path, g in guards if any(map(floors.of, g.tests)) and not g.is_dead(floors)]

    def bounds(_: str, guard: Guard) -> Hashable:
        return frozenset((t.scale, t.bound) for t in guard.tests if t.from_floor(floors.of(t)) is None)

    lost, new = needed(removed), needed(added)
    # A guard that was reworded, moved to another file or given a new bound is still there.
    for key in (lambda path, guard: (path, bounds(path, guard)), bounds, lambda path, guard: path):
        lost, new = _without(lost, new, key), _without(new, lost, key)
    sides, rocm = merged.plan.sides, merged.plan.policy.settings.rocm
    former = {change.path: change.old_path for change in sides.upstream_changes.values()}
    old_files = sides.repo.files(sides.fork, {former.get(path, path) for path, _ in lost})
    new_files = sides.repo.files(merged.head, {path for path, _ in lost})
    findings = {}
    for path, guard in lost:
        floor = f"ROCm {rocm.floor}" if floors.rocm and guard.tests[0].scale == "rocm" else f"HIP {rocm.hip_floor}"
        old = old_files.get(former.get(path, path), b"")
        if path not in new_files or _went_with_its_code(guard, old, new_files[path], floors):
            blocking, message = False, f"The merge removes the guard `{guard.text}` together with the code behind it."
        else:
            blocking = True
            message = (
                f"The merge removes the guard `{guard.text}`, which the fork needs while it supports {floor}. "
                "Restore it, or raise the floor."
            )
        findings[path, message] = Finding(path, 0, "guard-removed", blocking, message)
    yield from findings.values()


def _went_with_its_code(guard: Guard, old: bytes, new: bytes, floors: Floors) -> bool:
    """Whether it held only code for newer versions, which is gone too."""
    if not guard.block or guard.block.otherwise or guard.at_floor(floors) is not False:
        return False
    rows = list(map(squeeze, lines(old)))
    body = set(rows[guard.block.then.start : guard.block.then.stop])
    outside = {*rows[: guard.block.whole.start], *rows[guard.block.whole.stop :]}
    return bool(body - outside) and set(map(squeeze, lines(new))).isdisjoint(body - outside)


def _own_dead_guards(merged: Merged, floors: Floors) -> Iterator[Finding]:
    sides = merged.plan.sides
    changes = {(sides.upstream_changes.get(old) or change).path: change for old, change in sides.fork_changes.items()}
    old, new = {path: c.old for path, c in changes.items()}, {path: c.new for path, c in changes.items()}
    inherited, own, _ = _where_tests_differ(sides.repo, old, new)
    if not (own := [(path, guard) for path, guard in _without(own, inherited, _identity) if guard.is_dead(floors)]):
        return
    paths = sorted({path for path, _ in own})
    wanted = {_identity(*guard) for guard in own}
    upstream, head = (scan(sides.repo.files(side, paths)) for side in (sides.upstream, merged.head))
    for path, guard in _without(head, upstream, _identity):
        if _identity(path, guard) in wanted:
            message = f"The fork's guard `{guard.text}` is dead: it reduces to `{guard.reduced(floors)}`."
            yield Finding(path, guard.line, "dead-guard", False, message)
