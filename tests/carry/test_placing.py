import difflib
import hashlib
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ifubot.carry.patches.applying import apply_diffs
from ifubot.carry.patches.patch_file import read_patch
from ifubot.carry.patches.placing import MismatchError
from ifubot.model import File


def unified(before, after):
    return "".join(difflib.unified_diff(io.StringIO(before).readlines(), io.StringIO(after).readlines(), "a/f", "b/f"))


def patched(patch, text):
    edits = apply_diffs(read_patch("fix", patch.encode()).diffs, {"f": File(text.encode())})
    return edits["f"].content.decode() if edits else text


TEXTS = st.lists(st.sampled_from(["a\n", "b\n", "\n", "-- x\n", "++ y\n", "@@ z\n", "é\f\n"]), max_size=25).map("".join)


@given(TEXTS, TEXTS)
def test_a_patch_turns_its_own_source_into_its_result(before, after):
    if before != after:
        source = hashlib.sha1(b"blob %d\0%s" % (len(before.encode()), before.encode())).hexdigest()
        assert patched(f"diff --git a/f b/f\nindex {source[:7]}..1234567\n{unified(before, after)}", before) == after


@given(st.lists(st.integers(0, 39), min_size=1, unique=True), st.integers(0, 9))
def test_shifted_lines_take_a_patch_once(edited, shift):
    before = "".join(f"line {number}\n" for number in range(-3, 43))
    after = "".join(f"line {n}\n" * (n not in edited) + f"new {n}\n" * (n in edited) * (n % 3) for n in range(-3, 43))
    patch, top = unified(before, after), "top\n" * shift
    assert patched(patch, top + before) == patched(patch, top + after) == top + after


BODY = "".join(f"  step {number};\n" for number in range(7))
MENDED = BODY.replace("step 3", "step three")
PATCH = unified(f"void one() {{\n{BODY}}}\n", f"void one() {{\n{MENDED}}}\n")


def test_the_heading_chooses_between_twins():
    patch = PATCH.replace(" @@\n", " @@ void one() {\n")
    text = f"void two() {{\n{BODY}}}\nvoid one() {{\n{BODY}}}\n"
    result = f"void two() {{\n{BODY}}}\nvoid one() {{\n{MENDED}}}\n"
    assert patched(patch, text) == patched(patch, result) == result


@pytest.mark.parametrize("first", [BODY.replace("step 4", "other"), f"  moved;\n{BODY}"])
def test_a_twin_is_never_patched_instead(first):
    with pytest.raises(MismatchError, match="look-alike"):
        patched(PATCH, f"void one() {{\n{first}}}\nvoid two() {{\n{BODY}}}\n")
