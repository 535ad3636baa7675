import subprocess

import pytest


@pytest.fixture
def clone(tmp_path, monkeypatch):
    """Check a repository out and go there; gives a function that runs git in it."""

    def git(*arguments):
        identity = ["-c", "user.name=Fork Developer", "-c", "user.email=developer@example.com"]
        return subprocess.run(["git", *identity, *map(str, arguments)], check=True, capture_output=True).stdout

    def make(source):
        git("clone", "-q", "-b", "develop", source, tmp_path / "checkout")
        monkeypatch.chdir(tmp_path / "checkout")
        return git

    return make
