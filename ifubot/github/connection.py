"""Send requests within GitHub's limits, retry what is safe to retry, and turn failures into one message."""

import math
from collections.abc import Callable
from time import monotonic, sleep, time
from typing import Literal, TypeVar

from github import Auth, Github, GithubException
from requests import RequestException

from ifubot import __version__
from ifubot.errors import ExternalError
from ifubot.github import settings
from ifubot.github.values import RefusedError

T = TypeVar("T")
# A `write` ends the same however often it is sent. A `create` does not, and may have worked though it failed.
Effect = Literal["read", "write", "create"]

TIMEOUT_SECONDS = 30
ATTEMPTS = 4
LONGEST_WAIT_SECONDS = 900  # an App's token lasts an hour
# Seconds, budget and the cost of a read and of a write: a little under GitHub's secondary limits.
_BUDGETS = ((60, 850, 1, 5), (60, 75, 0, 1), (3600, 490, 0, 1))
_RESUME = "Run the same command again: it goes on where it stopped."
_REMEDIES = {
    401: "The token is wrong or has expired. Set GITHUB_TOKEN to a new one and run again.",
    403: "Give the token the permissions that docs/github.md lists.",
    404: "Check the name, and that the token may see it.",
}


class Connection:
    def __init__(self, progress: Callable[[str], None]) -> None:
        self._token = settings.token()
        self._progress = progress
        self._sent: list[tuple[float, Effect]] = []
        self.api = Github(
            auth=Auth.Token(self._token),
            base_url=settings.api_url(),
            user_agent=f"ifubot/{__version__}",
            timeout=TIMEOUT_SECONDS,
            per_page=100,
            retry=None,  # PyGithub's own would send a POST twice
            seconds_between_requests=None,
            seconds_between_writes=None,
            lazy=True,
        )

    def send(self, effect: Effect, purpose: str, request: Callable[[], T]) -> T:
        """Make a request, whose purpose completes "Could not …"."""
        for attempt in range(1, ATTEMPTS + 1):
            self._keep_pace(effect)
            status, pause = 0, None
            try:
                return request()
            except GithubException as error:
                status, cause = error.status, f"GitHub answered {error.status}: {_explanation(error)}"
                pause = _rate_limit_pause(error, attempt)
            except RequestException as error:
                cause = f"no answer came from {settings.api_url()} ({type(error).__name__})"
            except (ValueError, RuntimeError) as error:  # broken JSON, or a redirect to another host
                cause = f"the answer from {settings.api_url()} is unusable ({error})"
            message = f"Could not {purpose}: {cause.rstrip('.')}.".replace(self._token, "***")
            if pause is None and 400 <= status < 500:
                message = f"{message} {_REMEDIES.get(status, '')}".strip()
                raise ExternalError(message) if status == 401 else RefusedError(message, status)
            if attempt == ATTEMPTS or (pause is None and effect == "create"):
                break
            self._wait(pause or 2 ** (attempt - 2), message)
        raise ExternalError(f"{message} {_RESUME}")

    def _keep_pace(self, effect: Effect) -> None:
        """Go at full speed until a budget is spent, then wait for its oldest request to age out."""
        for seconds, budget, read_cost, write_cost in _BUDGETS:
            now, spent = monotonic(), 0
            for sent, kind in ((now, effect), *reversed(self._sent)):
                spent += read_cost if kind == "read" else write_cost
                if spent > budget and (pause := sent + seconds - now) > 0:
                    self._wait(pause, "GitHub limits how fast issues and comments are made.")
                if spent > budget or sent + seconds < now:
                    break
        self._sent.append((monotonic(), effect))

    def _wait(self, seconds: float, reason: str) -> None:
        if seconds > LONGEST_WAIT_SECONDS:
            raise ExternalError(f"{reason} Wait {math.ceil(seconds / 60)} minutes. {_RESUME}")
        if seconds > 5:
            self._progress(f"{reason} Waiting {seconds:.0f} s")
        sleep(seconds)


def _explanation(error: GithubException) -> str:
    data = error.data if isinstance(error.data, dict) else {}
    details = [
        str(item.get("message") or f"{item.get('field')} is {item.get('code')}" if isinstance(item, dict) else item)
        for item in data.get("errors") or ()
    ]
    return "; ".join(dict.fromkeys(filter(None, [data.get("message"), *details]))) or "no reason given"


def _rate_limit_pause(error: GithubException, attempt: int) -> float | None:
    """How long GitHub wants us to wait, if that is why it refused. GraphQL's refusals arrive as 400."""
    headers = error.headers or {}
    if error.status not in (400, 403, 429):
        return None
    if (after := headers.get("retry-after", "")).isdigit():
        return max(int(after), 1)
    if headers.get("x-ratelimit-remaining") == "0" and (reset := headers.get("x-ratelimit-reset", "")).isdigit():
        return max(int(reset) - time(), 0) + 1
    limited = any(words in _explanation(error).lower() for words in ("rate limit", "submitted too quickly"))
    return 60 * attempt if limited or error.status == 429 else None
