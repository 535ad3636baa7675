import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from ifubot.formats.requirements import parse


@pytest.mark.parametrize(
    ("text", "name", "comment"),
    [
        (b"Typing_Extensions>=4.10.0rc1\n", "typing-extensions", b""),
        (b'\xef\xbb\xbfnumpy == 2.0.2.1 ; python_version < "3.12"  # why\r\n', "numpy", b"  # why"),
        (b"ruamel.yaml[jinja2]", "ruamel-yaml", b""),
        (b"six==1.17 \\\n    --hash=sha256:ab \\\n    --hash=sha256:cd\n", "six", b""),
        (b"theme @ git+https://example.com/theme.git@abc#subdirectory=x # pinned\n", "theme", b" # pinned"),
        (b"-e git+https://example.com/theme.git@abc#egg=Sphinx_Theme\n", "sphinx-theme", b""),
        (b"git+ssh://git@example.com/theme.git@abc\n", "git+ssh://git@example.com/theme.git", b""),
        (b"https://example.com/torch-2.9.0-py3-none-any.whl\n", "torch", b""),
        (b"-r common.txt # shared\n", "", b" # shared"),
        (b"--extra-index-url https://example.com/simple\n", "", b""),
        (b"#numpy==2 \\\n", "", b"#numpy==2 \\"),
        (b"not a requirement\n", "", b""),
        (b"deep ; " + b"(" * 1500 + b"\n", "", b""),
    ],
)
def test_reads_each_kind_of_line(text, name, comment):
    [line] = parse(text)
    assert (line.name, line.comment) == (name, comment)


@given(st.lists(st.sampled_from([b"a", b"==1", b"\\", b"\n", b"\r\n", b" #", b";", b"\xff", b"-e ", b"x://y"])))
def test_lines_join_into_the_file(pieces):
    text = b"".join(pieces)
    assert b"".join(line.text for line in parse(text)) == text


@given(st.lists(st.sampled_from(["a", "B7", "-", "_", ".", " ", ",", "==", ">=", "<", "!=", "~=", "1", "1.2", "*"])))
@example(["a", ">=", "1.2", ",", " ", "<", "1"])
def test_a_line_has_a_name_exactly_where_packaging_reads_one(pieces):
    text = "a" + "".join(pieces)
    try:
        name = canonicalize_name(Requirement(text).name)
    except InvalidRequirement:
        name = ""
    [line] = parse(text.encode())
    assert " --" in text or (line.name, bool(line.requirement)) == (name, bool(name))
