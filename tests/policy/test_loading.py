from pathlib import Path

import pytest

from ifubot.errors import InputError
from ifubot.git import Repository
from ifubot.policy import POLICY_PATH, load_policy
from ifubot.policy.schema import Document
from tests.history import Special

PARENT = """\
upstream: {repo: a/b, branch: main}
fork: {repo: c/d}
rocm: {floor: 6.4, target: 7.0}
keep_workflows: true
keep: [{id: pins, paths: [pin.txt]}]
coupled: [[pin.txt, version.txt]]
rules: [{id: one, resolve: fork}, {id: two}]
patches: [{file: fix.diff, reason: Needed.}]
companions: [{repo: e/f}]
trusted_hosts: [example.com]
github: {labels: [sync], tracking_issues: false, reviewers: [team], board: {owner: a, number: 1}}
"""


def child(text):
    Path("shared").mkdir()
    Path("shared/parent.yaml").write_text(PARENT)
    Path("shared/fix.diff").write_text("the patch")
    Path("child.yaml").write_text(f"extends: shared/parent.yaml\n{text}")
    return load_policy("child.yaml")


def committed(fork, files):
    commit = fork.start(files)
    with Repository.open(fork.path) as repo:
        return load_policy(None, repo, commit)


def test_a_child_adds_to_lists_and_sections_and_its_rules_go_first():
    policy = child("rocm: {target: 7.10}\nrules: [{id: two, resolve: manual}]\ntrusted_hosts: [example.org]\nkeep: []")
    settings = policy.settings
    assert (settings.rocm.floor, settings.rocm.target) == ("6.4", "7.10")
    assert [(rule.id, rule.method) for rule in settings.rules] == [("two", "manual"), ("one", "fork")]
    assert settings.trusted_hosts == ("example.com", "example.org")
    assert policy.kept("pin.txt") and policy.read(settings.patches[0].file) == b"the patch"


def test_a_child_can_set_everything_back_to_its_default():
    policy = child(
        "upstream: {repo: null, branch: ~}\nrocm: {floor: null, target: null}\nkeep_workflows: false\n"
        "github: {labels: [ifu], tracking_issues: true, reviewers: [], board: null}\n"
        "replace: [fork, keep, coupled, rules, patches, companions, trusted_hosts]"
    )
    assert policy.settings == Document()


def test_a_replaced_list_holds_only_the_childs_items():
    assert child("replace: [trusted_hosts]\ntrusted_hosts: [example.org]").settings.trusted_hosts == ("example.org",)


def test_coupling_runs_through_overlapping_groups_and_paths_are_no_patterns():
    policy = child("coupled: [['[a].txt', c.txt], [version.txt, '[a].txt']]")
    assert [path for path in ("[a].txt", "a.txt", "c.txt", "d/c.txt") if policy.kept(path)] == ["[a].txt", "c.txt"]


@pytest.mark.parametrize(
    ("extends", "advice"),
    [
        ("rocm_pytorch", "Did you mean 'rocm-pytorch'?"),
        ("base.yml", "Did you mean 'base.yaml'?"),
        ("policy.yaml", "circle"),
        ("../../outside.yaml", "neither a committed file"),
        ("..", "neither a committed file"),
        ("/etc/hostname", "neither a committed file"),
    ],
)
def test_a_bad_extends_names_its_line(fork, extends, advice):
    with pytest.raises(InputError) as refusal:
        committed(fork, {POLICY_PATH: f"# Ours\nextends: {extends}\n", ".ifubot/base.yaml": ""})
    assert str(refusal.value).startswith(f"{POLICY_PATH}:2: ") and advice in str(refusal.value)


@pytest.mark.parametrize(
    ("files", "advice"),
    [({".ifubot/policy.yml": ""}, "Rename it"), ({POLICY_PATH: Special("120000", "../x")}, "a plain file")],
)
def test_a_policy_that_cannot_be_read_is_not_replaced_by_the_default(fork, files, advice):
    with pytest.raises(InputError, match=advice):
        committed(fork, files)


def test_upstream_cannot_supply_what_the_policy_reads_from_elsewhere_in_the_fork(fork):
    policy = committed(fork, {POLICY_PATH: "extends: ../ci/base.yaml", "ci/base.yaml": PARENT})
    assert policy.kept("ci/base.yaml") and policy.kept("ci/fix.diff") and not policy.kept("ci/other.yaml")


def test_a_path_names_a_file_and_a_bare_name_a_shipped_policy():
    Path("default").write_text("keep_workflows: true")
    assert load_policy("./default").settings.keep_workflows
    assert not load_policy("default").settings.keep_workflows
    assert load_policy("ROCm-PyTorch").name == "rocm-pytorch"


def test_the_committed_policy_counts_and_not_the_work_trees_or_upstreams(fork, ifubot, tmp_path):
    rule = "rules: [{{id: all, resolve: {}}}]".format
    fork.diverge({"a": "0\n"}, {"a": "1\n", POLICY_PATH: rule("fork")}, {"a": "2\n", POLICY_PATH: rule("upstream")})
    fork.git("worktree", "add", "-q", tmp_path / "work", "develop")
    (tmp_path / "work" / POLICY_PATH).write_text(rule("manual"))
    tree = ifubot("merge", "--repo", tmp_path / "work", "--upstream", "upstream", "--json").json["merge_tree"]
    assert fork.read(tree, "a") == b"1\n" and fork.read(tree, POLICY_PATH) == rule("fork").encode()
