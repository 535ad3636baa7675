import shlex
import subprocess
from pathlib import Path

import pytest


def test_the_demo_settles_all_but_one_source_conflict(ifubot):
    run = ifubot("demo", "--json")
    report = run.json

    def read(path):
        command = ["git", "show", f"develop_IFU_20260211:{path}"]
        return subprocess.run(command, cwd=report["repo"], check=True, capture_output=True, text=True).stdout

    assert run.status == 0
    assert [c["path"] for c in report["conflicts"] if c["status"] != "resolved"] == ["aten/src/ATen/cuda/CUDABlas.cpp"]
    assert {c["class"] for c in report["conflicts"]} == {"requirements", "hipify-mapping", "pin", "source", "test"}
    assert [(patch["name"], patch["status"]) for patch in report["patches"]] == [("patches/hip_fp16.diff", "applied")]
    assert read("requirements-build.txt").split() == [
        "setuptools>=70.1.0,<80.0",
        "cmake>=3.31.4",
        "ninja",
        "packaging",
        "typing-extensions==4.14.1",
    ]
    assert '("cudaMallocAsync", "hipMallocAsync"),' in read("torch/utils/hipify/cuda_to_hip_mappings.py")
    assert read("version.txt") == "2.11.0a0\n"
    assert ifubot("demo", "--json").json["head_commit"] == report["head_commit"]


def test_the_next_steps_work(ifubot, monkeypatch):
    Path.home().joinpath(".gitconfig").write_text("[user]\nname = Fork Developer\nemail = developer@example.com\n")
    out = ifubot("demo").out
    assert str(Path("ifubot-demo/report/report.html").resolve()) in out
    assert Path("ifubot-demo/report/report.html").is_file()
    steps = [shlex.split(line, comments=True) for line in out.partition("Try next:\n")[2].splitlines()]
    monkeypatch.chdir(next(step[1] for step in steps if step[0] == "cd"))
    assert [ifubot(*step[1:]).status for step in steps if step[0] == "ifubot"] == [1, 0, 0, 0]


@pytest.mark.parametrize("taken", ["ifubot-demo", "ifubot-demo/notes"])
def test_nothing_of_the_users_is_overwritten(ifubot, taken):
    Path(taken).parent.mkdir(exist_ok=True)
    Path(taken).write_text("mine")
    assert ifubot("demo", "--dir", "ifubot-demo").status == 2
    assert ifubot("demo", "--json").json["repo"].endswith("ifubot-demo-2/fork")
    assert Path(taken).read_text() == "mine"
