"""Settle conflicts: the policy first, then a format's resolver, then evidence, then ranked suggestions."""

from collections.abc import Iterable, Sequence

from msgspec import Struct
from msgspec.structs import replace

from ifubot.checks.candidate import Candidate
from ifubot.conflicts.case import Case, Revision
from ifubot.conflicts.spot import Spot, spots
from ifubot.model import SIDES, Commit, Conflict, Hunk, Proposal
from ifubot.policy import Policy
from ifubot.policy.schema import Rule
from ifubot.resolvers import command, order_free, ranking, signs
from ifubot.resolvers.keyed import keyed_parts
from ifubot.resolvers.registry import DECISIVE, FOR_FILES
from ifubot.resolvers.vetting import vet
from ifubot.text.layout import with_endings

# Evidence is applied only if answers with its signs were right at least this often; else it is suggested.
# A text that neither side wrote needs more: taken together, such texts were right only three times in four.
MIN_ODDS_TO_APPLY = 0.5
MIN_ODDS_TO_APPLY_A_MIX = 0.85
MIN_ODDS_TO_SUGGEST = 0.03
_ALWAYS_APPLIED = (*order_free.PROVEN, "separate-items")  # too few for the ranking to tell from like guesses
_MOST_COMMITS = 5  # named for each side


class Draft(Struct, frozen=True):
    """A conflict with what rules and formats settle, and a ballot for each hunk that is left."""

    conflict: Conflict
    versions: Candidate
    ballots: dict[int, ranking.Ballot] = {}  # by hunk, from 0


def settle(cases: Iterable[Case], policy: Policy) -> list[Conflict]:
    drafts = draft_all(cases, policy)
    return vet([(_ranked(draft), draft.versions) for draft in drafts])


def draft_all(cases: Iterable[Case], policy: Policy) -> list[Draft]:
    return [_draft(case, policy) for case in cases]


def _draft(case: Case, policy: Policy) -> Draft:
    rule, versions = case.rule, Candidate(case.path, b"", case.base, case.fork, case.upstream)
    conflict = replace(
        case.conflict,
        category=rule.category,
        rule=rule.id,
        reviewers=rule.reviewers,
        regenerate=rule.regenerate,
        fork_commits=_commits(case.history.get("fork", ())),
        upstream_commits=_commits(case.history.get("upstream", ())),
    )
    # A rule for single hunks speaks of the hunks as git cut them.
    overruled = any(policy.rule(case.path, conflict.kind, hunk) is not rule for hunk in conflict.hunks)
    if decision := _by_policy(case, policy, overruled):
        return Draft(replace(conflict, decision=decision), versions)
    if not conflict.parts:
        return Draft(_as_a_whole(case, conflict), versions)
    if not overruled:
        conflict = replace(conflict, parts=keyed_parts(case) or conflict.parts)
    try:
        conflict = replace(conflict, suggestions=tuple(command.propose(case)))
    except command.CommandFailedError as error:
        conflict = replace(conflict, note=str(error))
    return _by_hunks(replace(case, conflict=conflict), policy, versions)


def _by_policy(case: Case, policy: Policy, overruled: bool) -> Proposal | None:
    """The policy's word on the whole file."""
    rule, conflict = case.rule, case.conflict
    if keep := policy.kept(case.path):
        return Proposal("keep", keep.reason, side="fork", certain=True)
    # A file past a limit has hunks that cannot be told apart from what merged cleanly.
    has_hunks = conflict.parts or conflict.kind in ("content", "add/add")
    whole = (rule.scope == "file" and not overruled) or not has_hunks
    return next((Proposal("rule", _why(rule), side=s, certain=True) for s in SIDES if whole and s == rule.method), None)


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
    hunks = list(draft.conflict.hunks)
    for index, ranked in zip(draft.ballots, ranking.rank_file(list(draft.ballots.values())), strict=True):
        hunks[index] = _with_answers(hunks[index], ranked)
    return draft.conflict.with_hunks(hunks)


def _with_answers(hunk: Hunk, ranked: Sequence[Proposal]) -> Hunk:
    """Every likely answer goes in, best first; vetting keeps the best that pass the checks."""
    ranked = [replace(p, text=with_endings(p.text, hunk.base, hunk.fork, hunk.upstream)) for p in ranked]
    # A format's resolver that left a word knows better than the general ones that a person is needed.
    decision = None if hunk.note or hunk.suggestions else _to_apply(hunk, ranked)
    offered = {proposal.text: proposal for proposal in hunk.suggestions}
    for proposal in ranked:
        if (proposal.odds or 0) >= MIN_ODDS_TO_SUGGEST:
            offered.setdefault(proposal.text, proposal)
    return replace(hunk, decision=decision, suggestions=tuple(offered.values()))


def _to_apply(hunk: Hunk, ranked: Sequence[Proposal]) -> Proposal | None:
    best, proven = ranked[0], [proposal for proposal in ranked if proposal.certain]
    if len(proven) == 1 and proven[0].resolver in _ALWAYS_APPLIED:
        return proven[0]
    is_a_side = best.text.splitlines() in (hunk.fork.splitlines(), hunk.upstream.splitlines())
    needed = MIN_ODDS_TO_APPLY if is_a_side else MIN_ODDS_TO_APPLY_A_MIX
    return best if best.certain and (best.odds or 0) >= needed else None
