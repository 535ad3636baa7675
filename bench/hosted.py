"""A generated fork and its upstream, served by the fake GitHub."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from bench.generate import fill
from tests.fake_github.server import FakeGitHub


@contextmanager
def hosted(source: Path, work: Path) -> Iterator[FakeGitHub]:
    with FakeGitHub(work / "server") as hub:
        fill(hub.fork.path, source, "develop")
        fill(hub.upstream.path, source, "main")
        yield hub


def environment(hub: FakeGitHub, work: Path) -> dict[str, str]:
    addresses = {"GITHUB_SERVER_URL": hub.url, "GITHUB_API_URL": hub.api_url}
    return {**addresses, "GITHUB_TOKEN": hub.token, "IFUBOT_CACHE": str(work / "cache")}
