"""The gate on a pull request: its status, annotations, report, labels and draft state."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Literal

from msgspec.structs import replace

from ifubot.actions.job import Annotation, Job, Outcome
from ifubot.actions.recognising import copied_markers, marker_lines, merge_of_upstream
from ifubot.branch.gate import assess
from ifubot.branch.state import read_state
from ifubot.errors import IfubotError, NeedsPersonError
from ifubot.git import Repository
from ifubot.git.remotes import fetch, open_repository, remote_refs
from ifubot.github.values import GATE, PullRequest
from ifubot.model import MergeResult
from ifubot.policy import Policy, load_policy
from ifubot.publishing.pull_request import has_label, is_ifu, refresh
from ifubot.report import outline
from ifubot.text.safety import for_terminal


def run(job: Job) -> list[Outcome]:
    if not (pull := job.pull()).is_open:
        return [Outcome("skipped", "The pull request is closed.", pull)]
    with open_repository(job.url) as repo:
        return [check(job, repo, pull)]


def check(job: Job, repo: Repository, pull: PullRequest) -> Outcome:
    """Fails closed: whatever goes wrong, the head is left without a passing status."""
    _post(job, pull, "pending", "Checking")
    try:
        outcome, policy = _judge(job, repo, pull)
        objection = outcome.message if outcome.status == "needs-person" else _objection_elsewhere(job, repo, pull)
    except Exception as error:
        with suppress(IfubotError):
            _post(job, pull, "error", str(error) if isinstance(error, IfubotError) else "This is a bug in ifubot.")
        raise
    _post(job, pull, "failure" if objection else "success", objection or outcome.message)
    if outcome.result and policy and is_ifu(pull):
        _show(job, repo, pull, outcome.result, policy)
    return replace(outcome, status="needs-person", message=objection) if objection else outcome


def _post(job: Job, pull: PullRequest, state: Literal["success", "failure", "pending", "error"], text: str) -> None:
    # GitHub refuses a description with a character of four bytes.
    description = "".join(each if ord(each) < 0x10000 else "?" for each in " ".join(for_terminal(text).split()))
    job.github.set_status(pull.head, state, GATE, description, job.run_url)


def fetch_pull(job: Job, repo: Repository, pull: PullRequest) -> str:
    """Get the head and the base as objects. Returns the base's tip."""
    job.progress(f"Fetching pull request {pull.number}")
    return fetch(repo, job.url, [f"refs/heads/{pull.base}", pull.head])[0]


def _judge(job: Job, repo: Repository, pull: PullRequest) -> tuple[Outcome, Policy | None]:
    base = fetch_pull(job, repo, pull)
    try:
        branch = merge_of_upstream(repo, pull, base)
    except NeedsPersonError as error:
        return Outcome("needs-person", str(error), pull), None
    if not branch:
        if markers := tuple(copied_markers(repo, pull.head, base)):
            return Outcome("needs-person", markers[0].message, pull, None, markers), None
        return Outcome("skipped", "Not an IFU, so there is nothing to settle.", pull), None
    job.progress(f"Checking {pull.branch}")
    policy = load_policy(None, repo, base)
    result = assess(read_state(repo, branch, policy), job.url)
    annotations = tuple(_annotations(repo, result))
    message = f"{outline.verdict(result)}."
    return Outcome("needs-person" if result.needs_person else "ready", message, pull, result, annotations), policy


def _objection_elsewhere(job: Job, repo: Repository, pull: PullRequest) -> str | None:
    """A status belongs to a commit, so a pass against an easier base would count for every other as well."""
    for other in job.github.open_pulls():
        if other.head == pull.head and other.number != pull.number:
            outcome, _ = _judge(job, repo, other)
            if outcome.status == "needs-person":
                return f"Pull request {other.number} has the same head. {outcome.message}"
    return None


def _show(job: Job, repo: Repository, pull: PullRequest, result: MergeResult, policy: Policy) -> None:
    """Unless a later push has its own run. Git is asked, since the API lags behind a push."""
    now, ref = job.github.pull(pull.number), f"refs/heads/{pull.branch}"
    is_current = now.is_open and remote_refs(repo, job.url, ref).get(ref) == pull.head
    if is_current and not has_label(now, policy.settings.github.pause_label):
        refresh(job.github, now, result, policy)


def _annotations(repo: Repository, result: MergeResult) -> Iterator[Annotation]:
    tasks = outline.tasks(result)
    contents = repo.files(result.head, [task.subject for task in tasks if task.status in outline.STATUSES])
    for task in tasks:
        title = f"{task.status}: {task.category}"
        if task.status == "failed":
            yield Annotation("error", f"{task.subject}: {task.what}", title)
            continue
        marked = marker_lines(contents.get(task.subject, b"")) if task.status != "blocking" else []
        for line in [number for number, text in marked if text.startswith(b"<")] or [task.line]:
            yield Annotation("warning" if task.status == "suggested" else "error", task.what, title, task.subject, line)
    for finding in result.findings:
        if not finding.blocking:
            yield Annotation("notice", finding.message, finding.kind, finding.path, finding.line)
