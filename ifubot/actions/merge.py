"""The scheduled or manual IFU, for each target branch."""

from ifubot.actions.job import Job, Outcome, given
from ifubot.errors import IfubotError, InputError
from ifubot.publishing import publish
from ifubot.selection import Request, select


def run(job: Job) -> list[Outcome]:
    branches: list[str | None] = list(dict.fromkeys((given("branches") or "").replace(",", " ").split()))
    if branches[1:] and given("upstream"):
        raise InputError("One upstream branch was given for several targets. Leave it to their policies, or name one.")
    if (supersede := (given("supersede") or "false").lower()) not in ("true", "false"):
        raise InputError(f"The `supersede` input is '{supersede}'. Give true or false.")
    job.require_github()
    return [_merge(job, branch, supersede == "true") for branch in branches or [None]]


def _merge(job: Job, branch: str | None, supersede: bool) -> Outcome:
    """One branch's failure does not hold up the others."""
    request = Request(job.url, branch, given("upstream"), given("upstream-repo"), given("date"), publish=True)
    try:
        with select(request, job.progress) as selection:
            action, message, pull, result = publish(selection, supersede, job.progress)
    except IfubotError as error:
        return Outcome("failed", f"{branch}: {error}" if branch else str(error), exit_status=error.exit_status)
    if not result:
        return Outcome("paused" if action == "paused" else "up-to-date", message, pull)
    return Outcome("needs-person" if result.needs_person else "ready", message, pull, result)
