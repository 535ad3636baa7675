import json
import re
from pathlib import Path

import click
import pytest
from msgspec.structs import replace

from ifubot.cli.output import show_result, show_tables
from ifubot.errors import InputError
from ifubot.model import Table
from ifubot.report.data import as_data
from ifubot.report.terminal import table_lines
from tests.report.results import HOSTILE, result, saying, typical

GUARDS = Table(
    "guards", "Guards", ("path", "line", "unused", "note"), [("a.cu", 12, None, "dead " * 20), ("b", 3, "", "")]
)


def test_the_summary_ends_on_the_verdict_and_what_to_do(capsys):
    show_result(typical(), as_json=False)
    out = capsys.readouterr().out
    tasks = re.findall(r"^  (blocking|open|failed|suggested) +(\S+)", out, re.MULTILINE)
    assert [place for _, place in tasks] == [
        *("torch/b.py:9", "c10/alloc.cpp", "test/test_old.py", "stale.diff", "torch/limits.py")
    ]
    assert out.splitlines()[-4].startswith("Needs a person: 1 blocking finding, 2 open conflicts")
    assert "ifubot check develop_IFU_20260211" in out.splitlines()[-1] and "\x1b" not in out


@pytest.mark.parametrize("as_json", [False, True])
def test_copied_text_commands_neither_the_terminal_nor_actions(capsys, as_json):
    report = saying("::stop-commands::x " + HOSTILE + "\udcff")
    show_result(report, as_json)
    show_tables(report.tables, as_json)
    out = capsys.readouterr().out
    assert "boom" in out
    assert not re.search(r"^\s*::|##\[|[\x1b\r\u202e]", out, re.MULTILINE)


def test_json_tells_how_each_hunk_stands(capsys):
    show_result(typical(), as_json=True, pull_request=4)
    data = json.loads(capsys.readouterr().out)
    settled, left = data["conflicts"][1]["hunks"]
    assert (settled["decision"]["resolver"], settled["decision"]["commits"][0]["subject"]) == ("landed", "Land it")
    assert (left["number"], left["line"], left["suggestions"][0]["odds"]) == (2, 5, 0.7)
    assert left["upstream_commits"][0]["pull_requests"] == [900]
    assert data["counts"] == {"open": 2, "suggested": 1, "resolved": 1}
    assert (data["pull_request"], data["nothing"], data["withheld"][0]["path"]) == (4, [], "triton.txt")


def test_a_real_merge_of_bytes_that_are_not_utf8_gives_all_three_files(fork, merge, tmp_path):
    path = "caf\udce9 ##[x].txt"
    fork.diverge({path: b"\xe9 1\n"}, {path: b"\xe9 2\n"}, {path: b"\xe9 3\n"})
    printed = merge("--report", tmp_path / "new/report").json
    assert printed["conflicts"][0]["path"] == path
    files = {file.name: file.read_text("utf-8") for file in (tmp_path / "new/report").iterdir()}
    assert json.loads(files.pop("report.json")) == printed
    assert sorted(files) == ["report.html", "report.md"] and all("caf\\xe9" in text for text in files.values())


@pytest.mark.parametrize("flags", [(), ("--dry-run",)])
def test_the_summary_offers_commands_only_for_a_branch_that_exists(fork, ifubot, flags):
    fork.diverge({"a": "1\n"}, {"a": "2\n"}, {"a": "3\n"})
    out = ifubot("merge", "--repo", fork.path, "--fork", "develop", "--upstream", "upstream", *flags).out
    assert "Needs a person" in out and ("ifubot resolve" in out) == (not flags)


def test_a_report_that_cannot_be_written_says_so_and_leaves_no_draft(tmp_path):
    (tmp_path / "report.html").mkdir()
    with pytest.raises(InputError, match="cannot be written"):
        show_result(result(), False, tmp_path)
    assert [file.name for file in tmp_path.iterdir()] == ["report.html"]


def test_a_piped_table_keeps_a_row_on_a_line_and_drops_empty_columns(capsys):
    show_tables([GUARDS, Table("none", "None", ("path",), [])], as_json=False)
    rows = [line.split()[:3] for line in capsys.readouterr().out.splitlines()]
    assert rows == [["Guards"], ["Path", "Line", "Note"], ["a.cu", "12", "dead"], ["b", "3"]]


@pytest.mark.parametrize("width", [30, 60])
def test_a_terminal_table_wraps_to_its_width(width):
    text = click.unstyle("\n".join(table_lines(GUARDS, width)))
    assert max(map(len, text.splitlines())) <= width and text.count("dead") == 20


def test_the_manual_names_every_json_key():
    def keys(value):
        if isinstance(value, dict):
            return {*value, *keys(list(value.values()))}
        return {key for item in value for key in keys(item)} if isinstance(value, list) else set()

    manual = (Path(__file__).parents[2] / "docs/report.md").read_text("utf-8")
    assert {key for key in keys(as_data(replace(typical(), tables=()))) if f"`{key}`" not in manual} == set()
