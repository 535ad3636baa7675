"""Propose a rule for each path that people always settled one way."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import yaml

from ifubot.model import NAMED
from ifubot.policy import Policy
from ifubot.replay.redoing import Compared, Redone
from ifubot.replay.verdicts import RIGHT, Way

MIN_CASES = 3
_GLOB_MARK = re.compile(r"[\\*?\[\]]| $")


def proposed_rules(merges: Sequence[Redone], policy: Policy) -> str:
    """A policy's `rules` as YAML; empty if there is none to propose."""
    by_path: dict[str, list[Compared]] = defaultdict(list)
    for merge in merges:
        for file in merge.files:
            by_path[file.conflict.path].append(file)
    rules = [_rule(files, way) for _, files in sorted(by_path.items()) if (way := _habit(files, policy))]
    if not rules:
        return ""
    return yaml.safe_dump({"rules": rules}, sort_keys=False, default_flow_style=None, width=10_000, allow_unicode=True)


def _habit(files: Sequence[Compared], policy: Policy) -> Way | None:
    path = files[0].conflict.path
    if len(files) < MIN_CASES or not path.isprintable():  # no pattern names such a path alone
        return None
    if policy.kept(path) or any(policy.rule(path, file.conflict.kind).method == "manual" for file in files):
        return None
    if all(file.mark.applied and file.mark.verdict in RIGHT for file in files):
        return None
    ways = frozenset.intersection(*(file.ways for file in files))
    if len({way.side for way in ways}) != 1:
        return None
    return min(ways, key=lambda way: way.scope == "file")  # taking only the hunks drops less


def _rule(files: Sequence[Compared], way: Way) -> dict[str, Any]:
    """It shadows the rule that matches now, and so repeats what that says besides `resolve`."""
    conflict = files[0].conflict
    rule = {
        "id": f"{way.side}-{conflict.path}",
        "class": conflict.category,
        "paths": ["/" + _GLOB_MARK.sub(r"\\\g<0>", conflict.path)],
        "kinds": sorted({file.conflict.kind for file in files}),
        "resolve": way.side,
        "scope": "file" if way.scope == "file" else None,
        "reviewers": list(conflict.reviewers),
        "regenerate": conflict.regenerate,
        "reason": f"People took {NAMED[way.side]}'s side in all {len(files)} past conflicts here.",
    }
    return {key: value for key, value in rule.items() if value}
