import pytest
from hypothesis import given
from hypothesis import strategies as st

from ifubot.text.safety import for_terminal


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("größe\tx\n", "größe\tx\n"),
        ("\x1b[2J\r\udcff\u202e", "\\x1b[2J\\r\\xff\\u202e"),
        ("a\n  ::error::b ##[group]", "a\n  :\u200b:error::b #\u200b#[group]"),
        ("https://me:p@ss@example.com/a@b", "https://***@example.com/a@b"),
        ("token s3cret-value", "token ***"),
    ],
)
def test_what_is_shown(text, shown, monkeypatch):
    monkeypatch.setenv("GH_TOKEN", "s3cret-value\n")
    assert for_terminal(text) == shown


@given(st.text(st.characters(codec=None) | st.sampled_from(":\n ")))
def test_any_text_can_be_printed_and_holds_no_command(text):
    shown = for_terminal(text)
    assert b"\x1b" not in shown.encode() and not any(line.lstrip().startswith("::") for line in shown.split("\n"))
