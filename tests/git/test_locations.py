import pytest

from ifubot.errors import InputError
from ifubot.git.locations import github_name, identity, remote_url


@pytest.fixture(autouse=True)
def server(sealed, monkeypatch):
    monkeypatch.setenv("GITHUB_SERVER_URL", "https://github.example/")


@pytest.mark.parametrize(
    "location",
    [
        "Org/fork",
        " org/Fork.git\r\n",
        "https://github.example/org/fork/",
        "https://user:secret@GitHub.example/org/fork.git",
        "git@github.example:org/fork.git",
        "ssh://git@github.example:22/org/fork",
    ],
)
def test_every_spelling_names_one_repository(location):
    url = remote_url(location)
    assert github_name(url).lower() == "org/fork"
    assert identity(url) == "https://github.example/org/fork"


@pytest.mark.parametrize(
    "url", ["https://github.example.org/a/b", "https://github.example@other.example/a/b", "other.example:a/b", "/a/b"]
)
def test_another_host_has_no_github_name(url):
    assert github_name(url) is None


@pytest.mark.parametrize("location", ["", "-x", "ext::true", "fd::1", "ssh://-oProxyCommand=x/a", "a/..", "a/b/c"])
def test_what_is_no_repository_is_refused(location):
    with pytest.raises(InputError):
        remote_url(location)


@pytest.mark.parametrize("password", ["sec/ret", "sec ret"])
def test_a_refusal_shows_no_password(password):
    with pytest.raises(InputError, match=r"'https://github.example/a/b' names no repository"):
        remote_url(f"https://user:{password}@github.example/a/b")


def test_a_directory_wins_over_a_name_only_if_it_is_a_repository(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "org/fork").mkdir(parents=True)
    assert remote_url("org/fork") == "https://github.example/org/fork.git"
    (tmp_path / "org/fork/.git").mkdir()
    assert remote_url("org/fork") == str(tmp_path / "org/fork")
