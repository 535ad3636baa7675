import pytest
from hypothesis import given
from hypothesis import strategies as st

from ifubot.formats.hipify import parse
from ifubot.formats.hipify_shifts import shifts

DICT = b'M = {\n    "cudaFree" : ("hipFree", CONV_MEM, API_RUNTIME),\n    "std::max": ("::max")\n}\n'
V1 = b"""M = collections.OrderedDict(
    [
        (
            "cudaFree",
            ("hipFree", CONV_MEM, API_RUNTIME),  # why
        ),
        # a comment, with (brackets
        ('std::max', ("::max")),
    ]
)
"""
V2 = b'M: dict = OrderedDict([\n    ("cudaFree", "hipFree"),\n    ("std::max", "::max"),\n])'


def rebuilt(file):
    return b"".join(
        piece
        if isinstance(piece, bytes)
        else piece.opening + b"".join(e.lead + e.code + e.tail for e in piece.entries) + piece.footer + piece.closing
        for piece in file.pieces
    )


@pytest.mark.parametrize("saved", [bytes, lambda text: b"\xef\xbb\xbf" + text.replace(b"\n", b"\r\n")])
@pytest.mark.parametrize(("text", "numbers"), [(DICT, [2, 3]), (V1, [3, 8]), (V2, [2, 3])])
def test_every_shape_gives_the_same_entries(text, numbers, saved):
    file = parse(saved(text))

    assert [(e.key, e.target) for e in file.tables[0].entries] == [("cudaFree", "hipFree"), ("std::max", "::max")]
    assert [entry.line for entry in file.tables[0].entries] == numbers
    assert rebuilt(file) == saved(text)
    assert shifts(parse(V1), file) == []


def test_an_expression_is_read_and_not_run():
    text = b'raise SystemExit\nM = {"a.h": ("old.h" if exit(version) < (5, 2) else "new.h", CONV_INCLUDE)}\n'

    (entry,) = parse(text).tables[0].entries

    assert (set(entry.targets), entry.tags) == ({"old.h", "new.h"}, ("CONV_INCLUDE",))


def test_a_table_in_a_docstring_is_text():
    assert parse(b'"""\n' + V2 + b'\n"""\n').tables == []


@pytest.mark.parametrize("damage", [b"<<<<<<< fork\n", b'    ("a", "b")\n', b"    *OTHERS,\n", b"    (,\n"])
def test_a_damaged_table_is_named(damage):
    assert parse(V2.replace(b'    ("std', damage + b'    ("std')).unreadable == ("M",)


@given(
    st.sampled_from([DICT, V1, V2]), st.integers(0, 150), st.integers(0, 3), st.text("()[]{},:\"'#\\\n a", max_size=4)
)
def test_no_byte_is_lost_whatever_the_damage(text, at, cut, noise):
    text = text[:at] + noise.encode() + text[at + cut :]

    assert rebuilt(parse(text)) == text
