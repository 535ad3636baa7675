"""A merge that is made again may settle a hunk another way. People's answer to it must apply all the same."""

from collections import Counter
from collections.abc import Sequence

from ifubot.branch.hunks import CurrentFile, Place
from ifubot.conflicts.case import HunkText
from ifubot.model import Conflict, File
from ifubot.review import Merged


def rewound(new: Merged, conflicts: Sequence[Conflict], before: str, after: str) -> str:
    """The new head, but with what `before` had in each of these conflicts' hunks that people changed by `after`."""
    repo, earlier = new.plan.sides.repo, {conflict.path: conflict for conflict in conflicts if conflict.parts}
    again = {c.path: c for c in new.merge.conflicts if c.parts and not c.decision and c.path in earlier}
    found, left, fresh = (repo.files(commit, again) for commit in (before, after, new.head))
    edits = {}
    for path, entry in repo.entries(new.head, found.keys() & left.keys() & fresh.keys()).items():
        if found[path] in (left[path], fresh[path]):
            continue
        then, now = _places(earlier[path], found[path]), _places(earlier[path], left[path])
        touched = {key: place.text for key, place in then.items() if place.span and place.text != now[key].text}
        file = CurrentFile(again[path].parts, fresh[path])
        answers = {
            i: touched[key] for i, key in enumerate(_keys(again[path])) if key in touched and file.places[i].span
        }
        edits[path] = File(file.with_answers(answers), entry.mode)
    return repo.commit_tree(repo.edit_tree(repo.commit(new.head).tree, edits), [], "rewound") if edits else new.head


def _places(conflict: Conflict, content: bytes) -> dict[tuple[HunkText, int], Place]:
    return dict(zip(_keys(conflict), CurrentFile(conflict.parts, content).places, strict=True))


def _keys(conflict: Conflict) -> list[tuple[HunkText, int]]:
    """Each hunk's three texts, and a number that tells twins apart."""
    seen, keys = Counter[HunkText](), []
    for hunk in conflict.hunks:
        texts = (hunk.base, hunk.fork, hunk.upstream)
        seen[texts] += 1
        keys.append((texts, seen[texts]))
    return keys
