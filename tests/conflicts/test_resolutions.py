from hypothesis import given
from hypothesis import strategies as st

from ifubot.conflicts.resolutions import resolutions
from ifubot.model import Hunk

TEXT = st.lists(st.sampled_from([b"a\n", b"b\r\n", b"}\n", b"\n"]), max_size=3).map(b"".join)


def context(number):
    return b"".join(b"context %d.%d\n" % (number, line) for line in range(4))


def file(middles):
    return (context(-1), *(part for number, middle in enumerate(middles) for part in (middle, context(number))))


@given(st.lists(st.tuples(st.builds(Hunk, TEXT, TEXT, TEXT), TEXT), max_size=5))
def test_any_answer_between_untouched_lines_is_read_back(cases):
    answers = [answer for _, answer in cases]
    assert resolutions(file(hunk for hunk, _ in cases), b"".join(file(answers))) == answers


def test_an_edit_close_to_a_hunk_hides_only_that_answer():
    final = b"".join(file([b"one\n", b"two\n"])).replace(b"context 1.1", b"edited")
    assert resolutions(file([Hunk(b"b\n", b"f\n", b"u\n")] * 2), final) == [b"one\n", None]
