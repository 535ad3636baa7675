from hypothesis import given
from hypothesis import strategies as st

from ifubot.model import Hunk
from ifubot.text import markers

TEXT = st.lists(st.sampled_from([b"a\n", b"b\r\n", b"\n", b"\xff\n", b"=" * 31 + b"\n", b"<<<<<<<\n"])).map(b"".join)
SIGNS = [b"<<<<<<< x\n", b"||||||| x\n", b"=======\n", b"=======\r\n", b">>>>>>> x\n", b">>>>>>> x", b"a\n"]


@given(TEXT, st.lists(st.tuples(st.builds(Hunk, TEXT, TEXT, TEXT), TEXT), max_size=3))
def test_what_is_rendered_is_parsed_back(lead, rest):
    parts = tuple(filter(None, [lead, *(part for pair in rest for part in pair)]))
    assert markers.parse(markers.render(parts, markers.as_decided)) == parts


@given(st.lists(st.sampled_from(SIGNS), max_size=12).map(b"".join))
def test_broken_markers_lose_no_text(text):
    kept = markers.render(markers.parse(text), lambda hunk: hunk.fork + hunk.base + hunk.upstream)
    assert kept.count(b"a\n") == text.count(b"a\n")


def test_narrowing_renames_markers_and_leaves_underlines():
    underline = b"=" * 20 + b"\r\n"
    wide = b"%s 1f2e:a\r\nf\r\n%s 3d4c\r\nb\r\n%s\r\nu\r\n%s 5b6a\r\n" % tuple(bytes([sign]) * 20 for sign in b"<|=>")
    assert markers.size_in(underline, 20) is None and markers.size_in(wide, 19) == 20
    plain = markers.marked(Hunk(b"b\r\n", b"f\r\n", b"u\r\n"), b"\r\n")
    assert markers.narrowed(underline + wide + underline, 20) == underline + plain + underline
