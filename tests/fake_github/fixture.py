"""The `github` fixture. A test module gets it by naming this module in `pytest_plugins`."""

import pytest


@pytest.fixture
def github(tmp_path, monkeypatch, sealed):
    """A running FakeGitHub that the environment points at. Time that ifubot would sleep passes at once."""
    from ifubot.github import connection
    from tests.fake_github.server import FakeGitHub

    with FakeGitHub(tmp_path / "github") as hub:
        monkeypatch.setenv("GITHUB_TOKEN", hub.token)
        monkeypatch.setenv("GITHUB_API_URL", hub.api_url)
        monkeypatch.setenv("GITHUB_SERVER_URL", hub.url)
        monkeypatch.setattr(connection, "sleep", lambda seconds: setattr(hub, "now", hub.now + seconds))
        monkeypatch.setattr(connection, "monotonic", lambda: hub.now)
        monkeypatch.setattr(connection, "time", lambda: hub.now)
        yield hub
    assert not hub.violations, hub.violations[0]
