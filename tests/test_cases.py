"""Every folder under fixtures/cases is merged as a real repository. fixtures/README.md has the layout."""

import re
from pathlib import Path

import pytest
import yaml

CASES = Path(__file__).parent.parent / "fixtures/cases"


def tree(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def build(fork, case, messages):
    base = tree(case / "base")
    fork.start(base)
    for side, branch in (("fork", "develop"), ("upstream", "upstream")):
        steps = sorted(step for step in case.iterdir() if re.fullmatch(rf"{side}-\d", step.name))
        before = base
        for step in (*steps, case / side):
            files = tree(step)
            fork.commit(branch, dict.fromkeys(before) | files, messages.get(step.name, f"Change {step.name}"))
            before = files


@pytest.mark.parametrize(
    "case", sorted(path.parent for path in CASES.glob("*/*/case.yaml")), ids=lambda c: f"{c.parent.name}/{c.name}"
)
def test_case(case, fork, merge):
    expected = yaml.safe_load((case / "case.yaml").read_bytes())
    build(fork, case, expected.get("messages", {}))
    policy = case / "policy.yaml" if (case / "policy.yaml").exists() else expected.get("policy", "default")

    report = merge("--policy", policy).json

    assert {c["path"]: c["status"] for c in report["conflicts"]} == expected.get("conflicts", {})
    for folder, key in (("expected", "merge_tree"), ("suggested", "suggested_tree")):
        for path, content in tree(case / folder).items():
            assert fork.read(report[key], path) == content, f"{folder}/{path}"
    for path in expected.get("absent", []):
        assert fork.read(report["suggested_tree"], path) is None
    if "resolver" in expected:
        assert f'"{expected["resolver"]}"' in str(report["conflicts"]).replace("'", '"')
    found = sorted((f["path"], f["kind"], f["blocking"]) for f in report["findings"])
    wanted = expected.get("findings", [])
    assert found == sorted((f["path"], f["kind"], f["blocking"]) for f in wanted), report["findings"]
    for finding in wanted:
        assert any(finding["names"] in f["message"] for f in report["findings"] if f["kind"] == finding["kind"])
