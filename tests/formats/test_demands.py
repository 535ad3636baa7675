import itertools

import pytest
from hypothesis import given
from hypothesis import strategies as st
from packaging.specifiers import SpecifierSet
from packaging.version import Version

from ifubot.formats.demands import clashes, satisfiable, within

GRID = [Version(".".join(map(str, release))) for release in itertools.product(range(4), repeat=3)]
CLAUSES = st.one_of(
    st.builds("{}{}.{}".format, st.sampled_from(["==", "!=", "<", "<=", ">", ">=", "~="]), *[st.integers(1, 2)] * 2),
    st.sampled_from(["==1.*", "!=1.2.*", "~=1.1.1"]),
)
RANGES = st.lists(CLAUSES, max_size=3).map(",".join).map(SpecifierSet)


@given(RANGES, RANGES)
def test_ranges_compare_as_trying_every_version_would(inner, outer):
    admitted = list(inner.filter(GRID))
    assert satisfiable(inner) == bool(admitted)
    if admitted:
        assert within(inner, outer) == all(version in outer for version in admitted)


@pytest.mark.parametrize(
    ("inner", "outer", "expected"),
    [
        ("==2.9.0+rocm7", "==2.9.0", True),
        ("==2.9.0", "==2.9.0+rocm7", False),
        ("==1.0rc1", ">=1.0", False),
        ("==1.1rc1", ">=1.0", True),
        (">=1.0rc1", ">=1.0", False),
        ("==4.12.2.0", ">4.12.1.9", True),
        ("==1.0.post1", "<=1.0", False),
    ],
)
def test_unusual_versions(inner, outer, expected):
    assert within(SpecifierSet(inner), SpecifierSet(outer)) is expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a==1\nA>=2", [("a", 2, "contradicting")]),
        ("a>2,<1", [("a", 1, "contradicting")]),
        ("a_b\nc\na-b>=1", [("a-b", 3, "doubled")]),
        ('a==1; python_version < "3.12"\na==2; python_version >= "3.12"', []),
        ('a==1; python_version <= "3.12"\na==2; "3.12" <= python_version', [("a", 2, "contradicting")]),
        ('a==1; python_full_version < "3.12.4"\na==2; python_version == "3.12"', [("a", 2, "contradicting")]),
        ('a==1; sys_platform == "win32"\na==2; platform_system != "Windows"', []),
        ('a==1; platform_machine != "s390x"\na==2; platform_machine != "riscv64"', [("a", 2, "contradicting")]),
        ('a==1; os_name ~= "posix"\na==2; os_name == "nt"', []),
    ],
)
def test_clashes_are_found_per_environment(text, expected):
    assert clashes(text.encode()) == expected
