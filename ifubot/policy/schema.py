"""What a policy file may hold."""

from typing import Annotated, Literal

from msgspec import Meta, Struct, field

from ifubot.model import Kind, Side

Version = Annotated[str, Meta(pattern=r"^\d{1,9}(\.\d{1,9}){0,2}$", description="a version such as 6.4")]
VersionRange = Annotated[
    str,
    Meta(
        pattern=r"^\s*((<=?|>=?|==|!=)\s*\d{1,9}(\.\d{1,9}){0,2}\s*(,\s*|$))+$",
        description='a range such as ">=6.3,<7.2"',
    ),
]
CommitId = Annotated[str, Meta(pattern=r"^[0-9a-fA-F]{7,64}$", description="a commit id")]
Glob = Annotated[str, Meta(pattern=r"^\s*[^#\s]", description="a path pattern, as in .gitignore", title="glob")]
ExactPath = Annotated[
    str, Meta(pattern=r"^(?!\.{0,2}/)[^*\\]+$", description="exact paths from the root, such as ci/pins/triton.txt")
]
Regex = Annotated[str, Meta(description="a regular expression in RE2's syntax", title="regex")]
Method = Literal["auto", "fork", "upstream", "manual", "requirements", "hipify", "pins"]
Inherited = Literal[
    "upstream", "fork", "rocm", "keep", "coupled", "rules", "patches", "companions", "trusted_hosts", "github"
]


class Record(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    pass


class Source(Record, frozen=True):
    """One side's repository (OWNER/NAME, URL or directory) and branch."""

    repo: str | None = None
    branch: str | None = None


class Rocm(Record, frozen=True):
    """The oldest ROCm and HIP that the fork supports, and the ROCm that it builds for."""

    floor: Version | None = None
    hip_floor: Version | None = None
    target: Version | None = None


class Keep(Record, frozen=True):
    """Paths that stay the fork's, whether or not they conflict."""

    paths: tuple[Glob, ...]
    reason: str = "The policy keeps this path."
    id: str | None = None


class RequirementsOptions(Record, frozen=True):
    """The side that wins for a package when the two cannot be reconciled."""

    prefer: dict[str, Side] = {}


class Resolve(Record, frozen=True):
    """A method with options. Give one key."""

    requirements: RequirementsOptions | None = None
    command: tuple[str, ...] | None = None

    def __post_init__(self) -> None:
        if (self.requirements is None) == (not self.command):
            raise ValueError("give either `requirements` or `command`")


class Rule(Record, frozen=True):
    """How to treat the conflicts that match. The first match wins."""

    id: str
    category: str = field(name="class", default="source")
    paths: tuple[Glob, ...] = ("*",)
    kinds: tuple[Kind, ...] = ()
    hunk: Regex | None = None
    resolve: Method | Resolve = "auto"
    scope: Literal["hunks", "file"] = "hunks"
    reason: str = ""
    reviewers: tuple[str, ...] = ()
    regenerate: str = ""

    def __post_init__(self) -> None:
        if self.hunk is not None and (
            self.scope == "file" or self.method not in ("auto", "fork", "upstream", "manual")
        ):
            raise ValueError("a rule with `hunk` settles single hunks: by `fork`, `upstream`, `manual` or `auto`")

    @property
    def method(self) -> str:
        if isinstance(self.resolve, str):
            return self.resolve
        return "command" if self.resolve.command else "requirements"


class When(Record, frozen=True):
    rocm: VersionRange | None = None


class RetiredBy(Record, frozen=True):
    """The upstream pull request or commit that makes a patch needless."""

    pr: int | None = None
    commit: CommitId | None = None


class Patch(Record, frozen=True):
    """A carried patch. `file` is relative to the policy; a `target` other than `fork` is for `patches apply`."""

    file: str
    reason: str
    target: str = "fork"
    when: When = When()
    retired_by: RetiredBy = RetiredBy()


class Companion(Record, frozen=True):
    """A repository that is built with the fork's hipify tables."""

    repo: str
    rev: str = "HEAD"


class Board(Record, frozen=True):
    """The Projects v2 board, of a user or an organisation, that takes tracking issues."""

    owner: str
    number: int


class GitHub(Record, frozen=True):
    labels: tuple[str, ...] = ("ifu",)
    pause_label: str = "ifu: paused"
    reviewers: tuple[str, ...] = ()
    tracking_issues: bool = True
    upstream_branches: tuple[str, ...] = ()
    board: Board | None = None


class Document(Record, frozen=True):
    """An ifubot policy."""

    extends: str | None = None
    replace: tuple[Inherited, ...] = ()
    upstream: Source = Source()
    fork: Source = Source()
    rocm: Rocm = Rocm()
    keep: tuple[Keep, ...] = ()
    keep_workflows: bool = False
    coupled: tuple[tuple[ExactPath, ...], ...] = ()
    rules: tuple[Rule, ...] = ()
    patches: tuple[Patch, ...] = ()
    companions: tuple[Companion, ...] = ()
    trusted_hosts: tuple[str, ...] = ()
    github: GitHub = GitHub()
