"""How `merge` chooses its sides, and what it refuses."""

import os
import shutil
import subprocess
from datetime import UTC, datetime

import pytest

from ifubot.selection.dates import today
from tests.history import Fork

BRANCH = "develop_IFU_20260102"


def at(text):
    return int(datetime.fromisoformat(text).replace(tzinfo=UTC).timestamp())


def git(directory, *arguments):
    identity = ["-c", "user.name=Fork Developer", "-c", "user.email=developer@example.com"]
    return subprocess.check_output(["git", "-C", directory, *identity, *arguments], text=True).strip()


def snapshot(directory):
    """Every file but git's objects."""
    files = (path for path in directory.rglob("*") if path.is_file() and "objects" not in path.parts)
    return {str(path.relative_to(directory)): path.read_bytes() for path in files}


@pytest.fixture
def diverged(fork):
    fork.diverge({"dir/a": "a\n", "b": "b\n"}, {"dir/a": "fork\n"}, {"dir/a": "upstream\n", "b": "new\n"})
    return fork


@pytest.fixture
def upstream(tmp_path):
    upstream = Fork(tmp_path / "upstream")
    upstream.commit("main", {"a": "a\n"})
    upstream.git("symbolic-ref", "HEAD", "refs/heads/main")
    return upstream


@pytest.fixture
def clone(tmp_path, fork, upstream):
    """A clone of a fork that has a policy. Since it was made, both the fork and upstream have moved."""
    fork.git("fetch", "-q", upstream.path, "main:develop", "main:release/2.9")
    policy = f"upstream: {{repo: '{upstream.path}', branch: main}}\nfork: {{branch: develop}}\n"
    for branch in ("develop", "release/2.9"):
        fork.commit(branch, {".ifubot/policy.yaml": policy})
    git(tmp_path, "clone", "-q", fork.path, "clone")
    fork.commit("develop", {"fork": "1\n"})
    upstream.commit("main", {"b": "1\n"}, time=at("2026-01-02 10:00"))
    upstream.commit("main", {"c": "1\n"}, time=at("2026-01-05 10:00"))
    return tmp_path / "clone"


def test_the_date_takes_the_first_parent_line_to_the_end_of_the_day_in_utc(fork, merge, monkeypatch):
    monkeypatch.setenv("TZ", "America/Los_Angeles")
    fork.diverge({"a": "a\n"}, {"b": "b\n"}, {"c": "c\n"})
    last = fork.commit("upstream", {"d": "d\n"}, time=at("2026-01-02 23:59:59"))
    fork.commit("side", {"e": "e\n"}, parent=last, time=at("2026-01-02 23:59:59"))
    fork.commit("upstream", {"e": "e\n"}, merge="side", time=at("2026-01-03 00:00:00"))
    answer = merge("--date", "2026-01-02").json
    assert (answer["upstream_commit"], answer["branch"]) == (last, BRANCH)
    assert fork.rev(BRANCH) == answer["head_commit"]
    answer = merge("--dry-run").json
    assert (answer["upstream_commit"], answer["branch"]) == (fork.rev("upstream"), f"develop_IFU_{today():%Y%m%d}")
    assert fork.rev(answer["branch"]) is None


def test_with_a_policy_the_date_is_the_only_flag(ifubot, clone, fork, upstream, monkeypatch):
    git(clone, "switch", "-qc", "topic")
    monkeypatch.chdir(clone)
    before = snapshot(clone)
    answer = ifubot("merge", "--date", "2026-01-02", "--json").json
    assert (answer["fork_commit"], answer["upstream_commit"]) == (fork.rev("develop"), upstream.rev("main~"))
    changed = {name for name, content in snapshot(clone).items() if before.get(name) != content}
    assert changed == {f".git/refs/heads/{BRANCH}", f".git/logs/refs/heads/{BRANCH}"}


def test_commits_that_are_yet_to_be_pushed_count_only_on_top_of_the_remote(ifubot, clone, fork):
    def chosen():
        run = ifubot("merge", "--repo", clone, "--dry-run", "--json")
        return run.json["fork_commit"], "diverged" in run.err

    git(clone, "commit", "-q", "--allow-empty", "-m", "Mine")
    assert chosen() == (fork.rev("develop"), True)
    git(clone, "pull", "-q", "--rebase")
    assert chosen() == (git(clone, "rev-parse", "develop"), False)


