from hypothesis import given
from hypothesis import strategies as st

from ifubot.branch.hunks import CurrentFile
from ifubot.branch.masking import Masks
from ifubot.model import Hunk
from ifubot.text import markers

LINES = st.lists(st.sampled_from([b"a\n", b"b\n", b"}\n", b"\n"]), max_size=3).map(b"".join)
HUNKS = st.lists(st.builds(Hunk, LINES, LINES, LINES), min_size=1, max_size=4)


@given(st.lists(st.sampled_from([b"<<<<<<< a\n", b"=======\n", b">>>>>>> b\r\n", b">>>>>>>", b"x\n"])).map(b"".join))
def test_masking_loses_nothing(content):
    masks = Masks()
    assert masks.reveal(masks.hide(content)) == content


@given(HUNKS, st.data())
def test_hunks_can_be_settled_in_any_order(hunks, data):
    parts = tuple(part for number, hunk in enumerate(hunks) for part in (hunk, b"}\nbetween %d\n\n" % number))
    content, left = markers.render(parts, lambda hunk: None), set(range(len(hunks)))
    for index in data.draw(st.permutations(sorted(left))):
        content = CurrentFile(parts, content).with_answers({index: hunks[index].fork})
        left.remove(index)
        assert {i for i, place in enumerate(CurrentFile(parts, content).places) if place.marked} == left
    assert content == markers.render(parts, lambda hunk: hunk.fork)
