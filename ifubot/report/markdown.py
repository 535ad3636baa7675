"""The Markdown view."""

from ifubot.model import MergeResult


def as_markdown(result: MergeResult, limit: int | None = None) -> str:
    """At most `limit` characters: the least important detail goes first."""
    return "\n".join(f"- {c.status} {c.path}" for c in result.merge.conflicts)[:limit]
