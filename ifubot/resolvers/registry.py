"""Every general resolver. Where several give the same text, the first one's reason is shown."""

from collections.abc import Iterator
from typing import Protocol, TypeVar

from ifubot.conflicts.case import Case
from ifubot.conflicts.spot import Spot
from ifubot.model import Proposal
from ifubot.resolvers import (
    both_added,
    dead_guard,
    format_only,
    held,
    line_by_line,
    one_side,
    remembered,
    renamed,
    separate_edits,
    shared_version,
    whole_file,
)

Subject = TypeVar("Subject", contravariant=True)


class Resolver(Protocol[Subject]):
    def __call__(self, subject: Subject, /) -> Iterator[Proposal]:
        """Yield answers, or none to decline. `certain` is for those that evidence settles."""


# What these settle is settled. What the others settle is applied only if the ranking does not doubt it.
DECISIVE: tuple[Resolver[Spot], ...] = (remembered.propose, dead_guard.propose)
FOR_HUNKS: tuple[Resolver[Spot], ...] = (
    format_only.propose,
    held.propose,
    one_side.take,  # before the merges, so that one which comes out as a plain side says what it drops
    both_added.propose,
    separate_edits.propose,
    renamed.propose,
    shared_version.propose,
    one_side.where_edits_overlap,
    line_by_line.propose,
)
FOR_FILES: tuple[Resolver[Case], ...] = (
    whole_file.deleted_by_fork,
    whole_file.deleted_by_upstream,
    whole_file.submodule,
    whole_file.moved_directory,
)
