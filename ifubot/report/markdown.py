"""The Markdown view."""

from ifubot.model import MergeResult
from ifubot.report.inert import inert

__all__ = ["as_markdown", "inert"]


def as_markdown(result: MergeResult, limit: int | None = None) -> str:
    """At most `limit` characters: the least important detail goes first."""
    return "\n".join(f"- {c.status} {inert(c.path)}" for c in result.merge.conflicts)[:limit]
