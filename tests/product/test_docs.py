"""The manual's policies load, its commands run on the demo's fork, and its links lead somewhere."""

import contextlib
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

from ifubot.cli import COMMANDS
from ifubot.policy import load_policy
from tests.fake_github.state import FORK, UPSTREAM

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
BRANCH = "develop_IFU_20260211"
OPEN_PATH = "aten/src/ATen/cuda/CUDABlas.cpp"


def blocks(language):
    fence = re.compile(rf"^ *```{language}\n(.*?)^ *```", re.MULTILINE | re.DOTALL)
    return [(page.name, block) for page in PAGES for block in fence.findall(page.read_text())]


def commands():
    lines = (line.strip() for _, block in blocks("sh") for line in block.splitlines())
    return sorted({shlex.join(shlex.split(line, comments=True)) for line in lines if line.startswith("ifubot ")})


@pytest.mark.parametrize(("page", "text"), blocks("yaml"), ids=lambda value: value[:20])
def test_a_policy_loads(page, text, tmp_path):
    (tmp_path / "policy.yaml").write_text(text)
    assert load_policy(str(tmp_path / "policy.yaml")).settings != load_policy(None).settings


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_a_file_and_heading(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.DOTALL)
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        path = page.parent / target if target else page
        assert path.exists(), target
        headings = re.findall(r"^#+ (.*)", path.read_text(), re.MULTILINE) if anchor else []
        assert not anchor or anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings], anchor


def test_every_command_is_listed():
    listed = re.findall(r"^\| `([a-z]+)` \|", (ROOT / "docs/commands.md").read_text(), re.MULTILINE)
    assert sorted(listed) == sorted(name for name, summary in COMMANDS.items() if summary)


def git(*arguments):
    identity = ("-c", "user.name=Fork Developer", "-c", "user.email=developer@example.com")
    return subprocess.run(["git", *identity, *arguments], check=True, capture_output=True, text=True).stdout.strip()


def host_the_demo(ifubot, github, directory):
    assert ifubot("demo", "--dir", directory).status == 0
    with contextlib.chdir(directory / "fork"):
        git("remote", "add", "-f", "upstream", "../upstream.git")
        git("branch", "upstream", "upstream/main")
        git("remote", "add", "origin", f"{github.url}/{FORK}.git")
        git("push", github.fork.path, "develop", "develop:refs/heads/release/2.9")
        git("push", github.upstream.path, *(f"upstream/main:refs/heads/{name}" for name in ("main", "release/2.9")))
        git("update-ref", "refs/remotes/origin/develop", "develop")
    for branch in ("develop", "release/2.9"):
        github.fork.commit(branch, {".ifubot/policy.yaml": f"upstream: {{repo: {UPSTREAM}, branch: main}}\n"})


@pytest.fixture
def examples(ifubot, github, tmp_path, tmp_path_factory, monkeypatch):
    """Enter the demo's fork, also hosted on the fake, and say what each of the manual's example names is there."""
    original = tmp_path_factory.getbasetemp() / "hosted-demo"
    github.once(host_the_demo, lambda: host_the_demo(ifubot, github, original))
    monkeypatch.chdir(shutil.copytree(original, tmp_path / "demo") / "fork")
    (Path.home() / ".gitconfig").write_text("[user]\nname = Fork Developer\nemail = developer@example.com\n")
    shutil.copytree(".", tmp_path / "install", ignore=shutil.ignore_patterns(".*"))
    Path("own.diff").write_text(git("format-patch", "-1", "--stdout", BRANCH).replace("Test a", "Also test a") + "\n")
    return {
        "../apex@master": ".@develop",
        "1a2b3c4d": "upstream/main~1",
        "5e6f7a8b": "upstream/main~2",
        "3f2a9c1": git("rev-parse", f"{BRANCH}~1"),
        "topic~1": "develop~1",
        "hip_fp16.diff": "own.diff",
        "/opt/rocm": str(tmp_path / "install"),
        "third_party/composable_kernel": str(tmp_path / "install"),
        "setup.py": OPEN_PATH,
        "version.txt": OPEN_PATH,
        ".ci/docker/build.sh": OPEN_PATH,
    }


@pytest.mark.parametrize("line", commands())
def test_a_command_runs(line, examples, ifubot, github):
    if "--push" in line or "--pr" in line:
        ifubot("merge", "--repo", FORK, "--date", "2026-02-11", "--publish")
    if "--pr" in line:
        examples["2969"] = github.state.pulls[0].number
        github.land(examples["2969"])
    if "waive" in line:
        git("switch", BRANCH)
        Path("test/test_cuda.py").write_text("print(DEVICE)\n")
        git("add", "test")
        git("commit", "-m", "Add a test")
    words = shlex.split(line.replace("--hunk 2", "--hunk 1"))[1:]
    run = ifubot(*(examples.get(word, word) for word in words))
    assert run.status in (0, 1), run.err
    assert run.out
