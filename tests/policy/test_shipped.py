import json
import re

import jsonschema
import pytest
import yaml

from ifubot.onboarding.json_schema import policy_schema
from ifubot.policy import load_policy
from ifubot.resources import BUNDLED

SCHEMA = json.loads(policy_schema())
DOCUMENTED = re.findall(r"```yaml\n(.*?)```", (BUNDLED / "docs/policy.md").read_text(), re.DOTALL)


@pytest.mark.parametrize("policy", ["default", "rocm-pytorch"])
@pytest.mark.parametrize(
    ("path", "category", "method"),
    [
        (".ci/docker/requirements-ci.txt", "requirements", "requirements"),
        ("requirements/rocm.txt", "requirements", "requirements"),
        ("test/requirements.txt", "requirements", "requirements"),
        (".ci/docker/ci_commit_pins/huggingface-requirements.txt", "requirements", "requirements"),
        ("torch/utils/hipify/cuda_to_hip_mappings.py", "hipify-mapping", "hipify"),
        (".github/ci_commit_pins/vision.txt", "pin", "pins"),
        ("related_commits", "pin", "pins"),
        (".gitmodules", "submodule", "pins"),
        (".github/workflows/pull.yml", "workflow", "auto"),
        ("lib/Conversion/CMakeLists.txt", "build", "auto"),
        ("test/test_nn.py", "test", "auto"),
        ("README.md", "docs", "auto"),
        ("aten/src/ATen/Version.cpp", "source", "auto"),
    ],
)
def test_classes(policy, path, category, method):
    rule = load_policy(policy).rule(path)
    assert (rule.category, rule.method) == (category, method)


def test_rocm_pytorch_keeps_coupled_pins_and_workflows_and_follows_the_version(fork, merge):
    kept = [".ci/docker/ci_commit_pins/triton.txt", ".ci/docker/triton_version.txt", ".github/workflows/pull.yml"]
    shim = "torch/csrc/inductor/aoti_torch/generated/c_shim_cuda.h"
    both = ["version.txt", shim]
    fork.diverge(dict.fromkeys(kept + both, "1\n"), dict.fromkeys(both, "2\n"), dict.fromkeys(kept + both, "3\n"))
    report = merge("--policy", "rocm-pytorch").json
    assert [fork.read(report["merge_tree"], path) for path in [*kept, "version.txt"]] == [b"1\n"] * 3 + [b"3\n"]
    assert {c["path"]: c["class"] for c in report["conflicts"]} == {"version.txt": "pin", shim: "generated"}


def test_one_entry_stops_keeping_triton(tmp_path):
    (tmp_path / "own.yaml").write_text("extends: rocm-pytorch\nkeep: [{id: triton, paths: []}]")
    assert not load_policy(str(tmp_path / "own.yaml")).kept(".ci/docker/triton_version.txt")


def test_the_published_schema_is_the_codes():
    remedy = "python -c 'from ifubot.onboarding.json_schema import *; print(policy_schema(), end=\"\")'"
    assert (BUNDLED / "policies/schema.json").read_text() == policy_schema(), f"Replace it with the output of {remedy}"
    jsonschema.Draft202012Validator.check_schema(SCHEMA)


@pytest.mark.parametrize(
    "text", [*DOCUMENTED, *(path.read_text() for path in BUNDLED.glob("policies/*.yaml"))], ids=len
)
def test_editors_and_ifubot_accept_the_documented_and_shipped_policies(text, tmp_path):
    jsonschema.validate(yaml.safe_load(text), SCHEMA)
    (tmp_path / "own.yaml").write_text(text)
    assert load_policy(str(tmp_path / "own.yaml")).name == "own.yaml"


@pytest.mark.parametrize("text", ["rule: []", "rules: [{id: a, resolve: ours}]", "rocm: {floor: six}", "keep: [{}]"])
def test_editors_refuse_mistakes(text):
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(yaml.safe_load(text), SCHEMA)


def test_the_reference_names_every_key():
    page = (BUNDLED / "docs/policy.md").read_text()
    keys = {key for shape in SCHEMA["$defs"].values() for key in shape["properties"]}
    assert not {key for key in keys if not re.search(rf"[`.]{key}[`.]", page)}
