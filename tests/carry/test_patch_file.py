from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ifubot.carry.patches.patch_file import read_patch
from ifubot.errors import InputError
from ifubot.model import Signature
from tests.carry.test_placing import patched, unified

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
