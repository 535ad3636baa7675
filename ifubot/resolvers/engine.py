"""Settle conflicts: the policy first, then a format's resolver, then evidence, then ranked suggestions."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

from ifubot.checks.candidate import Candidate
from ifubot.conflicts.case import Case, Revision
from ifubot.conflicts.spot import Spot, spots
from ifubot.model import SIDES, Commit, Conflict, Hunk, Proposal, Side
from ifubot.policy import Policy
from ifubot.policy.schema import Rule
from ifubot.resolvers import command, ranking, signs
from ifubot.resolvers.keyed import keyed_parts
from ifubot.resolvers.registry import DECISIVE, FOR_FILES
from ifubot.resolvers.vetting import vet

# Evidence is applied only if answers with its signs were right at least this often; else it is suggested.
# A text that neither side wrote needs more: on forks that the ranking has not seen, less gives under 88% precision.
MIN_ODDS_TO_APPLY = 0.5
MIN_ODDS_TO_APPLY_A_MIX = 0.8
MIN_ODDS_TO_SUGGEST = 0.03
_MOST_COMMITS = 5  # named for each side


@dataclass(frozen=True)
class Draft:
    """A conflict with what rules and formats settle, and a ballot for each hunk that is left."""

    conflict: Conflict
    versions: Candidate
    ballots: dict[int, ranking.Ballot] = field(default_factory=dict)  # by hunk, from 0


def settle(cases: Iterable[Case], policy: Policy) -> list[Conflict]:
    drafts = draft_all(cases, policy)
    return vet([(_ranked(draft), draft.versions) for draft in drafts])


def draft_all(cases: Iterable[Case], policy: Policy) -> list[Draft]:
    drafts = [_draft(case, policy) for case in cases]
    ballots = ranking.with_context([list(draft.ballots.values()) for draft in drafts])
    return [
        replace(d, ballots=dict(zip(d.ballots, found, strict=True))) for d, found in zip(drafts, ballots, strict=True)
    ]


def _draft(case: Case, policy: Policy) -> Draft:
    rule = case.rule
    versions = Candidate(case.path, b"", case.base, case.fork, case.upstream)
    conflict = replace(
        case.conflict,
        category=rule.category,
        rule=rule.id,
        reviewers=rule.reviewers,
        regenerate=rule.regenerate,
        fork_commits=_commits(case.history.get("fork", ())),
        upstream_commits=_commits(case.history.get("upstream", ())),
    )
    if keep := policy.kept(case.path):
        return Draft(replace(conflict, decision=Proposal("keep", keep.reason, side="fork", certain=True)), versions)
    overruled = any(policy.rule(case.path, conflict.kind, hunk) is not rule for hunk in conflict.hunks)
    # A file past a limit has hunks that cannot be told apart from what merged cleanly.
    whole = (rule.scope == "file" and not overruled) or not (conflict.parts or conflict.kind in ("content", "add/add"))
    if rule.method in SIDES and whole:
        side: Side = "fork" if rule.method == "fork" else "upstream"
        return Draft(replace(conflict, decision=Proposal("rule", _why(rule), side=side, certain=True)), versions)
    if not conflict.parts:
        return Draft(_as_a_whole(case, conflict), versions)
    # A rule for single hunks speaks of the hunks as git cut them.
    if not overruled:
        conflict = replace(conflict, parts=keyed_parts(case) or conflict.parts)
    try:
        conflict = replace(conflict, suggestions=tuple(command.propose(case)))
    except command.CommandFailedError as error:
        conflict = replace(conflict, note=str(error))
    return _by_hunks(replace(case, conflict=conflict), policy, versions)


def _why(rule: Rule) -> str:
    return f"Rule {rule.id}: {rule.reason or f'resolve: {rule.method}'}"


def _commits(steps: Sequence[Revision]) -> tuple[Commit, ...]:
    return tuple(step.commit for step in steps[:_MOST_COMMITS])


def _as_a_whole(case: Case, conflict: Conflict) -> Conflict:
    if case.rule.method == "manual":
        return replace(conflict, note=_why(case.rule))
    proposals = [proposal for resolver in FOR_FILES for proposal in resolver(case)]
    if proposals and proposals[0].certain:
        return replace(conflict, decision=proposals[0])
    return replace(conflict, suggestions=tuple(proposals))


def _by_hunks(case: Case, policy: Policy, versions: Candidate) -> Draft:
    conflict, hunks, ballots, of_file = case.conflict, [], {}, None
    for spot in spots(case):
        rule = policy.rule(case.path, conflict.kind, spot.hunk)
        if rule is not case.rule:
            reviewers = tuple(dict.fromkeys(conflict.reviewers + rule.reviewers))
            conflict = replace(conflict, category=rule.category, rule=rule.id, reviewers=reviewers)
        hunks.append(hunk := _by_rule_or_memory(spot, rule))
        if not (hunk.decision or spot.hunk.suggestions or rule.method == "manual"):
            of_file = of_file or signs.of_file(spot.file)
            ballots[spot.index] = ranking.ballot(spot, of_file)
    return Draft(conflict.with_hunks(hunks), versions, ballots)


def _by_rule_or_memory(spot: Spot, rule: Rule) -> Hunk:
    behind = spot.behind
    hunk = replace(spot.hunk, fork_commits=_commits(behind["fork"]), upstream_commits=_commits(behind["upstream"]))
    if hunk.decision:
        return hunk
    if rule.method in SIDES:
        text = hunk.fork if rule.method == "fork" else hunk.upstream
        return replace(hunk, decision=Proposal("rule", _why(rule), text, certain=True))
    if rule.method == "manual":
        return replace(hunk, note=_why(rule))
    proposals = tuple(proposal for resolver in DECISIVE for proposal in resolver(spot))
    if proposals and proposals[0].certain:
        return replace(hunk, decision=proposals[0], suggestions=())
    return replace(hunk, suggestions=proposals + hunk.suggestions)


def _ranked(draft: Draft) -> Conflict:
    """Every answer goes in, best first; vetting keeps the best that pass the checks."""
    hunks = draft.conflict.hunks
    for index, ballot in draft.ballots.items():
        hunk, ranked = hunks[index], ranking.rank(ballot)
        best = ranked[0]
        needed = MIN_ODDS_TO_APPLY if best.text in (hunk.fork, hunk.upstream) else MIN_ODDS_TO_APPLY_A_MIX
        # A format's resolver that left a note knows better than the general ones that a person is needed.
        applies = best.certain and (best.odds or 0) >= needed and not (hunk.note or hunk.suggestions)
        known = {proposal.text for proposal in hunk.suggestions}
        offered = (p for p in ranked if (p.odds or 0) >= MIN_ODDS_TO_SUGGEST and p.text not in known)
        hunks[index] = replace(hunk, decision=best if applies else None, suggestions=(*hunk.suggestions, *offered))
    return draft.conflict.with_hunks(hunks)
