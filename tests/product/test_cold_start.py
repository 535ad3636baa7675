"""From an empty cache, or a partial clone, to a pushed branch, over loopback HTTP."""

import json
import shutil
import subprocess
import sys

import pytest

from ifubot.git.cache import cache_root
from ifubot.git.remotes import Update, open_repository, push
from tests.fake_github.git_server import GitServer
from tests.history import Fork

TOKEN = "ghs_not_a_real_token"
BRANCH = "develop_IFU_20260102"
MERGE = ("merge", "--repo", "org/fork", "--date", "2026-01-02", "--json")
IFUBOT = (sys.executable, "-c", "import sys; from ifubot.cli import main; sys.exit(main())")
FEW = 12  # fetches; the tests have more conflicted files than that


@pytest.fixture
def server(tmp_path, monkeypatch):
    with GitServer(tmp_path / "server", TOKEN) as server:
        monkeypatch.setenv("GITHUB_SERVER_URL", server.url)
        monkeypatch.setenv("GH_TOKEN", TOKEN)
        yield server


def module(number, *edits):
    return "".join(f"value_{number}_{line} = {dict(edits).get(line, line)}\n" for line in range(40))


def populate(server, conflicts):
    """Two repositories that each hold only their own side."""
    upstream, fork = Fork(server.root / "org/upstream.git"), Fork(server.root / "org/fork.git")
    numbers = range(conflicts)
    upstream.commit("main", {"untouched.bin": "never needed", **{f"m{n}.py": module(n) for n in range(2 * conflicts)}})
    fork.git("fetch", "-q", upstream.path, "main:develop")
    fork.commit("develop", {".ifubot/policy.yaml": "upstream: {repo: org/upstream, branch: main}\n"})
    for value in (100, 101):
        fork.commit("develop", {f"m{n}.py": module(n, (5, value)) for n in numbers})
        upstream.commit("main", {f"m{n}.py": module(n, (5, 2 * value), (30, value)) for n in numbers})
    moved = range(conflicts, 2 * conflicts)
    fork.commit("develop", {f"m{n}.py": module(n, (1, 0)) for n in moved})
    upstream.commit("main", {f"m{n}.py": None for n in moved} | {f"moved{n}.py": module(n, (30, 0)) for n in moved})
    return fork, upstream


def full_clone_answer(ifubot, server, tmp_path):
    shutil.copytree(server.root / "org/fork.git", tmp_path / "full")
    return ifubot(*MERGE, "--repo", tmp_path / "full", "--upstream-repo", server.root / "org/upstream.git").json


def test_a_cold_start_fetches_in_a_few_batches_through_to_a_pushed_branch(ifubot, server, tmp_path):
    fork, _ = populate(server, conflicts=20)
    answer = ifubot(*MERGE).json
    with open_repository("org/fork") as repo:
        push(repo, f"{server.url}/org/fork.git", [Update(f"refs/heads/{BRANCH}", answer["head_commit"], None)])
        assert repo.git.attempt("cat-file", "-e", fork.rev("develop:untouched.bin")).status
    assert server.packs <= FEW < len(answer["conflicts"])
    fork.git("fsck", "--strict")
    assert fork.rev(BRANCH) == answer["head_commit"] == full_clone_answer(ifubot, server, tmp_path)["head_commit"]
    cold = server.packs
    assert ifubot(*MERGE).json["head_commit"] == answer["head_commit"]
    assert server.packs == cold
    assert not any(TOKEN.encode() in path.read_bytes() for path in cache_root().rglob("*") if path.is_file())


@pytest.mark.parametrize("promisors", [1, 2])
def test_a_users_partial_clone_works_and_keeps_its_config(ifubot, server, tmp_path, promisors):
    _, upstream = populate(server, conflicts=15)
    server.token = None
    clone = tmp_path / "clone"
    subprocess.run(["git", "clone", "-qn", "--filter=blob:none", f"{server.url}/org/fork.git", clone], check=True)
    if promisors == 2:
        subprocess.run(["git", "remote", "add", "upstream", f"{server.url}/org/upstream.git"], cwd=clone, check=True)
        subprocess.run(["git", "fetch", "-q", "--filter=blob:none", "upstream"], cwd=clone, check=True)
        upstream.commit("main", {"m0.py": module(0, (5, 7))})  # which the clone's remote-tracking branch lacks
    config, server.packs = (clone / ".git/config").read_bytes(), 0
    answer = ifubot(*MERGE, "--repo", clone).json
    assert server.packs <= FEW and (clone / ".git/config").read_bytes() == config
    assert answer["head_commit"] == full_clone_answer(ifubot, server, tmp_path)["head_commit"]


