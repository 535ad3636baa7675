"""A CUDA name that the hipify tables map twice, so that only the last mapping counts."""

from collections.abc import Iterator

from ifubot.checks.source import Problem, Source


def find(source: Source) -> Iterator[Problem]:
    if not source.path.endswith("hip_mappings.py"):
        return
    from ifubot.formats import hipify

    seen = set()
    for table in hipify.parse(source.content).tables:
        for entry in table.entries:
            scoped = (entry.key, hipify.SCOPE_TAGS.intersection(entry.tags))
            if scoped in seen:
                yield Problem("doubled-key", entry.key, entry.line, f"The hipify key `{entry.key}` is mapped twice.")
            seen.add(scoped)
