import json
from pathlib import Path

import pytest

from ifubot.onboarding import install
from ifubot.policy import POLICY_PATH, load_policy
from ifubot.resources import BUNDLED

ACTION = "example/ifubot@" + "a1" * 20


@pytest.fixture
def git(fork, clone):
    fork.diverge({"a": "a\n", ".github/workflows/ci.yml": "old\n"}, {"f": "f\n"}, {".github/workflows/ci.yml": "new\n"})
    return clone(fork.path)


def test_after_init_a_merge_needs_no_flag_and_keeps_workflows(ifubot, git, fork):
    assert ifubot("init", "--upstream-repo", fork.path, "--upstream", "upstream", "--action", ACTION).status == 0
    git("remote", "remove", "origin")
    git("add", "-A")
    git("commit", "-m", "Set up ifubot")
    report = ifubot("merge", "--json").json
    assert report["upstream_commit"] == fork.rev("upstream")
    assert git("show", f"{report['merge_tree']}:.github/workflows/ci.yml") == b"old\n"
    assert ifubot("doctor").status == 0


def test_every_workflow_is_written_with_the_action_pinned(ifubot, git):
    assert "replace" not in ifubot("init", "--action", ACTION).out
    shipped = {path.name: path.read_text() for path in (BUNDLED / "workflows").glob("*.yml")}
    written = {path.name: path.read_text() for path in Path(".github/workflows").iterdir() if path.name != "ci.yml"}
    assert written == {name: text.replace("OWNER/ifubot@SHA", ACTION) for name, text in shipped.items()}
    assert [text.count(f"uses: {ACTION}") for text in written.values()] == [1] * 4


def test_the_clone_supplies_the_defaults_without_its_credentials(ifubot, git):
    git("switch", "-c", "release/2.10")
    git("remote", "set-url", "origin", "http://127.0.0.1:9/ROCm/pytorch.git")
    git("remote", "add", "upstream", "http://user:secret@127.0.0.1:1/mirror/pytorch")
    assert "OWNER/ifubot@SHA" in ifubot("init").out
    settings = load_policy(POLICY_PATH).settings
    assert (settings.fork.repo, settings.fork.branch) == ("ROCm/pytorch", "release/2.10")
    assert (settings.upstream.repo, settings.upstream.branch) == ("http://127.0.0.1:1/mirror/pytorch", "release/2.10")
    assert settings.coupled


def test_an_install_from_github_pins_its_own_commit(tmp_path, monkeypatch):
    record = tmp_path / "ifubot-1.dist-info"
    record.mkdir()
    (record / "METADATA").write_text("Name: ifubot\n")
    origin = {"url": "http://127.0.0.1:9/example/ifubot.git", "vcs_info": {"commit_id": "a1" * 20}}
    (record / "direct_url.json").write_text(json.dumps(origin))
    monkeypatch.syspath_prepend(tmp_path)
    assert install.action_reference(None) == ACTION


def test_a_placeholder_from_an_earlier_run_is_pointed_out(ifubot, git):
    ifubot("init")
    assert f"replace OWNER/ifubot@SHA with {ACTION}" in ifubot("init", "--action", ACTION).out


def test_branches_may_be_named_with_their_remote(ifubot, git, fork):
    git("remote", "add", "upstream", fork.path)
    ifubot("init", "--fork", "origin/develop", "--upstream", "upstream/main")
    settings = load_policy(POLICY_PATH).settings
    assert (settings.fork.branch, settings.upstream.branch) == ("develop", "main")


def test_a_shallow_clone_is_enough(ifubot, git, fork, tmp_path):
    git("clone", "-q", "--depth=1", f"file://{fork.path}", tmp_path / "shallow")
    assert ifubot("init", "--repo", tmp_path / "shallow").status == 0
    assert load_policy(str(tmp_path / "shallow" / POLICY_PATH)).settings.fork.branch == "develop"


def test_nothing_is_overwritten(ifubot, git):
    ifubot("init")
    Path(POLICY_PATH).write_text("# mine\n")
    statuses = {file["path"]: file["status"] for file in ifubot("init", "--json").json["files"]}
    assert Path(POLICY_PATH).read_text() == "# mine\n"
    assert "left alone" in statuses.pop(POLICY_PATH)
    assert set(statuses.values()) == {"up to date"}


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--action", "example/ifubot@main"], "not pinned"),
        (["--upstream-repo", "nowhere"], "names no repository"),
        (["--fork", "a b"], "not a branch name"),
        (["--repo", "../fork"], "no work tree"),
    ],
)
def test_bad_input_writes_nothing(ifubot, git, options, cause):
    run = ifubot("init", *options)
    assert (run.status, git("status", "--porcelain")) == (2, b"")
    assert cause in run.err


def test_a_link_does_not_lead_files_out_of_the_checkout(ifubot, git, tmp_path):
    (tmp_path / "elsewhere").mkdir()
    Path(".ifubot").symlink_to(tmp_path / "elsewhere")
    assert ifubot("init").status == 2
    assert not list((tmp_path / "elsewhere").iterdir())