@pytest.mark.parametrize(
    ("revision", "target", "commit"),
    [
        ("origin/develop", "develop", "develop"),
        ("origin/develop~1", "develop", "develop~"),
        ("refs/remotes/origin/develop", "develop", "develop~"),
        ("develop", "develop", "develop~"),
        ("HEAD", "develop", "develop~"),
        ("origin/release/2.9", "release/2.9", "release/2.9"),
        ("release/2.9", "release/2.9", "release/2.9"),
    ],
)
def test_the_fork_names_the_branch(ifubot, clone, fork, revision, target, commit):
    answer = ifubot("merge", "--repo", clone, "--fork", revision, "--date", "20260102", "--json").json
    assert (answer["branch"], answer["fork_commit"]) == (f"{target}_IFU_20260102", fork.rev(commit))


def test_upstream_may_be_any_revision_of_its_repository(ifubot, clone, upstream):
    wanted = upstream.rev("main~")
    upstream.git("tag", "-a", "-m", "Release", "v1", wanted)
    upstream.git("branch", "develop", wanted)  # the fork's branch has that name too
    for revision in (wanted[:9], wanted.upper(), "v1", "main~1", "develop"):
        run = ifubot("merge", "--repo", clone, "--upstream", revision, "--dry-run", "--json")
        assert run.json["upstream_commit"] == wanted


def test_a_pick_may_lie_after_the_chosen_commit(ifubot, clone, upstream):
    answer = ifubot("merge", "--repo", clone, "--date", "20260102", "--pick", upstream.rev("main")[:9], "--json").json
    assert answer["upstream_commit"] == upstream.rev("main~")
    assert git(clone, "show", f"{BRANCH}:c") == "1"


def test_a_remote_that_is_away_leaves_the_clones_copy(ifubot, clone, fork):
    shutil.rmtree(fork.path)
    run = ifubot("merge", "--repo", clone, "--fork", "origin/develop", "--dry-run", "--json")
    assert run.json["fork_commit"] == git(clone, "rev-parse", "develop") and "Could not fetch develop" in run.err
    assert ifubot("merge", "--repo", clone).status == 3


def test_nothing_new_is_a_plain_message(ifubot, diverged, merge):
    keys = {"schema", "branch", "merge_commit", "head_commit", "merge_tree", "suggested_tree", "findings", "patches"}
    diverged.commit("develop", {}, merge="upstream")
    before = snapshot(diverged.path)
    run = ifubot("merge", "--repo", diverged.path, "--upstream", "upstream")
    assert (run.status, run.out.count("\n")) == (0, 1) and run.out.startswith("Nothing to merge")
    run = merge()
    assert run.status == 0 and keys <= set(run.json)
    assert (run.json["conflicts"], run.json["upstream_commit"]) == ([], diverged.rev("upstream"))
    assert snapshot(diverged.path) == before


@pytest.mark.parametrize(
    ("arguments", "remedy"),
    [
        (["--fork", "nonesuch"], "Check its spelling"),
        (["--upstream", "f" * 40], "Check its spelling"),
        (["--upstream=--all"], "Check its spelling"),
        (["--upstream", "develop..upstream"], "Check its spelling"),
        (["--upstream", "upstream:b"], "Check its spelling"),
        (["--upstream", "^upstream"], "Give a branch"),
        (["--upstream-repo", "."], "top directory of a clone"),
        (["--upstream", ""], "leave it out"),
        (["--upstream", "twice"], "refs/heads/twice"),
        (["--upstream", "unrelated"], "share no history"),
        (["--upstream-repo", "ext::sh -c true"], "names no repository"),
        (["--upstream-repo=--upload-pack=true"], "names no repository"),
        (["--repo", "/no/such/place"], "names no repository"),
        (["--repo", "."], "not a usable git repository"),
        (["--pick", "nonesuch"], "Check its spelling"),
        (["--pick", "upstream", "--revert", "upstream"], "both"),
        (["--date", "2025-12-31"], "before upstream's first commit, of 2026-01-01"),
        (["--date", "1900-01-01"], "before upstream's first commit"),
        (["--date", "03/04/2026"], "YYYY-MM-DD"),
        (["--rocm", "latest"], "6.4"),
        (["--policy", "rocm-pytroch"], "neither a file nor a shipped policy"),
        (["--report", f"{os.devnull}/report"], "can be written"),
        (["--publish"], "GITHUB_TOKEN"),
        (["--publish", "--dry-run"], "Leave one out"),
        (["--supersede"], "needs --publish"),
    ],
)
def test_bad_input_gets_one_message_and_changes_nothing(diverged, merge, arguments, remedy):
    diverged.commit("unrelated", {"z": "z\n"})
    diverged.git("branch", "twice", "upstream")
    diverged.git("tag", "twice", "develop")
    before = snapshot(diverged.path), diverged.git("count-objects")
    run = merge(*arguments)
    assert (run.status, run.out) == (2, "") and remedy in run.err.splitlines()[-1]
    assert (snapshot(diverged.path), diverged.git("count-objects")) == before


