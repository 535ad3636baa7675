import re
from html import unescape

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ifubot.model import SIDES, Hunk
from ifubot.report.hunks import GAP, Row, answer, change, diff, placed
from ifubot.report.listing import listing
from ifubot.text import markers
from tests.report.results import typical

LINES = st.lists(st.sampled_from(["a", "b = 'é'", "if x < 1:  # <i>", "", "f(a, b)", "f(a, c)"]), max_size=7)


def text(lines):
    return "".join(f"{line}\n" for line in lines).encode()


@given(LINES, LINES)
def test_a_diff_holds_both_texts_and_its_listing_every_character(old, new):
    rows = diff(text(old), text(new), 100)
    assert [row.text for row in rows if row.sign != "+"] == old
    assert [row.text for row in rows if row.sign != "-"] == new
    shown = re.findall(r"<div class=\w+[^>]*>(.*?)</div>", listing(rows, "a.py").html)
    assert [unescape(re.sub("<.*?>", "", line)) for line in shown] == [row.text for row in rows]


def test_changed_words_are_marked_and_code_is_coloured():
    html = listing(diff(b"return size(4) // bytes\n", b"return size(8) // bytes\n", 9), "a.cu").html
    assert re.findall("<mark>(.*?)</mark>", html) == ["<span class=n>4</span>", "<span class=n>8</span>"]
    assert "<span class=k>return</span>" in html and "<span class=c>// bytes</span>" in html


@pytest.mark.parametrize(("path", "kind"), [("a.py", "c"), ("a.cpp", "k"), ("CMakeLists.txt", "c")])
def test_an_indented_hash_is_what_its_language_makes_it(path, kind):
    assert f"<span class={kind}># define" in listing([Row(" ", "  # define x")], path).html


def test_unrelated_lines_get_no_marks():
    assert "<mark>" not in listing(diff(b"import os\n", b"total = 1\n", 9), "a.py").html


def test_a_long_diff_shows_both_halves_and_counts_the_rest():
    rows = diff(text(range(1000)), text(range(1000, 2000)), 10)
    assert "".join(row.sign for row in rows) == f"-----{GAP}+++++{GAP}"
    assert rows[-1].text == "995 more lines"


def test_line_endings_show_only_where_they_changed():
    assert diff(b"a\r\n", b"b\r\n", 9) == [Row("-", "a"), Row("+", "b")]
    assert diff(b"a\n", b"a\r\n", 9) == [Row("-", "a"), Row("+", "a\\r")]
    assert diff(b"a\n", b"a", 9)[-1] == Row(GAP, "the final newline is removed")


def test_two_like_additions_show_where_they_differ():
    shared = text(range(500))
    hunk = Hunk(b"", shared + b"hip\n", shared + b"cuda\n")
    assert [row.text for side in SIDES for row in change(hunk, side, 40) if row.sign == "+"] == ["hip", "cuda"]


def test_an_answer_says_whose_each_line_is():
    rows = answer(Hunk(b"", b"both\nfork\n", b"both\nupstream\n"), b"both\nfork\nupstream\nnew\n", 9)
    assert "".join(row.sign for row in rows) == " FU+"


def test_a_long_answer_folds_what_both_sides_have():
    shared, own = text(range(100)), text(range(100, 200))
    rows = answer(Hunk(b"", shared + own, shared), shared + own, 9)
    assert "".join(row.sign for row in rows) == f"   {GAP}   FF{GAP}" and rows[-1].text == "98 more lines"


def test_a_hunks_line_is_that_of_its_marker():
    conflict = typical().merge.conflicts[1]
    lines = markers.render(conflict.parts, markers.as_decided).splitlines()
    assert lines[list(placed(conflict))[1].line - 1] == b"<<<<<<< fork"
