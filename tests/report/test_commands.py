import os
import subprocess

import pytest

from ifubot.report import commands
from ifubot.report.inert import code_block


@pytest.mark.parametrize(
    "path", ["a b.py", "it's", "$(touch x)`y`;*", "new\nline", "caf\udce9", "größe.py", "@scope/#1", "a\tb\\n", "<!--"]
)
def test_a_command_copied_from_markdown_names_the_same_path(path):
    copied = code_block(commands.take("release/2.9_IFU_20260211", "fork", path, 2).shell).split("\n")[1]
    shell = subprocess.run(["bash", "-c", f"ifubot() {{ printf '%s\\0' \"$@\"; }}; {copied}"], capture_output=True)
    arguments = os.fsdecode(shell.stdout).split("\0")[:-1]
    assert arguments == ["resolve", "--branch", "release/2.9_IFU_20260211", "take", "fork", path, "--hunk", "2"]


def test_a_leading_dash_is_no_option():
    assert commands.accept("b", "-x", 1, 2).shell == "ifubot resolve --branch b accept --hunk 1 --suggestion 2 -- -x"


def test_only_what_a_comment_can_say_is_offered_as_one():
    assert commands.take("b", "fork", "a b").comment == "/ifubot take fork 'a b'"
    assert not commands.take("b", "both", "a").comment
    assert not commands.take("b", "fork", "a\nb").comment
