"""JSON that does not parse, or has a key twice."""

import json
from collections import Counter
from collections.abc import Iterator

from ifubot.checks.source import TOO_DEEP, Problem, Source


def find(source: Source) -> Iterator[Problem]:
    text = source.text.decode(errors="replace")
    doubled: Counter[str] = Counter()

    def note_keys(pairs: list[tuple[str, object]]) -> None:
        doubled.update(Counter(key for key, _ in pairs) - Counter(dict.fromkeys(dict(pairs), 1)))

    try:
        json.loads(text, object_pairs_hook=note_keys, parse_int=str)
    except json.JSONDecodeError as error:
        yield Problem("syntax", "", error.lineno, f"The file is not valid JSON: {error.msg}.")
    except RecursionError:
        yield TOO_DEEP
    places = {line.partition('"')[2].partition('"')[0]: at for at, line in enumerate(text.split("\n"), 1) if doubled}
    for key in doubled.elements():
        yield Problem("doubled-key", key, places.get(key, 0), f"The key `{key}` is in one object twice.")
