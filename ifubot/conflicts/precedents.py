"""What the fork's earlier upstream merges did with a path."""

from collections.abc import Sequence

from ifubot.conflicts.case import Precedent
from ifubot.conflicts.past_merges import MERGES_RECALLED, ForkHistory
from ifubot.conflicts.sides import Sides
from ifubot.git import BOT
from ifubot.model import Entry, Side


def precedents(sides: Sides, paths: Sequence[str]) -> dict[str, list[Precedent]]:
    repo, history = sides.repo, ForkHistory(sides.fork_commits)
    found: dict[str, list[Precedent]] = {path: [] for path in paths}
    for merge in history.merges[:MERGES_RECALLED]:
        forks, upstreams = repo.entries(merge.fork, paths), repo.entries(merge.upstream, paths)
        differing = [path for path in paths if forks.get(path) != upstreams.get(path)]
        # The bot's merge leaves what it could not settle to the commits after it.
        by_bot = merge.commit.committer.email == BOT.email
        settled = history.sequel(merge.commit).commits[-1] if by_bot else merge.commit
        results = repo.entries(settled.id, differing)
        for path in differing:
            side_with: dict[Entry | None, Side] = {forks.get(path): "fork", upstreams.get(path): "upstream"}
            found[path].append(Precedent(merge.commit, side_with.get(results.get(path)), path not in results))
    return found
