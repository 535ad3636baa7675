"""The version guards of a tree, each with a floor's verdict."""

from collections.abc import Mapping

from ifubot.formats.guards import Floors, Guard, find_guards, may_have_guards
from ifubot.git import Repository
from ifubot.git.streaming import read_each
from ifubot.model import Table

COLUMNS = ("path", "line", "verdict", "condition", "reduces_to")
Located = tuple[str, Guard]


def survey(repo: Repository, commit: str, floors: Floors) -> tuple[Table, Table]:
    """Every guard of a tree, and the files that could not be read."""
    found, unread = [], []
    for path, content in read_each(repo, (file for file in repo.entries(commit).items() if may_have_guards(file[0]))):
        if content is None:
            unread.append((path,))
        else:
            found += scan({path: content})
    dead = sum(guard.is_dead(floors) for _, guard in found)
    note = f"{dead} dead, {len(found) - dead} live." if found else "No file tests the ROCm or HIP version."
    if not floors.hip and any(test.scale == "hip" for _, guard in found for test in guard.tests):
        note += " HIP tests count as live without a HIP floor: give --hip-floor."
    return (
        Table("guards", "Version guards", COLUMNS, [row(*guard, floors) for guard in found], note),
        Table("not_checked", "Not checked: too large, or missing from the clone", ("path",), unread),
    )


def scan(files: Mapping[str, bytes]) -> list[Located]:
    return [(path, guard) for path, content in files.items() for guard in find_guards(path, content)]


def row(path: str, guard: Guard, floors: Floors) -> tuple[str | int | None, ...]:
    return path, guard.line, "dead" if guard.is_dead(floors) else "live", guard.text, guard.reduced(floors)
