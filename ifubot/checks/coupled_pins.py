"""Pins that the policy says move together, of which only some moved."""

from collections.abc import Iterator

from ifubot.checks.snapshot import Trees
from ifubot.model import Finding


def review(trees: Trees) -> Iterator[Finding]:
    waiting = {file.path for file in trees.files if file.is_waiting}
    for group in trees.merged.plan.policy.settings.coupled:
        moved = [path for path in group if path in trees.differing["fork"]]
        stayed = [path for path in group if path not in moved]
        is_upstreams = trees.differing["upstream"].keys().isdisjoint(group)
        if moved and stayed and not is_upstreams and waiting.isdisjoint(group):
            message = f"`{moved[0]}` moved and `{stayed[0]}` did not, though the policy couples them."
            yield Finding(moved[0], 0, "coupled-pins", True, message)
