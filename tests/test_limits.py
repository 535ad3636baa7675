"""Files past a limit are left to a person, and a run that is cut short loses nothing."""

import os
import re
import resource
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from ifubot import limits
from ifubot.policy import POLICY_PATH

BRANCH = "develop_IFU_20260211"
SMALL = ("b\n", "f\n", "u\n")
RULE = "rules: [{id: all, resolve: upstream}]"


def hunks(word, count):
    return "".join(f"{word}_{n} = 1\n" + "".join(f"v{n}_{k} = 1\n" for k in range(4)) for n in range(count))


def clash(fork, path, content, policy=RULE):
    base, own, upstream = ({path: content(word), "small.txt": word} for word in SMALL)
    fork.diverge(base, {**own, POLICY_PATH: policy}, upstream)


PAST = {
    "larger than": lambda word: word + ("x" * 999 + "\n") * (limits.MAX_FILE_BYTES // 1000),
    "a line is longer than": lambda word: "x" * limits.MAX_LINE_BYTES + word,
    "the hunks hold": lambda word: (word.strip() * 999 + "\n") * (limits.MAX_HUNK_BYTES // 2000),
    "2,000 hunks": lambda word: hunks(word.strip(), limits.MAX_HUNKS + 1),
}


@pytest.mark.parametrize("reason", PAST)
def test_a_file_past_a_limit_is_left_with_the_reason_and_plain_markers(reason, fork, merge):
    clash(fork, "big.py", PAST[reason])
    result = merge()
    big, small = result.json["conflicts"]
    assert (result.status, big["status"], small["status"]) == (1, "open", "resolved") and reason in big["note"]
    marks = set(re.findall(rb"(?m)^[<|=>]{7}.*", fork.read(result.json["merge_tree"], "big.py")))
    assert marks == {b"<<<<<<< fork", b"||||||| base", b"=======", b">>>>>>> upstream"}


def test_a_rule_for_the_whole_file_still_settles_it(fork, merge):
    clash(fork, "big.py", PAST["larger than"], "rules: [{id: all, resolve: upstream, scope: file}]")
    assert fork.read(merge().json["merge_tree"], "big.py") == fork.read("upstream", "big.py")


@pytest.mark.parametrize("path", ["a.py", "a.json", "a.yaml", "a.toml", "a.cu", "cuda_to_hip_mappings.py"])
def test_runaway_nesting_does_not_stop_the_merge(path, fork, merge):
    lead = "" if path.endswith((".json", ".yaml")) else "a = "
    clash(fork, path, lambda word: lead + "[" * 5_000 + f'"{word.strip()}"' + "]" * 5_000 + "\n", "extends: default")
    assert sorted(conflict["path"] for conflict in merge().json["conflicts"]) == [path, "small.txt"]


def test_the_manual_states_each_limit():
    page = (Path(__file__).parents[1] / "docs/limits.md").read_text()
    assert not [name for name, value in vars(limits).items() if name.isupper() and f" {value:,} " not in page]


def start(fork, **options):
    arguments = ["merge", "--repo", fork.path, "--upstream", "upstream", "--date", "2026-02-11"]
    program = "import sys, ifubot.cli; sys.exit(ifubot.cli.main())"
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
    return subprocess.Popen([sys.executable, "-B", "-c", program, *arguments], text=True, **options)


@pytest.fixture
def recovers(fork, merge, tmp_path):
    """Whether a whole run now gives the commit that it gives in an untouched repository."""
    clash(fork, "a.txt", lambda word: hunks(word.strip(), 300))
    fork.git("clone", "-q", "--bare", ".", tmp_path / "copy")
    wanted = merge("--date", "2026-02-11", "--repo", tmp_path / "copy").json["head_commit"]

    def check():
        assert fork.rev(BRANCH) in (None, wanted)
        fork.git("fsck", "--no-dangling")
        return merge("--date", "2026-02-11").status == 0 and fork.rev(BRANCH) == wanted

    return check


def test_a_full_disk(fork, recovers):
    for room in (0, 2_000):
        run = start(fork, preexec_fn=lambda room=room: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)))
        error = run.communicate()[1]
        assert (run.returncode, fork.rev(BRANCH)) == (3, None) and "Traceback" not in error, error
    assert recovers()


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL], ids=lambda number: number.name)
def test_a_kill(number, fork, recovers, tmp_path):
    (scratch := tmp_path / "scratch").mkdir()
    run = start(fork, env={**os.environ, "TMPDIR": str(scratch)}, preexec_fn=lambda: signal.signal(2, signal.SIG_DFL))
    next(line for line in run.stderr if line.startswith("Merging"))
    run.send_signal(number)
    assert "Traceback" not in run.communicate()[1] and run.returncode in (128 + number, -signal.SIGKILL)
    assert number == signal.SIGKILL or not os.listdir(scratch)
    assert recovers()


def test_output_that_nobody_reads(fork, recovers):
    reader, writer = os.pipe()
    os.close(reader)
    run = start(fork, stdout=writer)
    os.close(writer)
    assert "Error" not in run.communicate()[1] and run.returncode == 128 + signal.SIGPIPE
    assert fork.rev(BRANCH) and recovers()


def test_two_runs_at_once(fork, recovers):
    runs = [start(fork), start(fork)]
    errors = [run.communicate()[1] for run in runs]
    assert [run.returncode for run in runs] == [0, 0], errors
    assert recovers()
