"""Each kind of conflict without markers, from draft to a passing gate and through an update."""

import pytest

from tests.branch.ifu import BRANCH, text
from tests.history import Special

LONG = text("a", "b", "c")
KINDS = {
    "renamed twice": ({"a": LONG}, {"a": None, "f": LONG}, {"a": None, "u": LONG}),
    "renamed and deleted": ({"a": LONG}, {"a": None, "f": LONG}, {"a": None}),
    "file and directory": ({}, {"d": "file\n"}, {"d/inner": "inner\n"}),
    "directory moved": ({"d/a": LONG}, {"d/new": "new\n"}, {"d/a": None, "e/a": LONG}),
    "link and file": ({"a": "a\n"}, {"a": Special("120000", "target")}, {"a": "u\n"}),
    "binary": ({"a": "\0b"}, {"a": "\0f"}, {"a": "\0u"}),
    "submodule": tuple({"m": Special("160000", digit * 40)} for digit in "123"),
}


@pytest.mark.parametrize("side", ["fork", "upstream"])
@pytest.mark.parametrize("kind", KINDS)
def test_a_side_that_was_taken_stays_taken(ifu, kind, side):
    base, fork, upstream = KINDS[kind]
    left = ifu.start({**base, "other": "x\n"}, fork, upstream).json["conflicts"]
    while left := [conflict["path"] for conflict in left if conflict["status"] != "resolved"]:
        assert ifu.resolve("take", side, left[0]).status < 2
        left = ifu.check().json["conflicts"]
    settled = ifu.head
    if kind != "directory moved":  # where both sides' changes stay
        assert not ifu.fork.git("diff", side.replace("fork", "develop"), BRANCH, "--", ":!.ifubot")
    ifu.fork.commit("develop", {"later": "x\n"})
    assert ifu.merge().status == 0
    assert ifu.fork.git("diff", "--name-only", settled, BRANCH) == b"later\n"
