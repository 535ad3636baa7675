import re

import pytest

from ifubot.text.prose import STRING, blanked, prose


def test_an_escaped_quote_opens_no_string():
    assert re.findall(STRING, rb"""echo {\"k\":1} "a \" b" \'""") == [rb'"a \" b"']


@pytest.mark.parametrize(
    ("language", "text", "code"),
    [
        ("c++", b'a // b \\\nc\nd /* e\n */ R"x(")x" f', [b"a", b"d", b"R", b"f"]),
        ("python", b"a '''b\n'c''' d # e\n\"#\" f", [b"a", b"d", b"f"]),
        ("shell", b"a <<END\nb\nEND\nd 'x\ny' # e\nf", [b"a", b"d", b"f"]),
        ("cmake", b'a #[[b\nc]] d "x\ny" f', [b"a", b"d", b"f"]),
    ],
)
def test_only_code_is_left_and_on_its_own_line(language, text, code):
    left = blanked(text, prose(language))
    assert left.split() == code and left.count(b"\n") == text.count(b"\n")
