import pytest

from ifubot.model import Hunk
from ifubot.report.hunks import gist, placed
from ifubot.text import markers
from tests.report.results import typical


def test_a_hunks_line_is_that_of_its_marker():
    conflict = typical().merge.conflicts[1]
    lines = markers.render(conflict.parts, markers.as_decided).splitlines()
    assert lines[list(placed(conflict))[1].line - 1] == b"<<<<<<< fork"


@pytest.mark.parametrize(
    ("fork", "text", "said"),
    [
        (b"f\n", b"", "no lines"),
        (b"", b"", "no lines, as in the fork"),
        (b"", b"u\n", "upstream's lines"),
        (b"f\n", b"f\n", "the fork's lines"),
        (b"f\n", b"u\nf\n", "upstream's lines, then the fork's"),
        (b"f\ng\n", b"f\nu\ng\n", "lines from both sides"),
        (b"f\n", b"n\n", "a new version"),
    ],
)
def test_an_answer_is_named_by_where_its_lines_come_from(fork, text, said):
    assert gist(Hunk(b"b\n", fork, b"u\n"), text) == said
