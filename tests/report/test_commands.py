import os
import re
import shlex
import subprocess

import pytest
from msgspec.structs import replace

from ifubot.report import commands
from ifubot.report.inert import code_block
from tests.report.results import conflict, result, typical


def on(branch):
    return replace(result(), branch=branch, policy="default")


@pytest.mark.parametrize(
    "path", ["a b.py", "it's", "$(touch x)`y`;*", "new\nline", "caf\udce9", "größe.py", "@scope/#1", "a\tb\\n", "<!--"]
)
def test_a_command_copied_from_markdown_names_the_same_path(path):
    copied = code_block(commands.take(on("release/2.9_IFU_20260211"), "fork", path, 2).shell).split("\n")[1]
    shell = subprocess.run(["bash", "-c", f"ifubot() {{ printf '%s\\0' \"$@\"; }}; {copied}"], capture_output=True)
    arguments = os.fsdecode(shell.stdout).split("\0")[:-1]
    assert arguments == ["resolve", "--branch", "release/2.9_IFU_20260211", "take", "fork", path, "--hunk", "2"]


def test_a_leading_dash_is_no_option():
    assert (
        commands.accept(on("b"), "-x", 1, 2).shell == "ifubot resolve --branch b accept --hunk 1 --suggestion 2 -- -x"
    )


def test_only_what_a_comment_can_say_is_offered_as_one():
    assert commands.take(on("b"), "fork", "a b").comment == "/ifubot take fork 'a b'"
    assert commands.take(on("b"), "both", "a", 2).comment == "/ifubot take both a --hunk 2"
    assert not commands.edit(on("b")).comment
    assert not commands.take(on("b"), "fork", "a\nb").comment


def test_a_side_is_offered_only_where_resolve_can_take_one():
    def verbs(unsettled):
        return [command.shell.split()[4] for command in commands.for_whole_file(on("b"), unsettled)]

    assert verbs(conflict("logo.png", kind="binary")) == ["take", "take"]
    assert verbs(conflict("too-large.txt")) == ["edit"]
    assert verbs(replace(conflict("not-carried.py", kind="other"), outcomes={})) == ["edit", "done"]


def test_a_file_with_several_suggestions_can_be_accepted_at_once():
    suggested = typical().merge.conflicts[1].hunks[1]
    assert commands.for_whole_file(on("b"), conflict("a", suggested, suggested))[0].words == "accept a"
    assert commands.for_whole_file(on("b"), conflict("a", suggested))[0].words == "take fork a"


def test_check_is_told_a_policy_that_it_would_not_find():
    assert commands.check(replace(result(), policy="rocm-pytorch")).shell.endswith(" --policy rocm-pytorch")
    assert commands.check(replace(result(), policy=".ifubot/policy.yaml")).shell == "ifubot check develop_IFU_20260211"


def test_the_commands_in_a_report_take_a_branch_to_a_passing_gate(fork, merge, ifubot, tmp_path, monkeypatch):
    text, gone = "-odd name.txt", "dir/it's gone.txt"
    fork.diverge({text: "a\n", gone: "a\n"}, {text: "b\n", gone: "b\n"}, {text: "c\n", gone: None})
    for key, value in (("user.name", "Fork Developer"), ("user.email", "developer@example.com")):
        fork.git("config", key, value)
    branch = merge("--report", tmp_path / "report").json["branch"]
    markdown = (tmp_path / "report/report.md").read_text("utf-8")
    check = shlex.split(re.search("`ifubot (check .*?)`", markdown)[1])
    monkeypatch.chdir(fork.path)
    assert ifubot(*check).status == 1
    for command in re.findall("^ifubot (resolve .* take upstream .*)", markdown, re.MULTILINE):
        assert ifubot(*shlex.split(command)).status < 2
    assert ifubot(*check).status == 0
    assert (fork.read(branch, text), fork.read(branch, gone)) == (b"c\n", None)
