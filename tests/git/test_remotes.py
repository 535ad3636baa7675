import pytest

from ifubot.errors import ExternalError, InputError
from ifubot.git.remotes import PushRefusedError, Update, commits_only, fetch, open_repository, push, remote_refs
from tests.fake_github.git_server import GitServer
from tests.history import Fork

TOKEN = "ghs_not_a_real_token"


@pytest.fixture
def server(tmp_path, monkeypatch):
    with GitServer(tmp_path / "server", TOKEN) as server:
        monkeypatch.setenv("GITHUB_SERVER_URL", server.url)
        monkeypatch.setenv("GITHUB_TOKEN", TOKEN)
        yield server


@pytest.fixture
def remote(server):
    remote = Fork(server.root / "org/fork.git")
    remote.diverge({"a": "a\n", "b": "b\n"}, {"a": "fork\n"}, {"b": "upstream\n"})
    remote.url = f"{server.url}/org/fork.git"
    return remote


def outside_objects(directory):
    files = (path for path in directory.rglob("*") if path.is_file() and "objects" not in path.parts)
    return {path: path.read_bytes() for path in files}


def test_fetch_adds_objects_and_nothing_else(fork, remote):
    remote.git("tag", "-a", "-m", "Release", "v1", "upstream")
    before = outside_objects(fork.path)
    with open_repository(str(fork.path)) as repo:
        commits = fetch(repo, remote.url, ["develop", "v1", "HEAD", remote.rev("develop~")])
        assert repo.fetch_missing is None
    assert commits == [remote.rev(name) for name in ("develop", "upstream", "develop", "develop~")]
    assert fork.read(commits[1], "b") == b"upstream\n"
    assert outside_objects(fork.path) == before


@pytest.mark.parametrize("revision", ["nonesuch", "--upload-pack=false", "1" * 40, "dev*"])
def test_an_unknown_revision_is_bad_input(fork, remote, revision):
    with open_repository(fork.path) as repo, pytest.raises(InputError, match="has no"):
        fetch(repo, remote.url, [revision])


def test_the_cache_gets_blobs_in_one_batch_and_keeps_them(server, remote):
    for packs in (2, 2):
        with open_repository("org/fork") as repo:
            [tip] = fetch(repo, remote.url, ["develop"])
            assert repo.files(tip, ["a", "b"]) == {"a": b"fork\n", "b": b"b\n"}
        assert server.packs == packs
    assert not any(TOKEN.encode() in content for content in outside_objects(repo.home.directory).values())


def test_push_holds_to_its_leases(remote):
    with open_repository("org/fork") as repo:
        [tip] = fetch(repo, remote.url, ["develop"])
        new = repo.commit_tree(f"{tip}^{{tree}}", [tip], "New")
        with pytest.raises(PushRefusedError, match="stale info"):
            push(repo, remote.url, [Update("refs/heads/new", new, None), Update("refs/heads/develop", new, None)])
        assert remote.rev("new") is None
        for _ in range(2):
            push(repo, remote.url, [Update("refs/heads/new", new, None), Update("refs/heads/develop", new, tip)])
        assert remote_refs(repo, remote.url, "refs/heads/*e*e*", "refs/heads/new") == {
            "refs/heads/develop": new,
            "refs/heads/new": new,
        }


def test_a_refusal_shows_what_the_remote_said(remote):
    (remote.path / "hooks").mkdir()
    (remote.path / "hooks/pre-receive").write_text(f"#!/bin/sh\necho no workflows permission for {TOKEN}; exit 1\n")
    (remote.path / "hooks/pre-receive").chmod(0o755)
    with open_repository("org/fork") as repo, pytest.raises(PushRefusedError, match=r"permission for \*\*\*"):
        push(repo, remote.url, [Update("refs/heads/new", fetch(repo, remote.url, ["develop"])[0], None)])


def test_commits_only_settles_ancestry_without_trees(fork, remote):
    old, new = remote.rev("develop~"), remote.rev("develop")
    with open_repository(fork.path) as repo, commits_only(repo, remote.url, [old, new]) as scratch:
        assert scratch.is_ancestor(old, new) and not scratch.is_ancestor(new, old)
        assert set(scratch.git.text("cat-file", "--batch-all-objects", "--batch-check=%(objecttype)").split()) == {
            "commit"
        }
    assert fork.rev(f"{new}^{{commit}}") is None


@pytest.mark.parametrize("password", ["se[cret", "secret℀", "se:cr@et"])
def test_a_password_in_the_address_may_hold_odd_characters(server, fork, remote, monkeypatch, password):
    monkeypatch.delenv("GITHUB_TOKEN")
    server.token = password
    with open_repository(fork.path) as repo:
        url = remote.url.replace("//", f"//x-access-token:{password}@")
        assert fetch(repo, url, ["develop"]) == [remote.rev("develop")]


def test_a_wrong_token_is_one_message(fork, remote, monkeypatch):
    monkeypatch.setenv("GITHUB_TOKEN", "expired")
    with open_repository(fork.path) as repo, pytest.raises(ExternalError, match="GITHUB_TOKEN"):
        fetch(repo, remote.url, ["develop"])
