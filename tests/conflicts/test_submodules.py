"""A submodule that both sides moved."""

import pytest

from tests.fake_github.git_server import GitServer
from tests.history import Fork, Special


@pytest.fixture
def server(tmp_path):
    with GitServer(tmp_path / "served") as running:
        yield running


def library(path):
    """Commits: `old` and its children `side` and `middle`; `new` follows `middle`."""
    repo = Fork(path)
    commits = {name: repo.commit("develop", {"f": name}) for name in ("old", "middle", "new")}
    return commits | {"side": repo.commit("side", {"f": "side"}, parent=commits["old"])}


def move(fork, commits, own, new, url, upstream_url=None):
    def files(commit, address):
        modules = {".gitmodules": f'[submodule "name"]\n\tpath = third_party/lib\n\turl = {address}\n'}
        return {"third_party/lib": Special("160000", commits[commit]), **modules}

    fork.diverge(files("old", url), files(own, url), files(new, upstream_url or url))


def outcome(fork, merge, *options):
    report = merge("--dry-run", *options).json
    [conflict] = report["conflicts"]
    assert conflict["class"] == "submodule"
    return conflict["status"] == "resolved" and fork.rev(f"{report['merge_tree']}:third_party/lib")


@pytest.mark.parametrize(
    ("own", "new", "wins"), [("middle", "new", "new"), ("new", "middle", "new"), ("side", "new", 0)]
)
def test_the_descendant_in_the_users_module_clone_wins(fork, merge, own, new, wins):
    commits = library(fork.path / "modules/name")
    move(fork, commits, own, new, "http://127.0.0.1:9/lib.git")
    assert outcome(fork, merge) == commits.get(wins, False)


@pytest.mark.parametrize("relative", [False, True])
def test_commits_are_fetched_from_the_forks_own_address_once(fork, merge, server, relative):
    commits = library(server.root / "org/lib.git")
    move(fork, commits, "middle", "new", "../lib.git" if relative else f"{server.url}/org/lib.git")
    fork.git("remote", "add", "origin", f"{server.url}/org/fork.git")
    assert outcome(fork, merge) == commits["new"]
    assert server.packs == 1


def test_a_clone_without_a_remote_stays_offline(fork, merge, server):
    move(fork, library(server.root / "org/lib.git"), "middle", "new", f"{server.url}/org/lib.git")
    assert not outcome(fork, merge)
    assert not server.requests


def test_a_directory_needs_no_remote(fork, merge, tmp_path):
    commits = library(tmp_path / "lib")
    move(fork, commits, "middle", "new", tmp_path / "lib")
    assert outcome(fork, merge) == commits["new"]


@pytest.mark.parametrize("trusted", [False, True])
def test_upstreams_address_is_used_only_on_a_trusted_host(fork, merge, server, tmp_path, trusted):
    commits = library(server.root / "other/lib.git")
    move(fork, commits, "middle", "new", f"{server.url}/gone/lib.git", f"{server.url}/other/lib.git")
    fork.git("remote", "add", "origin", f"{server.url}/org/fork.git")
    (tmp_path / "policy.yaml").write_text("extends: default\n" + "trusted_hosts: [127.0.0.1]\n" * trusted)
    assert outcome(fork, merge, "--policy", tmp_path / "policy.yaml") == (trusted and commits["new"])
    assert any("/other/" in request.path for request in server.requests) == trusted
