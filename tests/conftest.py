"""Every test runs with a sealed home, git config and environment."""

import json
import os
from typing import NamedTuple

import pytest
from hypothesis import settings

from ifubot.cli import main
from tests.history import Fork

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=100, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def sealed(tmp_path_factory, monkeypatch):
    for name in list(os.environ):
        if name.startswith(("GIT_", "GITHUB_", "GH_", "XDG_", "IFUBOT_")) or name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    home = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("GITHUB_API_URL", "http://127.0.0.1:9")  # so a test that forgets the fake reaches nothing
    monkeypatch.setenv("GITHUB_SERVER_URL", "http://127.0.0.1:9")
    monkeypatch.setenv("COLUMNS", "200")
    monkeypatch.chdir(home)


class Run(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert self.status in (0, 1) and self.out, self.err
        return json.loads(self.out)


@pytest.fixture
def ifubot(capfd):
    """Run the command line in this process."""

    def run(*arguments):
        capfd.readouterr()
        result = Run(main([str(argument) for argument in arguments]), *capfd.readouterr())
        assert result.status != 4, result.err
        return result

    return run


@pytest.fixture
def fork(tmp_path):
    return Fork(tmp_path / "fork")


@pytest.fixture
def merge(ifubot, fork):
    """`ifubot merge --json` on the `fork` fixture."""
    sides = ("--repo", fork.path, "--fork", "develop", "--upstream", "upstream")
    return lambda *arguments: ifubot("merge", *sides, "--json", *arguments)


@pytest.fixture(scope="session")
def running_github(tmp_path_factory):
    """One for all tests, so that its address stays the same and a scene that was set up once can be restored."""
    from tests.fake_github.server import FakeGitHub

    with FakeGitHub(tmp_path_factory.mktemp("github") / "served") as hub:
        yield hub


@pytest.fixture
def github(running_github, monkeypatch, sealed):
    """An empty FakeGitHub that the environment points at. Time that ifubot would sleep passes at once."""
    from ifubot.github import connection

    hub = running_github
    hub.once("empty")
    monkeypatch.setenv("GITHUB_TOKEN", hub.token)
    monkeypatch.setenv("GITHUB_API_URL", hub.api_url)
    monkeypatch.setenv("GITHUB_SERVER_URL", hub.url)
    monkeypatch.setattr(connection, "sleep", lambda seconds: setattr(hub, "now", hub.now + seconds))
    monkeypatch.setattr(connection, "monotonic", lambda: hub.now)
    monkeypatch.setattr(connection, "time", lambda: hub.now)
    yield hub
    assert not hub.violations, hub.violations[0]
