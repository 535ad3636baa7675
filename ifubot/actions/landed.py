"""What follows a merged pull request."""

from ifubot.actions.job import Annotation, Job, Outcome, given
from ifubot.landing import finish_landing
from ifubot.publishing.pull_request import is_ifu


def run(job: Job) -> list[Outcome]:
    pull = job.pull()
    if not (given("pull-request") or (is_ifu(pull) and pull.landing)):
        return [Outcome("skipped", "This is not a merged IFU.", pull)]
    landed = finish_landing(job.url, pull.number, None, None, job.progress)
    problems = landed.problems
    issues = sum(bool(commit.issue) for commit in landed.commits)
    facts = f"It was {landed.landing.method}. Tags: {', '.join(tag.name for tag in landed.tags)}. Issues: {issues}."
    warnings = tuple(Annotation("warning", problem) for problem in problems)
    return [Outcome("needs-person" if problems else "landed", " ".join([facts, *problems]), pull, None, warnings)]
