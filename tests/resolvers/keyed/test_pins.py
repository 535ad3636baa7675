import pytest
from hypothesis import given
from hypothesis import strategies as st

from ifubot.resolvers.keyed import pins
from tests.resolvers.keyed.texts import run

FULL = "0123456789abcdef0123456789abcdef01234567"


@pytest.mark.parametrize(
    ("base", "fork", "upstream", "expected"),
    [
        ("aaaaaaa\n", "bbbbbbb\n", "ccccccc\n", ("suggested", "bbbbbbb\n")),
        ("v2.9.1\n", "v2.9.2\n", "v2.10.0\n", ("suggested", "v2.10.0\n")),
        ("aaaaaaa\n", f"{FULL[:9]}\n", f"{FULL}\n", ("resolved", f"{FULL}\n")),
        ("1.2.3\n", "1.2.30\n", "1.2.300\n", ("suggested", "1.2.300\n")),
        ("aaaaaaa", "bbbbbbb", "aaaaaaa\n", ("resolved", "bbbbbbb\n")),
        ("aaaaaaa\n", "aaaaaaa \n", "ccccccc\n", ("resolved", "ccccccc\n")),
        ("aaaaaaa\n", "# why\naaaaaaa\n", "ccccccc\n", ("resolved", "# why\nccccccc\n")),
        ("a==1\nb==1\n", "a==2\nb==1\n", "a==1\nb==2\n", ("resolved", "a==2\nb==2\n")),
        ("a>=1\n", "a==2\n", "a>=2\n", ("resolved", "a==2\n")),
        ("0.1\nrocm6\n", "0.2\nrocm6\n", "0.1\nrocm7\n", None),
    ],
)
def test_pin_files(base, fork, upstream, expected):
    assert run(pins, base, fork, upstream) == expected


ROWS = st.dictionaries(
    st.tuples(st.sampled_from(["ubuntu", "centos"]), st.sampled_from(["apex", "torchvision"])),
    st.sampled_from(["aaa", "bbb", "ccc"]),
    min_size=1,
)


@given(ROWS, ROWS, ROWS)
def test_related_commits_merge_row_by_row(base, fork, upstream):
    def rows(file):
        return [f"{os}|pytorch|{name}|main|{pin}|https://example.com/{name}\n" for (os, name), pin in file.items()]

    status, text = run(pins, *("".join(rows(file)) for file in (base, fork, upstream)))
    keys = {*base, *fork, *upstream}
    if any(len({base.get(key), fork.get(key), upstream.get(key)}) == 3 for key in keys):
        assert status == "suggested"
    else:
        wanted = {key: (upstream if fork.get(key) == base.get(key) else fork).get(key) for key in keys}
        assert status == "resolved"
        assert sorted(text.splitlines(True)) == sorted(rows({key: pin for key, pin in wanted.items() if pin}))


def module(name, path=None, url="x", more=""):
    return f'[submodule "{name}"]\n\tpath = {path or name}\n\turl = {url}\n{more}'


@pytest.mark.parametrize(
    ("fork", "upstream", "expected"),
    [
        (module("a") + module("f"), module("a") + module("u"), ("resolved", module("a") + module("f") + module("u"))),
        (module("a", url="f"), module("a", "moved"), ("resolved", module("a", "moved", "f"))),
        (
            module("a", url="f"),
            module("a").replace("\t", "  "),
            ("resolved", module("a", url="f").replace("\tp", "  p")),
        ),
        (module("a", url="f"), module("a", url="u"), ("suggested", module("a", url="f"))),
        (module("a", url="f"), module("u"), ("suggested", module("u"))),
        (
            module("a") + module("own", "n"),
            module("a") + module("n"),
            ("suggested", module("a") + module("own", "n")),
        ),
    ],
)
def test_gitmodules_merge_by_section_and_setting(fork, upstream, expected):
    assert run(pins, module("a"), fork, upstream, ".gitmodules") == expected
