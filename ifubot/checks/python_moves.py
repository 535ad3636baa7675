"""Where one side put a Python module or name that the other still looks for in its old place."""

import re
from functools import cached_property

from msgspec import Struct

from ifubot.checks.python_modules import Modules
from ifubot.checks.python_references import Reference
from ifubot.checks.snapshot import Trees
from ifubot.model import Change, Side

_DEFINITION = re.compile(rb"\n(?:(?:async def|def|class) (\w+)|(\w++) *[:=])")


class Moves(Struct, frozen=True, dict=True):
    trees: Trees
    before: Modules  # of the side that did not move it
    side: Side

    def account(self, importer: str, reference: Reference) -> str:
        """The end of a sentence; empty if it went nowhere."""
        mover = "the fork" if self.side == "fork" else "upstream"
        place = self.before.locate(importer, reference.modules[0]) or ""
        for step in reference.steps:
            module = "/".join((place, *step.names))
            for path in (f"{module}.py", f"{module}/__init__.py"):
                if path in self._changes and self._changes[path].path != path:
                    return f": {mover} moved `{path}` to `{self._changes[path].path}`"
        home = self._new_homes.get(reference.names[-1]) if reference.names else None
        return f": {mover} now defines it in `{home}`" if home else ""

    @property
    def _changes(self) -> dict[str, Change]:
        return self.trees.sides.fork_changes if self.side == "fork" else self.trees.sides.upstream_changes

    @cached_property
    def _new_homes(self) -> dict[str, str]:
        python = [change for change in self._changes.values() if change.new and change.path.endswith(".py")]
        blobs = self.trees.repo.contents({entry for change in python for entry in (change.old, change.new)})
        defined = {
            entry: {b"".join(name).decode() for name in _DEFINITION.findall(b"\n" + text)}
            for entry, text in blobs.items()
        }
        return {name: c.path for c in python for name in defined.get(c.new, set()) - defined.get(c.old, set())}
