import pytest

from tests.history import Special

POLICY = """\
fork: {repo: ROCm/pytorch}
keep: [{paths: [pins/triton.txt]}]
keep_workflows: %s
rules: [{id: pins, class: pin, paths: ["pins/*"], resolve: manual}]
"""
WORKFLOW = ".github/workflows/ci.yml"


def start(fork, files, keep_workflows="true"):
    fork.start(files)
    fork.commit("develop", {".ifubot/policy.yaml": POLICY % keep_workflows})


def rows(report, key, *columns):
    return [tuple(row[column] for column in columns) for row in report[key]]


def test_pins_and_submodules(fork, merge):
    pins = ("pins/audio.txt", "pins/triton.txt", "pins/xla.txt", "other.txt")
    start(fork, {**dict.fromkeys(pins, "# pin\r\nv1\r\n"), "kineto": Special("160000", "1" * 40)})
    fork.commit("develop", {"pins/xla.txt": "# pin\r\nv1-rocm\r\n"})
    fork.commit("upstream", {**dict.fromkeys(pins, "# pin\r\nv2\r\n"), "kineto": Special("160000", "2" * 40)})
    assert rows(merge().json, "pins", "path", "state", "from", "to") == [
        ("kineto", "moved", "1" * 40, "2" * 40),
        ("pins/audio.txt", "moved", "v1", "v2"),
        ("pins/triton.txt", "withheld", "v1", "v2"),
        ("pins/xla.txt", "unsettled", "v1-rocm", "v2"),
    ]


@pytest.mark.parametrize(("keep", "state"), [("true", "withheld"), ("false", "taken")])
def test_workflow_changes(fork, merge, keep, state):
    start(fork, {WORKFLOW: "on: push\n", ".github/actions/old/action.yml": "name: old\n"}, keep)
    added = {".github/workflows/new.yml": "on: schedule\n", ".github/labeler.yml": "{}\n"}
    fork.commit("upstream", {WORKFLOW: "on: pull_request\n", ".github/actions/old/action.yml": None, **added})
    assert rows(merge().json, "workflows", "path", "upstream", "state") == [
        (".github/actions/old/action.yml", "deleted", state),
        (WORKFLOW, "changed", state),
        (".github/workflows/new.yml", "added", state),
    ]


def test_rocm_commits_with_the_reverted_first(fork, merge):
    start(fork, {"a": "0\n"})
    undone = fork.commit("upstream", {"a": "1\n"}, "[ROCm] Use hipBLASLt (#10)")
    fork.commit("upstream", {"a": "0\n"}, f'Revert "[ROCm] Use hipBLASLt (#10)"\n\nThis reverts commit {undone}.')
    fork.commit("upstream", {"b": "1\n"}, "Tune for gfx942 (#11)")
    fork.commit("upstream", {"cmake/LoadHIP.cmake": "", "aten/hip/Blas.cpp": ""}, "Sweep the headers (#12)")
    fork.commit("upstream", {"chip/ownership.py": ""}, "Ship the amd64 wheel from a process (#13)")
    assert rows(merge().json, "rocm_commits", "upstream_pr", "state", "touches") == [
        (10, "reverted", None),
        (11, None, None),
        (None, None, None),
        (12, None, "aten/hip/Blas.cpp"),
    ]


def test_only_messages_that_reach_the_forks_issues_are_listed(fork, merge):
    start(fork, {"a": "0\n"})
    closing = "Fixes #1, fixes #1\nCLOSED: GH-2\nresolve rocm/pytorch#3\nFix https://github.com/ROCm/pytorch/issues/4"
    harmless = "See #5\nprefixes #6\nFixes pytorch/pytorch#7\nFixes https://github.com/pytorch/pytorch/issues/8"
    commit = fork.commit("upstream", {"a": "1\n"}, f"Mend\n\n{closing}\n{harmless}\n")
    assert rows(merge().json, "closing_commits", "issue", "upstream_commit") == [(n, commit) for n in (1, 2, 3, 4)]
