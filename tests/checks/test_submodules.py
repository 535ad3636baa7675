import pytest

from tests.history import Fork, Special

TAKE_UPSTREAM = "rules:\n  - {id: follow, kinds: [submodule], resolve: upstream}\n"


@pytest.fixture
def pins(tmp_path):
    """Files that pin a module to each of its three commits, oldest first."""
    module = Fork(tmp_path / "module")
    commits = [module.commit("develop", {"version": str(number)}) for number in range(3)]
    declared = f'[submodule "kineto"]\n\tpath = kineto\n\turl = {module.path}\n'
    return [{".gitmodules": declared, "kineto": Special("160000", commit)} for commit in commits]


@pytest.mark.parametrize(("forks", "upstreams", "found"), [(2, 1, ["submodule-backwards"]), (1, 2, [])])
def test_a_rule_that_takes_the_older_commit_blocks(fork, merge, pins, forks, upstreams, found):
    fork.diverge({**pins[0], ".ifubot/policy.yaml": TAKE_UPSTREAM}, pins[forks], pins[upstreams])
    assert [f["kind"] for f in merge().json["findings"] if f["blocking"] and "kineto" in f["message"]] == found


@pytest.mark.parametrize("staged", [0, 1])
def test_a_person_who_stages_a_stale_checkout_is_told(fork, merge, ifubot, pins, staged):
    fork.diverge(pins[1], {"a": "1\n"}, pins[2])
    branch = merge().json["branch"]
    fork.commit(branch, pins[staged], author="Fork Developer")
    report = ifubot("check", "--repo", fork.path, "--base", "develop", branch, "--json").json
    assert [(f["path"], f["kind"], f["blocking"]) for f in report["findings"]] == [
        ("kineto", "submodule-backwards", True)
    ]