def test_local_revisions_make_no_request(server, fork, merge):
    fork.diverge({"a": "a\n"}, {".ifubot/policy.yaml": "upstream: {repo: org/upstream}\n"}, {"a": "b\n"})
    fork.git("remote", "add", "origin", f"{server.url}/org/fork.git")
    assert merge().status == 0 and server.requests == []


def test_a_clone_that_merely_lacks_a_blob_goes_on(server, fork, merge):
    fork.diverge({"a": "a\n", "big": "big\n"}, {"a": "fork\n"}, {"big": "bigger\n"})
    oid = fork.rev("upstream:big")
    (fork.path / "objects" / oid[:2] / oid[2:]).unlink()
    assert fork.rev(f"{merge().json['merge_tree']}:big") == oid and server.requests == []


def test_the_token_goes_to_no_other_server(ifubot, server):
    populate(server, conflicts=1)
    with GitServer(server.root) as other:
        assert ifubot(*MERGE, "--upstream-repo", f"{other.url}/org/upstream.git").status == 1
    assert other.packs and not any("Authorization" in request.headers for request in other.requests)


def test_the_users_own_credentials_work(ifubot, server, monkeypatch):
    populate(server, conflicts=1)
    monkeypatch.delenv("GH_TOKEN")
    assert ifubot(*MERGE).status == 3
    login = server.url.replace("//", f"//x-access-token:{TOKEN}@")
    run = ifubot(*MERGE, "--repo", f"{login}/org/fork.git", "--upstream-repo", f"{login}/org/upstream.git")
    assert run.status == 1 and TOKEN not in run.out + run.err
    assert not any(TOKEN.encode() in path.read_bytes() for path in cache_root().rglob("*") if path.is_file())
    helper = f"!printf 'username=x-access-token\\npassword={TOKEN}\\n' #"
    subprocess.run(["git", "config", "--global", "credential.helper", helper], check=True)
    assert ifubot(*MERGE).status == 1


def test_ssh_is_the_users_own(ifubot, server, tmp_path, monkeypatch):
    populate(server, conflicts=1)
    ssh = tmp_path / "ssh"  # runs the remote command here
    ssh.write_text(f'#!/bin/sh\nfor last; do :; done; cd {server.root} && exec sh -c "$last"\n')
    ssh.chmod(0o755)
    for repository in ("fork", "upstream"):
        with (server.root / f"org/{repository}.git/config").open("a") as config:
            config.write("[uploadpack]\nallowFilter = true\n")
    monkeypatch.setenv("GIT_SSH_COMMAND", str(ssh))
    run = ifubot(*MERGE, "--repo", "git@127.0.0.1:org/fork.git", "--upstream-repo", "git@127.0.0.1:org/upstream.git")
    assert len(run.json["conflicts"]) == 1 and server.requests == []


def test_two_runs_at_once_share_the_cache(server):
    populate(server, conflicts=2)
    runs = [subprocess.Popen([*IFUBOT, *MERGE], stdout=subprocess.PIPE) for _ in range(2)]
    first, second = (json.loads(run.communicate()[0])["head_commit"] for run in runs)
    [clone] = cache_root().glob("*.git")
    subprocess.run(["git", "fsck", "--connectivity-only", "--no-dangling"], cwd=clone, check=True)
    assert first == second


@pytest.mark.parametrize("packs", [1, 3, 4])
def test_a_run_that_is_killed_in_a_fetch_can_be_run_again(ifubot, server, tmp_path, packs):
    populate(server, conflicts=2)
    serve = server.answer

    def kill_midway(request):
        reply = serve(request)
        if server.packs < packs:
            return reply
        run.kill()
        return reply._replace(body=reply.body[:-60])

    server.answer = kill_midway
    run = subprocess.Popen([*IFUBOT, *MERGE])
    assert run.wait() == -9
    server.answer = serve
    [clone] = cache_root().glob("*.git")
    (clone / f"refs/heads/{BRANCH}.lock").touch()
    assert ifubot(*MERGE).json["head_commit"] == full_clone_answer(ifubot, server, tmp_path)["head_commit"]
