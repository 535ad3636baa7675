"""Web addresses of commits, pull requests and files. Each is empty where the repository's own is not known."""

import os
import re
from urllib.parse import quote

from msgspec import Struct

from ifubot.formats.landings import pull_requests
from ifubot.model import SIDES, Commit, MergeResult, Side
from ifubot.report.tables import Cell, cell_text, is_commit_id

_WEB_ADDRESS = re.compile(r"https?://[\w.:-]+(/[\w.~%-]+)*", re.ASCII)


class Link(Struct, frozen=True):
    text: str
    url: str


class Links:
    def __init__(self, result: MergeResult) -> None:
        self.result = result
        homes = {side: result.links.get(side, "").rstrip("/") for side in SIDES}
        self._homes = {side: home for side, home in homes.items() if _WEB_ADDRESS.fullmatch(home)}

    def _at(self, side: Side, rest: str) -> str:
        return f"{self._homes[side]}/{rest}" if side in self._homes else ""

    def commit(self, side: Side, commit_id: str) -> Link:
        return Link(commit_id[:12], self._at(side, f"commit/{commit_id}"))

    def pull_request(self, side: Side, commit: Commit) -> Link | None:
        if not (numbers := pull_requests(commit)):
            return None
        number = numbers[-1] if side == "fork" else numbers[0]  # a fork stacks its own number after upstream's
        upstreams = self._at("upstream", f"pull/{number}")
        if side == "upstream" or (upstreams and upstreams in commit.message):
            return Link(f"PR {number}", upstreams)
        # A lone number on a commit that GitHub did not make may have come with a cherry-pick.
        own = len(numbers) > 1 or commit.committer.email == "noreply@github.com"
        return Link(f"PR {number}", self._at("fork", f"pull/{number}") if own else "")

    def file(self, path: str, line: int = 0) -> str:
        return self._at("fork", f"blob/{self.result.head}/{quote(os.fsencode(path))}{f'#L{line}' if line else ''}")

    def cell(self, column: str, value: Cell) -> Link:
        """A table's column says by its name whose commits or pull requests it holds."""
        side: Side = "upstream" if column.startswith("upstream") else "fork"
        if column.endswith("commit") and is_commit_id(value):
            return self.commit(side, str(value))
        numbered = column.endswith("_pr") and isinstance(value, int)
        return Link(cell_text(value), self._at(side, f"pull/{value}") if numbered else "")
