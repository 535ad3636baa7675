"""A program that a rule names, run on a real conflict."""

import json
import sys

import pytest

BASE, FORK, UPSTREAM = (f"SIZE = {size}\n" for size in (256, 64, 128))


@pytest.fixture
def ask(fork, merge, tmp_path):
    def run(script, *arguments, ending="\n", program=sys.executable):
        fork.diverge(*({"sizes.py": text.replace("\n", ending), "other.txt": "x\n"} for text in (BASE, FORK, UPSTREAM)))
        rule = {"id": "ask", "paths": ["*.py"], "resolve": {"command": [program, "-S", "-c", script, *arguments]}}
        (policy := tmp_path / "policy.yaml").write_text(json.dumps({"rules": [rule]}))
        report = merge("--policy", policy).json
        assert b"<<<<<<<" in fork.read(report["merge_tree"], "sizes.py")
        return report["conflicts"][0], fork.read(report["suggested_tree"], "sizes.py")

    return run


def test_the_answer_is_only_a_suggestion(ask):
    script = "import sys; print('', *(open(name).read() for name in sys.argv[1:4]), sys.argv[4], sep='# ')"
    conflict, suggested = ask(script, "{base}", "{fork}", "{upstream}", "{path}")
    assert (conflict["status"], conflict["suggestions"][0]["resolver"]) == ("suggested", "command")
    assert suggested.decode() == f"# {BASE}# {FORK}# {UPSTREAM}# ./sizes.py\n"


def test_it_sees_three_files_and_no_token(ask, monkeypatch):
    for name in ("GITHUB_TOKEN", "GH_TOKEN", "INPUT_TOKEN"):
        monkeypatch.setenv(name, "made-up-token")
    _, suggested = ask("import os; print(sorted(os.listdir()), 'made-up-token' in str(os.environ), sep=', ')")
    assert suggested == b"['base.py', 'fork.py', 'upstream.py'], False\n"


def test_the_answer_gets_the_files_line_endings(ask):
    assert ask("print('SIZE = 96\\nSTEP = 2', end='')", ending="\r\n")[1] == b"SIZE = 96\r\nSTEP = 2\r\n"


@pytest.mark.parametrize(
    ("script", "said"),
    [
        ("print('SIZE = 96'); raise SystemExit(3)", "exit status 3"),
        ("pass", "printed nothing"),
        ("print('<' * 7, 'fork\\nSIZE = 96')", "conflict markers"),
        ("print('SIZE = 96\\0')", "binary data"),
        ("print('SIZE = (96')", "fails a check"),
        ("print('SIZE = lanes * 96')", "`lanes`"),
    ],
)
def test_a_bad_answer_is_dropped_with_a_note(ask, script, said):
    conflict, suggested = ask(script)
    assert said in conflict["note"]
    assert not conflict["suggestions"] and b"96" not in suggested


def test_a_missing_program_is_a_note(ask, tmp_path):
    assert "could not be run" in ask("", program=str(tmp_path / "absent"))[0]["note"]


def test_a_program_that_never_ends_is_stopped(ask, monkeypatch):
    monkeypatch.setattr("ifubot.resolvers.command.MAX_COMMAND_SECONDS", 0.1)
    assert "was stopped" in ask("import signal; signal.pause()")[0]["note"]
