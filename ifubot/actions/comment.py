"""Obey the commands of one comment, all or none, and reply."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from urllib.parse import urlsplit

from msgspec.structs import replace

from ifubot.actions.check import check, fetch_pull
from ifubot.actions.job import Job, Outcome
from ifubot.actions.orders import MAX_ORDERS, USAGE, Order, command_lines, read_order
from ifubot.branch.history import read_branch
from ifubot.branch.resolving import commit_step
from ifubot.branch.state import State, read_state, with_head
from ifubot.conflicts.sides import Sides
from ifubot.errors import ExternalError, IfubotError, InputError, NeedsPersonError
from ifubot.git import Repository
from ifubot.git.locations import server_url
from ifubot.git.remotes import PushRefusedError, Update, fetch, open_repository, push, remote_refs
from ifubot.github.values import PullRequest
from ifubot.model import Signature
from ifubot.plan import Plan
from ifubot.policy import Policy, load_policy
from ifubot.publishing.pull_request import has_label, is_ifu
from ifubot.publishing.pushing import merge_and_push
from ifubot.report.inert import code, code_block, prose
from ifubot.text.safety import for_terminal

_OWN = "<!-- ifubot:"  # with a PAT, ifubot's comments look like a person's
_ATTEMPTS = 20  # each lost race means that another comment got through
_MAX_QUOTED = 1_000
_HELP = code_block("\n".join(f"/ifubot {verb} {rest}".strip() for verb, rest in USAGE.items()))


def run(job: Job) -> list[Outcome]:
    comment = job.event.get("comment")
    on_pull = comment and job.event.get("action") == "created" and "pull_request" in job.event.get("issue", {})
    if not (on_pull and not comment["body"].startswith(_OWN) and (lines := list(command_lines(comment["body"])))):
        return [Outcome("skipped", "There is no `/ifubot` command in a new comment on a pull request.")]
    pull = job.pull()
    if job.github.permission(comment["user"]["login"]) not in ("admin", "write"):
        return [_refuse(job, pull, "Only people with write access can give ifubot commands.")]
    if lines[MAX_ORDERS:]:
        return [_refuse(job, pull, f"A comment can hold {MAX_ORDERS} commands. Split this one.")]
    try:
        orders = [read_order(line) for line in lines]
    except InputError as error:
        return [_refuse(job, pull, str(error), _HELP)]
    with suppress(ExternalError):  # only a sign of life during the fetch
        job.github.react(comment["id"], "eyes")
    done: list[str] = []
    try:
        with open_repository(job.url) as repo:
            try:
                pull, done = _obey(job, repo, pull, orders)
            except (InputError, NeedsPersonError) as error:
                return [_refuse(job, pull, str(error))]
            outcome = check(job, repo, pull)
    except IfubotError as error:
        with suppress(ExternalError):
            _reply(job, pull, [*done, f"The run failed: {_quoted(str(error))}"])
        raise
    _reply(job, pull, [*done, _quoted(outcome.message)])
    return [outcome]


def _quoted(message: str) -> str:
    return prose(for_terminal(message)[:_MAX_QUOTED])


def _reply(job: Job, pull: PullRequest, paragraphs: Sequence[str]) -> None:
    comment = job.event["comment"]
    links = f"[Comment]({pull.url}#issuecomment-{comment['id']}) · [Run]({job.run_url})"
    job.github.comment(pull.number, "\n\n".join([f"{_OWN}reply {comment['id']} -->", *paragraphs, links]))


def _refuse(job: Job, pull: PullRequest, reason: str, *more: str) -> Outcome:
    _reply(job, pull, [f"{_quoted(reason)} Nothing was changed.", *more])
    return Outcome("refused", reason, pull)


def _obey(job: Job, repo: Repository, pull: PullRequest, orders: Sequence[Order]) -> tuple[PullRequest, list[str]]:
    """The pull request with its new head, and what was done, in Markdown."""
    if not pull.is_open:
        raise InputError("This pull request is closed.")
    if all(order == "refresh" for order in orders):
        return pull, []
    if not is_ifu(pull):
        raise InputError(f"This is not an IFU branch of {job.github.facts.name}, so only `/ifubot refresh` works here.")
    base = fetch_pull(job, repo, pull)
    policy = load_policy(None, repo, base)
    if has_label(pull, pause := policy.settings.github.pause_label):
        raise InputError(f"The label '{pause}' pauses ifubot. Remove it first.")
    if "update" not in orders:
        head, done = _commit_and_push(job, repo, pull, base, policy, orders)
    elif any(map(callable, orders)):
        raise InputError("`/ifubot update` can change the conflicts, so give it in a comment of its own.")
    else:
        head, done = _update(job, repo, pull, base, policy)
    return replace(pull, head=head), done


def _update(job: Job, repo: Repository, pull: PullRequest, base: str, policy: Policy) -> tuple[str, list[str]]:
    upstream = read_branch(repo, pull.head, base, pull.branch).upstream
    if repo.is_ancestor(upstream, base):
        raise InputError(f"{pull.base} already has this IFU's upstream commit. Close the pull request.")
    plan = Plan(Sides(repo, base, upstream), policy, pull.base, pull.branch, policy.settings.rocm.target)
    head = merge_and_push(plan, job.url, job.github.facts, None, job.progress).head
    return head, [f"The branch {'was already' if head == pull.head else 'is now'} up to date with {code(pull.base)}."]


def _commit_and_push(
    job: Job, repo: Repository, pull: PullRequest, base: str, policy: Policy, orders: Sequence[Order]
) -> tuple[str, list[str]]:
    ref, attempt = f"refs/heads/{pull.branch}", 1
    while True:
        [old] = fetch(repo, job.url, [ref])
        state = read_state(repo, read_branch(repo, old, base, pull.branch), policy)
        new, done = _commit(state, orders, _commenter(job))
        try:
            push(repo, job.url, [Update(ref, new, old)])
            return new, done
        except PushRefusedError:
            if attempt == _ATTEMPTS or remote_refs(repo, job.url, ref).get(ref) == old:
                raise
        attempt += 1
        base = fetch_pull(job, repo, pull)  # the other push may have been an update


def _commit(state: State, orders: Sequence[Order], author: Signature) -> tuple[str, list[str]]:
    done = []
    for order in orders:
        if callable(order):
            step = order(state)
            state = with_head(state, commit_step(state, step, author))
            done.append(f"Committed {state.branch.head}: {_quoted(step.subject)}.")
    return state.branch.head, done


def _commenter(job: Job) -> Signature:
    """With the private address by which GitHub ties a commit to an account."""
    comment = job.event["comment"]
    user, time = comment["user"], int(datetime.fromisoformat(comment["created_at"]).timestamp())
    return Signature(
        user["login"], f"{user['id']}+{user['login']}@users.noreply.{urlsplit(server_url()).hostname}", time
    )
