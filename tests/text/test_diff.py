from hypothesis import given
from hypothesis import strategies as st

from ifubot.text.diff import edits, lines, tokens, widen

ITEMS = st.lists(st.sampled_from([bytes([letter]) for letter in b"abcdefgh"]), max_size=14)


@given(ITEMS, ITEMS)
def test_edits_turn_the_old_into_the_new(old, new):
    changes, made = edits(old, new), list(old)
    for edit in reversed(changes):
        made[edit.start : edit.end] = new[edit.new_start : edit.new_end]
    assert made == new and bool(changes) == (old != new)
    assert widen(changes, 0, len(old)) == (0, len(new))


@given(st.binary())
def test_lines_and_tokens_lose_no_byte(text):
    assert b"".join(lines(text)) == text == b"".join(tokens(text))
    assert not any(b"\n" in line[:-1] for line in lines(text))
