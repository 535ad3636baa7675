import pytest

from ifubot.formats.versions import in_range


@pytest.mark.parametrize(
    ("version", "versions", "inside"),
    [("7.10", "<7.2", False), ("7", "<7.0.1", True), ("6.3.1", "==6.3", True), ("6.4", ">= 6.3, != 6.4", False)],
)
def test_ranges(version, versions, inside):
    assert in_range(version, versions) is inside
