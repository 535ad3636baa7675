"""A submodule that the head pins to an ancestor of a parent's commit."""

from collections.abc import Iterator

from ifubot.checks.snapshot import Trees
from ifubot.conflicts.submodules import descendant
from ifubot.model import Finding


def review(trees: Trees) -> Iterator[Finding]:
    for file in trees.files:
        head, _, fork, upstream = file.entries
        if not (head and head.is_submodule):
            continue
        if head == fork and (file.conflict or trees.merged.plan.policy.kept(file.path)):  # held there on purpose
            continue
        for owner, pin in (("the fork's", fork), ("upstream's", upstream)):
            if not (pin and pin.is_submodule) or pin == head:
                continue
            if descendant(trees.sides, trees.merged.plan.policy, file.path, pin.oid, head.oid) == "fork":
                message = f"`{file.path}` moved backwards: {head.oid[:12]} is older than {owner} {pin.oid[:12]}."
                yield Finding(file.path, 0, "submodule-backwards", True, message)
                break
