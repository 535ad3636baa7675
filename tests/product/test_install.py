"""What is shipped works away from the checkout."""

import json
import os
import subprocess
import sys
import sysconfig
import tarfile
import zipfile
from pathlib import Path

ROOT = Path(__file__).parents[2]


def build(source, target, out):
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", target, "-d", out], cwd=source, check=True)
    (built,) = out.iterdir()
    return built


def test_a_wheel_built_from_the_sdist_runs_the_demo_and_a_merge(tmp_path, fork):
    with tarfile.open(build(ROOT, "sdist", tmp_path / "sdist")) as sdist:
        sdist.extraction_filter = getattr(tarfile, "data_filter", None)
        sdist.extractall(tmp_path / "source")
    with zipfile.ZipFile(build(*(tmp_path / "source").iterdir(), "wheel", tmp_path / "wheel")) as wheel:
        wheel.extractall(tmp_path / "site")

    def installed(*arguments):
        # -S skips the .pth file that leads to the checkout.
        path = os.pathsep.join([str(tmp_path / "site"), *(each for each in sys.path if each.endswith("-packages"))])
        command = [sys.executable, "-S", "-c", "import sys, ifubot.cli; sys.exit(ifubot.cli.main())", *arguments]
        environment = {**os.environ, "PYTHONPATH": path, "TMPDIR": str(tmp_path)}
        environment["PATH"] += os.pathsep + sysconfig.get_path("scripts")
        return subprocess.run(command, env=environment, capture_output=True, text=True)

    demo = installed("demo")
    assert "report.html" in demo.stdout and "develop_IFU_" in demo.stdout, demo.stderr
    fork.diverge({"version.txt": "2.9\n"}, {"version.txt": "2.9.1\n"}, {"version.txt": "2.10\n"})
    merged = installed("merge", "--repo", fork.path, "--upstream", "upstream", "--policy", "rocm-pytorch", "--json")
    assert fork.read(json.loads(merged.stdout)["merge_tree"], "version.txt") == b"2.10\n"
    for folder in ("policies", "workflows", "fixtures/demo"):
        shipped, own = (place / folder for place in (tmp_path / "site/ifubot/bundled", ROOT))
        assert {p.relative_to(shipped) for p in shipped.rglob("*")} == {p.relative_to(own) for p in own.rglob("*")}
