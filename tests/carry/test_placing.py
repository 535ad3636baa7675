"""Reading patches and placing their hunks, as values."""

import difflib
import hashlib
import io
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ifubot.carry.patches.applying import apply_diffs
from ifubot.carry.patches.patch_file import read_patch
from ifubot.carry.patches.placing import MismatchError
from ifubot.errors import InputError
from ifubot.formats.versions import in_range
from ifubot.model import File, Signature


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


MAIL = (
    "From 1111111111111111111111111111111111111111 Mon Sep 17 00:00:00 2001\n"
    "From: =?UTF-8?q?Zo=C3=AB?= <zoe@example.com>\nDate: Mon, 9 Dec 2024 11:24:29 -0130\n"
    "Subject: [PATCH 1/2] [ROCm] A long\n subject\n\nWhy.\n- a list\n---\n f | 2\n\n"
    "diff --git a/f b/f\nindex 1234567..89abcde 100644\n" + unified("a\n", "b\n") + "-- \n2.39.5\n\n"
)


def test_a_mail_gives_author_and_message():
    patch = read_patch("fix", MAIL.encode())
    assert patch.author == Signature("Zoë", "zoe@example.com", 1733748869, "-0130")
    assert patch.message == "[ROCm] A long subject\n\nWhy.\n- a list"


def test_two_mails_on_one_file():
    series = MAIL + MAIL.replace("-a\n+b\n", "-b\n+c\n")
    assert patched(series, "a\n") == patched(series, "c\n") == "c\n"


@given(st.lists(st.sampled_from([*MAIL.splitlines(True), "\\ No newline\n", '--- "a/\\\n', "new mode 1\n", "\r\n"])))
def test_any_text_is_a_patch_or_an_input_error(rows):
    with suppress(InputError):
        assert read_patch("fix", "".join(rows).encode()).paths


@pytest.mark.parametrize("hunk", ["@@ -1 +1 @@\n-a\n+b\n+c\n", "@@ -1,2 +1,2 @@\n-a\n+b\n", "@@ -5,0 +6 @@\n+b\n"])
def test_a_hunk_that_cannot_be_trusted_is_refused(hunk):
    with pytest.raises(InputError, match="The patch fix is broken"):
        read_patch("fix", f"--- a/f\n+++ b/f\n{hunk}".encode())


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


@pytest.mark.parametrize(
    ("version", "versions", "inside"),
    [("7.10", "<7.2", False), ("7", "<7.0.1", True), ("6.3.1", "==6.3", True), ("6.4", ">= 6.3, != 6.4", False)],
)
def test_ranges(version, versions, inside):
    assert in_range(version, versions) is inside
