"""What GitHub tells us. None stands for what GitHub does not reveal to this token."""

from msgspec import Struct

from ifubot.errors import ExternalError

GATE = "ifubot/check"  # the status that a fork requires of every pull request
MAX_BODY = 65_536  # characters in the body of a pull request, issue or comment
MAX_TITLE = 256
MAX_LABEL = 50


class RefusedError(ExternalError):
    """GitHub understood the request and will not do it, so a retry is pointless."""

    def __init__(self, message: str, status: int) -> None:
        super().__init__(message)
        self.status = status


class RepositoryFacts(Struct, frozen=True):
    name: str  # OWNER/NAME as it is today, after any rename
    url: str
    default_branch: str
    archived: bool
    has_issues: bool
    can_push: bool | None
    can_push_workflows: bool | None
    allows_merge_commits: bool | None


class BranchRules(Struct, frozen=True):
    required_checks: frozenset[str]
    allows_merge_commits: bool


class PullRequest(Struct, frozen=True):
    number: int
    node_id: str
    url: str
    title: str
    body: str
    is_open: bool
    draft: bool
    labels: tuple[str, ...]
    author: str
    base: str
    branch: str
    head: str
    own: bool  # the branch is in this repository, not in somebody's copy of it
    landing: str | None  # the commit that landed it


class Issue(Struct, frozen=True):
    number: int
    node_id: str
    url: str
    body: str
    is_open: bool
    assignees: tuple[str, ...]
    comment_count: int


class Comment(Struct, frozen=True):
    id: int
    author: str
    body: str
