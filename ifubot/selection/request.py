"""What a user asks for, and what that comes to."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

from msgspec import Struct

from ifubot.git.locations import web_url
from ifubot.model import SIDES, Side

if TYPE_CHECKING:
    from ifubot.plan import Plan


class Request(Struct, frozen=True):
    """The options of `ifubot merge`, as they were typed."""

    repo: str = "."
    fork: str | None = None
    upstream: str | None = None
    upstream_repo: str | None = None
    date: str | None = None
    policy: str | None = None
    rocm: str | None = None
    picks: tuple[str, ...] = ()
    reverts: tuple[str, ...] = ()
    publish: bool = False  # so the fork's branch must be the remote's


class Selection(Struct, frozen=True):
    plan: Plan
    fork_url: str | None
    upstream_url: str | None
    upstream_branch: str | None
    explicit: bool  # a date or a fixed revision was given, not just "the tip"

    @property
    def links(self) -> Mapping[Side, str]:
        addresses = zip(SIDES, (self.fork_url, self.upstream_url), strict=True)
        return {side: link for side, url in addresses if (link := web_url(url))}

    @property
    def nothing_new(self) -> bool:
        return self.plan.sides.base == self.plan.sides.upstream
