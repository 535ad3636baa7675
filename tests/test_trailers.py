import os

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ifubot.errors import InputError
from ifubot.trailers import read_trailers, with_trailers


@given(st.text(), st.lists(st.text() | st.binary().map(os.fsdecode)))
def test_any_value_is_read_back(message, values):
    written = with_trailers(message, [("Unsettled", value) for value in values])
    assert read_trailers(written, "Unsettled") == values
    assert read_trailers(written.replace("\n", "\r\n"), "Unsettled") == values


@pytest.mark.parametrize("gap", ["\n\n", "\r\n\r\n", "\n \n"])
def test_only_the_last_paragraph_counts(gap):
    assert read_trailers(f"Subject{gap}Ifubot-Resolve: quoted{gap}Ifubot-Resolve: a\n", "Resolve") == ["a"]


def test_a_broken_quote_is_plain_text():
    assert read_trailers('Subject\n\nIfubot-Resolve: "a', "Resolve") == ['"a']


def test_a_newer_format_is_refused():
    with pytest.raises(InputError, match="newer ifubot"):
        read_trailers("Subject\n\nIfubot-Format: 2\n", "Resolve")