@pytest.mark.parametrize(("flag", "remedy"), [("--depth=1", "--unshallow"), ("--filter=tree:0", "--refetch")])
def test_a_clone_without_the_history_is_refused(tmp_path, diverged, merge, flag, remedy):
    diverged.git("config", "uploadpack.allowFilter", "true")
    git(tmp_path, "clone", "-q", "--bare", "--no-single-branch", flag, f"file://{diverged.path}", "cut")
    run = merge("--repo", tmp_path / "cut")
    assert run.status == 2 and remedy in run.err


def test_a_shallow_upstream_is_refused(tmp_path, diverged, merge):
    diverged.commit("upstream", {"more": "1\n"})
    git(tmp_path, "clone", "-q", "--bare", "--depth=1", "--branch=upstream", f"file://{diverged.path}", "cut")
    diverged.git("branch", "-D", "upstream")
    diverged.git("gc", "-q", "--prune=now")
    run = merge("--upstream-repo", tmp_path / "cut")
    assert run.status == 2 and "--unshallow" in run.err


def test_an_old_git_is_refused(tmp_path, diverged, merge, monkeypatch):
    (tmp_path / "git").write_text("#!/bin/sh\necho git version 2.34.1\n")
    (tmp_path / "git").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    run = merge()
    assert run.status == 2 and "2.39 or newer" in run.err


def test_without_a_policy_upstream_must_be_named(ifubot, diverged):
    run = ifubot("merge", "--repo", diverged.path)
    assert run.status == 2 and "--upstream" in run.err


def test_a_rerun_gives_the_same_commit_and_follows_the_fork(diverged, merge):
    first = merge("--date", "20260102").json["head_commit"]
    assert merge("--date", "20260102").json["head_commit"] == first
    moved = diverged.commit("develop", {"more": "1\n"})
    assert merge("--date", "20260102").json["head_commit"] == diverged.rev(BRANCH)
    assert diverged.rev(f"{BRANCH}^1") == moved


def test_a_branch_that_is_checked_out_is_refused_before_any_work(tmp_path, diverged, merge):
    first = merge("--date", "20260102").json["head_commit"]
    diverged.git("worktree", "add", "-q", tmp_path / "work", BRANCH)
    diverged.commit("develop", {"more": "1\n"})
    run = merge("--date", "20260102")
    assert (run.status, run.err.count("\n"), diverged.rev(BRANCH)) == (2, 1, first) and "checked out" in run.err


@pytest.mark.parametrize("place", ["checkout", "checkout/dir", "linked"])
def test_the_users_checkout_and_settings_neither_change_nor_matter(tmp_path, diverged, merge, monkeypatch, place):
    expected = merge("--date", "20260102", "--dry-run").json
    checkout = tmp_path / "checkout"
    git(tmp_path, "clone", "-q", diverged.path, checkout)
    git(checkout, "branch", "-q", "upstream", "origin/upstream")
    git(checkout, "worktree", "add", "-q", "--detach", tmp_path / "linked")
    git(checkout, "replace", "--graft", "upstream")
    (checkout / "b").write_text("staged\n")
    git(checkout, "add", "b")
    for name in ("dir/a", ".gitattributes", ".git/info/attributes"):
        (checkout / name).write_text("* merge=union text eol=crlf\n")
    for hook in ("reference-transaction", "post-index-change", "pre-commit"):
        (checkout / ".git/hooks" / hook).write_text(f"#!/bin/sh\ntouch {checkout}/hook-ran; exit 1\n")
        (checkout / ".git/hooks" / hook).chmod(0o755)
    settings = "merge.default=union merge.renormalize=true core.autocrlf=true commit.gpgSign=true color.ui=always "
    settings += "i18n.commitEncoding=latin1 log.showSignature=true diff.noprefix=true user.name=Other core.abbrev=4"
    for setting in settings.split():
        for scope in ("--local", "--global"):
            git(checkout, "config", scope, *setting.split("="))
    before = snapshot(tmp_path)
    for name in ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_AUTHOR_NAME"):
        monkeypatch.setenv(name, str(tmp_path / "elsewhere"))
    monkeypatch.setenv("GIT_CONFIG_PARAMETERS", "'merge.default=union'")
    monkeypatch.chdir(tmp_path / place)
    assert merge("--repo", ".", "--date", "20260102").json == expected
    changed = {name for name, content in snapshot(tmp_path).items() if before.get(name) != content}
    assert changed == {f"checkout/.git/refs/heads/{BRANCH}", f"checkout/.git/logs/refs/heads/{BRANCH}"}
