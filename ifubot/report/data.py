"""The JSON view."""

import json
from collections.abc import Iterable, Mapping
from typing import Any

import msgspec
from msgspec.structs import asdict

from ifubot.formats.landings import pull_requests
from ifubot.model import Commit, Conflict, Entry, Hunk, MergeResult, Proposal, Table
from ifubot.report import outline, tables
from ifubot.report.hunks import placed

SCHEMA = 1
Data = dict[str, Any]


def as_json(data: Mapping[str, Any]) -> str:
    """ASCII, so that a path which is not UTF-8 survives, and with nothing that Actions would take for a command."""
    try:
        text = msgspec.json.format(json.dumps(data), indent=1)  # several times faster than `json` indents
    except msgspec.DecodeError:  # at a lone surrogate
        text = json.dumps(data, indent=1)
    return text.replace("##[", "#\\u0023[") + "\n"


def tables_as_data(listed: Iterable[Table]) -> Data:
    return {table.key: tables.records(table) for table in listed}


def as_data(result: MergeResult) -> Data:
    conflicts = result.merge.conflicts
    own = {
        "schema": SCHEMA,
        "branch": result.branch,
        "target": result.target,
        "policy": result.policy,
        "needs_person": result.needs_person,
        "verdict": outline.verdict(result),
        "counts": {status: sum(c.status == status for c in conflicts) for status in outline.STATUSES},
        "base_commit": result.base,
        "fork_commit": result.fork.id,
        "upstream_commit": result.upstream.id,
        "upstream_count": result.upstream_count,
        "merge_commit": result.merge.commit,
        "head_commit": result.head,
        "merge_tree": result.merge.tree,
        "suggested_tree": result.merge.suggested_tree,
        "conflicts": [_conflict(conflict) for conflict in conflicts],
        "findings": [asdict(finding) for finding in result.findings],
        "patches": [{**asdict(patch), "paths": list(patch.paths)} for patch in result.patches],
    }
    audits = tables_as_data([tables.withheld(result), *result.tables])
    return own | {key: rows for key, rows in audits.items() if key not in own}


def _conflict(conflict: Conflict) -> Data:
    return {
        "path": conflict.path,
        "class": conflict.category,
        "status": conflict.status,
        "kind": conflict.kind,
        "detail": conflict.detail,
        "rule": conflict.rule,
        "owners": list(outline.owners(conflict)),
        "regenerate": conflict.regenerate,
        "base": _entry(conflict.base),
        "fork": _entry(conflict.fork),
        "upstream": _entry(conflict.upstream),
        **_answers(conflict),
        "hunks": [
            {
                "number": number,
                "line": line,
                "base": _text(hunk.base),
                "fork": _text(hunk.fork),
                "upstream": _text(hunk.upstream),
                **_answers(hunk),
            }
            for number, hunk, line, _, _ in placed(conflict)
        ],
    }


def _answers(subject: Conflict | Hunk) -> Data:
    return {
        "note": subject.note,
        "decision": _proposal(subject.decision) if subject.decision else None,
        "suggestions": [_proposal(proposal) for proposal in subject.suggestions],
        "fork_commits": _commits(subject.fork_commits),
        "upstream_commits": _commits(subject.upstream_commits),
    }


def _proposal(proposal: Proposal) -> Data:
    return {
        "resolver": proposal.resolver,
        "reason": proposal.reason,
        "odds": proposal.odds,
        "side": proposal.side,
        "text": None if proposal.side else _text(proposal.text),
        "commits": _commits(proposal.commits),
    }


def _commits(commits: Iterable[Commit]) -> list[Data]:
    return [
        {"id": c.id, "author": c.author.name, "subject": c.subject, "pull_requests": pull_requests(c)} for c in commits
    ]


def _entry(entry: Entry | None) -> Data | None:
    return {"mode": entry.mode, "oid": entry.oid} if entry else None


def _text(content: bytes) -> str:
    return content.decode(errors="replace")
