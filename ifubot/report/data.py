"""The JSON view."""

from typing import Any

from ifubot.model import MergeResult


def as_data(result: MergeResult) -> dict[str, Any]:
    return {
        "schema": 1,
        "branch": result.branch,
        "fork_commit": result.fork.id,
        "upstream_commit": result.upstream.id,
        "merge_commit": result.merge.commit,
        "head_commit": result.head,
        "merge_tree": result.merge.tree,
        "suggested_tree": result.merge.suggested_tree,
        "conflicts": [{"path": c.path, "class": c.category, "status": c.status} for c in result.merge.conflicts],
        "findings": [vars(finding) for finding in result.findings],
        "patches": [vars(patch) for patch in result.patches],
        **{t.key: [dict(zip(t.columns, row, strict=True)) for row in t.rows] for t in result.tables},
    }
