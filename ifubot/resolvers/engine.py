"""Settle conflicts: rules first, then evidence, then suggestions."""

from collections.abc import Iterable
from dataclasses import replace

from ifubot.conflicts.case import Case
from ifubot.model import Conflict, Hunk, Proposal
from ifubot.policy import Policy
from ifubot.resolvers.keyed import KEYED


def settle(cases: Iterable[Case], policy: Policy) -> list[Conflict]:
    return [_settle(case, policy) for case in cases]


def _settle(case: Case, policy: Policy) -> Conflict:
    rule = case.rule
    conflict = replace(
        case.conflict, category=rule.category, rule=rule.id, reviewers=rule.reviewers, regenerate=rule.regenerate
    )
    if keep := policy.kept(case.path):
        return replace(conflict, decision=Proposal("keep", keep.reason, side="fork", certain=True))
    if case.descendant:
        return replace(conflict, decision=Proposal("submodule", "It contains the other.", side=case.descendant))
    if rule.method in KEYED and conflict.parts and (parts := KEYED[rule.method](case)):
        return replace(conflict, parts=parts)

    def hunk(part: Hunk) -> Hunk:
        method = policy.rule(case.path, conflict.kind, part).resolve
        if method in ("fork", "upstream"):
            return replace(part, decision=Proposal("rule", rule.reason, part.side(method), certain=True))
        return replace(part, suggestions=(Proposal("take-upstream", "Upstream rewrote it.", part.upstream, odds=0.4),))

    return replace(conflict, parts=tuple(hunk(p) if isinstance(p, Hunk) else p for p in conflict.parts))
