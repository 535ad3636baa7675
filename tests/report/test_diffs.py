import re
from html import unescape

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ifubot.model import Hunk
from ifubot.report.diffs import GAP, Stretch, after, before, by_origin, changes, diff
from ifubot.report.html.listing import listing

LINES = st.lists(st.sampled_from(["a", "b = 'é'", "if x < 1:  # <i>", "", "f(a, b)", "f(a, c)"]), max_size=7)


def text(lines):
    return "".join(f"{line}\n" for line in lines).encode()


def rows(stretches):
    return [(stretch.sign, line) for stretch in stretches for line in stretch.text.split("\n")]


def signs(stretches):
    return "".join(sign for sign, _ in rows(stretches))


def marks(old, new):
    return re.findall("<mark>(.*?)</mark>", listing(diff(old, new).shown(9)).html)


@given(LINES, LINES)
def test_a_diff_holds_both_texts_and_its_listing_every_character(old, new):
    shown = diff(text(old), text(new)).shown(100)
    assert [line for sign, line in rows(shown) if sign != "+"] == old
    assert [line for sign, line in rows(shown) if sign != "-"] == new
    listed = re.findall(r"<div class=(?!code)\w+>(.*?)</div>", listing(shown).html)
    assert [unescape(re.sub("<mark>(.*?)</mark>", r"\1", line)) for line in listed] == [line for _, line in rows(shown)]


def test_changed_words_are_marked():
    assert marks(b"return size(4) // bytes\n", b"return size(8) // bytes\n") == ["4", "8"]
    assert marks(b"total = size(a b) + other\n", b"total = size(c d) + other\n") == ["a b", "c d"]


def test_unrelated_lines_get_no_marks():
    assert marks(b"import os\n", b"total = 1\n") == []


def test_copied_text_cannot_open_a_mark():
    assert marks(b"", b"\x02a\x03\n") == []


def test_a_long_diff_shows_both_halves_and_counts_the_rest():
    shown = diff(text(range(1000)), text(range(1000, 2000))).shown(10)
    assert signs(shown) == f"-----{GAP}+++++{GAP}"
    assert shown[-1].text == "995 more lines"


def test_a_long_line_is_cut():
    assert rows(diff(b"", b"x" * 5000 + b"\ny\n").shown(9)) == [("+", "x" * 1000 + GAP), ("+", "y")]


def test_line_endings_show_only_where_they_changed():
    assert diff(b"a\r\n", b"b\r\n").shown(9) == [Stretch("-", "a"), Stretch("+", "b")]
    assert diff(b"a\n", b"a\r\n").shown(9) == [Stretch("-", "a"), Stretch("+", "a\\r")]
    assert diff(b"a\n", b"a").shown(9)[-1] == Stretch(GAP, "the final newline is removed")


@pytest.mark.parametrize("ending", [b"\n", b"\r\n"])
@given(LINES)
def test_three_lines_are_shown_on_either_side_of_a_hunk(ending, lines):
    file = text(lines).replace(b"\n", ending)
    assert [line for _, line in rows(before(file))] == lines[-3:]
    assert [line for _, line in rows(after(file))] == lines[:3]


def test_two_like_additions_show_where_they_differ():
    shared = text(range(500))
    sides = changes(Hunk(b"", shared + b"hip\n", shared + b"cuda\n")).values()
    assert [stretch.text for side in sides for stretch in side.shown(40) if stretch.sign == "+"] == ["hip", "cuda"]


def test_an_answer_says_whose_each_line_is():
    hunk = Hunk(b"", b"both\nfork\n", b"both\nupstream\n")
    assert signs(by_origin(hunk, b"both\nfork\nupstream\nnew\n", 9)) == " FU+"


def test_a_long_answer_folds_what_both_sides_have():
    shared, own = text(range(100)), text(range(100, 200))
    shown = by_origin(Hunk(b"", shared + own, shared), shared + own, 9)
    assert signs(shown) == f"   {GAP}   FF{GAP}" and shown[-1].text == "98 more lines"
