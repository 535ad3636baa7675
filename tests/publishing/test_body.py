import pytest
from hypothesis import given
from hypothesis import strategies as st

from ifubot.github.values import MAX_BODY
from ifubot.publishing import body

NEW, OLD = "1234567" + "a" * 33, "b" * 40
PIECES = ["text", "\n", "\r\n", " ", "<!-- ifubot:end -->", "<!--", "-->", "rocm_base: ", OLD, "~~", "é"]
peoples_text = st.lists(st.sampled_from(PIECES)).map("".join)


@pytest.mark.parametrize(
    "text",
    [
        f"rocm_base: {NEW}",
        f"rocm_base: {NEW[:7]}\r\n",
        f"**rocm_base:** `{NEW.upper()}`",
        f"rocm_base: {OLD}\nrocm_base: {NEW}",
        f"rocm_base: ~~{OLD}~~ {NEW}",
        f"rocm_base: [{NEW[:9]}](https://example.com/commit/{NEW})",
    ],
)
def test_a_right_value_is_left_however_it_is_written(text):
    assert body.with_commit(text, "rocm_base", NEW) == text


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("", f"rocm_base: {NEW}"),
        ("Notes\n", f"Notes\n\nrocm_base: {NEW}"),
        (f"rocm_base: {OLD}\r\nNotes", f"rocm_base: {NEW}\r\nNotes"),
        (f"rocm_base: ~~{NEW}~~\nNotes", f"rocm_base: ~~{NEW}~~\nrocm_base: {NEW}\nNotes"),
        (f"~~rocm_base: {NEW}~~", f"~~rocm_base: {NEW}~~\n\nrocm_base: {NEW}"),
        (f"rocm_base: {OLD} (was tested)", f"rocm_base: {OLD} (was tested)\nrocm_base: {NEW}"),
    ],
)
def test_only_a_bare_value_is_replaced(text, expected):
    assert body.with_commit(text, "rocm_base", NEW) == expected


def test_the_report_supplies_no_field():
    assert body.field(body.with_report("", lambda room: "ifu_source_branch: copied"), "ifu_source_branch") is None


@given(peoples_text, peoples_text)
def test_peoples_text_survives_and_a_second_edit_changes_nothing(above, below):
    first = above + body.with_report("", lambda room: "first") + below
    second = body.with_report(first, lambda room: "second")
    assert second == above + body.with_report("", lambda room: "second") + below
    assert body.edited_report(second.replace("\n", "\r\n")) is None
    completed = body.with_commit(second, "rocm_base", NEW)
    assert body.field(completed, "rocm_base") == NEW
    assert body.with_commit(completed, "rocm_base", NEW) == completed


def test_a_report_that_lost_its_end_marker_is_peoples_text():
    broken = body.with_report("", lambda room: "first").replace("<!-- ifubot:end -->", "Notes")
    again = body.with_report(body.with_report(broken, lambda room: "second"), lambda room: "third")
    assert again.startswith(broken) and "second" not in again and "third" in again


@pytest.mark.parametrize("length", [0, 60_000, MAX_BODY - 100, MAX_BODY])
def test_the_report_gives_way_to_people(length):
    text = body.with_report("p" * length, lambda room: "r" * room)
    text = body.with_asked(body.with_commit(text, "upstream_main", NEW), ["lead"])
    assert text.startswith("p" * length) and len(text) <= MAX_BODY
