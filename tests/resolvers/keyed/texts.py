"""Run a keyed resolver on three texts."""

from ifubot.conflicts.case import Case
from ifubot.model import Conflict, Hunk
from ifubot.policy.schema import Rule
from ifubot.text import markers


def run(resolver, base, fork, upstream, path="file.txt", resolve="auto"):
    """The status, and the text with first suggestions accepted; None if the resolver declines."""
    texts = [text.encode() for text in (base, fork, upstream)]

    def conflict(parts):
        return Conflict(path, "content", "", None, None, None, None, {}, parts)

    parts = resolver.merge(Case(conflict((Hunk(*texts),)), Rule(id="rule", resolve=resolve), *texts))
    return parts and (conflict(parts).status, markers.render(parts, markers.as_suggested).decode())
