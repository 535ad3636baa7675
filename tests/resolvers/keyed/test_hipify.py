import ast
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ifubot.formats.hipify import parse
from ifubot.model import Hunk
from ifubot.resolvers.keyed import hipify
from ifubot.text import markers

SHAPES = {
    "dict": ("{} = {{\n", '    "{}": ("{}", {}),\n', "}\n"),
    "v1": ("{} = OrderedDict(\n    [\n", '        ("{}", ("{}", {})),\n', "    ]\n)\n"),
    "v2": ("{} = OrderedDict([\n", '    ("{}", "{}"),\n', "])\n"),
}


def file(shape, head="from .constants import API_RUNTIME, API_SPECIAL\n", **tables):
    """Entries are written `key:target[:tag]`, and comments `#text`."""
    opening, row, closing = SHAPES[shape]
    text = "" if shape == "v2" else head
    for name, entries in tables.items():
        rows = (
            f"{row[: row.index(row.strip())]}{e}\n" if e[0] == "#" else row.format(*e.split(":"), "API_RUNTIME")
            for e in entries.split()
        )
        text += "\n" + opening.format(name) + "".join(rows) + closing
    return text.encode()


def parts_of(base, fork, upstream):
    return hipify.merge(SimpleNamespace(base=base, fork=fork, upstream=upstream))


def settled(base, fork, upstream):
    return markers.render(parts_of(base, fork, upstream), markers.as_decided)


def notes(base, fork, upstream):
    parts = parts_of(base, fork, upstream)
    for side in ("fork", "upstream"):
        ast.parse(markers.render(parts, markers.as_side(side)))
    return [part.note for part in parts if isinstance(part, Hunk) and not part.decision]


@pytest.mark.parametrize(("old", "new"), [("dict", "dict"), ("dict", "v1"), ("v1", "v1"), ("v1", "v2"), ("v2", "v2")])
@pytest.mark.parametrize(
    ("base", "fork", "upstream", "expected"),
    [
        ({"M": "a:A b:B"}, {"M": "a:A x:X b:B"}, {"M": "a:A b:B x:X"}, {"M": "a:A b:B x:X"}),
        ({"M": "a:A b:B c:C"}, {"M": "a:Z c:C"}, {"M": "c:C b:B a:A"}, {"M": "c:C a:Z"}),
        ({"M": "a:A b:B c:C"}, {"M": "c:C a:A b:B"}, {"M": "a:A b:Z c:C"}, {"M": "c:C a:A b:Z"}),
        ({"M": "#old a:A"}, {"M": "#new a:A #end"}, {"M": "#old a:Z"}, {"M": "#new a:Z #end"}),
        ({"M": "a:A b:B a:C"}, {"M": "a:A b:B a:Z"}, {"M": "b:B a:C"}, {"M": "b:B a:Z"}),
        ({"M": "a:A b:B"}, {"M": "a:A x:X b:B"}, {"N": "a:A b:B"}, {"N": "a:A x:X b:B"}),
        ({"M": "a:A b:B"}, {"N": "a:A b:B"}, {"M": "a:A b:B y:Y"}, None),
        ({"M": "a:A", "N": "b:B"}, {"M": "a:A", "N": "b:Z"}, {"M": "a:A b:B"}, {"M": "a:A b:Z"}),
        (
            {"M": "a:A", "N": "b:B"},
            {"M": "a:A x:X", "N": "b:B"},
            {"M": "a:A", "N": "b:B x:X"},
            {"M": "a:A", "N": "b:B x:X"},
        ),
        ({"M": "a:A"}, {"M": "a:A", "OWN": "#why x:X"}, {"M": "a:A y:Y"}, {"M": "a:A y:Y", "OWN": "#why x:X"}),
        ({"M": "a:A", "N": "b:B"}, {"M": "a:A"}, {"M": "a:Z", "N": "b:B"}, {"M": "a:Z"}),
        ({"M": ""}, {"M": "x:X"}, {"M": "y:Y"}, {"M": "x:X y:Y"}),
    ],
)
def test_the_forks_changes_arrive_in_upstreams_shape(base, fork, upstream, expected, old, new):
    texts = file(old, **base), file(old, **fork), file(new, **upstream)
    if expected is None and old != new:  # the fork's new name and upstream's new brackets share a line
        assert parts_of(*texts) is None
    else:
        assert settled(*texts) == file(new, **(expected or {"N": "a:A b:B y:Y"}))


@pytest.mark.parametrize("new", ["v1", "v2"])
@pytest.mark.parametrize(
    ("fork", "upstream", "said"),
    [
        ({"M": "a:X b:B", "N": "c:C"}, {"M": "a:Y b:B", "N": "c:C"}, "maps `a` to `X`, and upstream to `Y`"),
        ({"M": "a:X b:B", "N": "c:C"}, {"M": "b:B", "N": "c:C"}, "changed `a`"),
        ({"M": "b:B", "N": "c:C"}, {"M": "a:Y b:B", "N": "c:C"}, "removed `a`"),
        ({"M": "a:A b:B x:X", "N": "c:C"}, {"M": "a:A b:B", "N": "c:C x:Y"}, "upstream's N to `Y`"),
        ({"M": "a:A b:B", "N": "c:C x:X"}, {"M": "a:A b:B"}, "added `x` to N, which upstream dropped"),
        ({"M": "a:A b:B", "N": "c:C x:X"}, {"M": "a:A b:B", "N": ""}, "added `x` to N, which upstream dropped"),
        ({"M": "a:A b:B"}, {"M": "a:A b:B", "N": "c:C y:Y"}, "dropped N"),
        ({"M": "a:A b:B", "N": "c:C", "OWN": "x:X"}, {"M": "a:A b:B x:Y", "N": "c:C"}, "maps `x`"),
    ],
)
def test_what_goes_to_a_person(fork, upstream, said, new):
    (note,) = notes(file("v1", M="a:A b:B", N="c:C"), file("v1", **fork), file(new, **upstream))

    assert said in note


def test_a_special_repeat_is_safe_in_v1_and_would_override_in_v2():
    base, fork = file("v1", M="a:A", S="s:S"), file("v1", M="a:A", S="s:S a:Z:API_SPECIAL")

    assert notes(base, fork, file("v1", M="a:A y:Y", S="s:S")) == []
    assert "maps `a` to `Z`" in notes(base, fork, file("v2", M="a:A", S="s:S"))[0]


def test_an_entry_whose_constant_is_gone_goes_to_a_person():
    base, fork = file("v1", M="a:A"), file("v1", M="a:A x:X:API_SPECIAL")

    assert "needs API_SPECIAL" in notes(base, fork, file("v1", "from .constants import API_RUNTIME\n", M="a:A"))[0]


def test_an_expression_whose_variable_is_gone_goes_to_a_person():
    base = file("v1", "rocm_version = (0, 0)\n", M="a:A")
    fork = base.replace(b'"A"', b'"A" if rocm_version < (6, 0) else "B"')

    assert "needs rocm_version" in notes(base, fork, file("v2", M="a:A"))[0]


def test_a_remark_on_an_entry_survives_upstreams_new_target_and_shape():
    base = file("v1", M="a:A")

    merged = settled(base, base.replace(b")),", b")),  # slow"), file("v2", M="a:Z"))

    assert merged == file("v2", M="a:Z").replace(b'"),', b'"),  # slow')


def test_code_around_the_tables_is_merged_or_left_to_a_person():
    base, upstream = (file("v2", M=entries) + b"\nALL = [M]\n" for entries in ("a:A", "a:A y:Y"))
    fork = base + b"ALL.reverse()\n"

    assert settled(base, fork, upstream) == upstream + b"ALL.reverse()\n"
    assert len(notes(base, base.replace(b"[M]", b"(M,)"), upstream.replace(b"[M]", b"[M, {}]"))) == 1


def test_a_file_that_both_sides_added_is_not_doubled():
    upstream = file("v1", M="a:A")
    fork = upstream.replace(b"\n\n", b'\n\n"""Mappings."""\n', 1)

    assert markers.render(parts_of(b"", fork, upstream), markers.as_suggested) == fork


def test_each_side_may_add_a_table_at_the_same_place():
    merged = settled(file("v2", M="a:A"), file("v2", M="a:A", OWN="x:X"), file("v2", M="a:A", NEW="y:Y"))

    assert merged == file("v2", M="a:A", OWN="x:X", NEW="y:Y")


def test_a_change_that_both_sides_made_is_reported_as_settled(fork, merge):
    texts = file("v2", M="a:A b:B"), file("v2", M="a:X b:B"), file("v2", M="a:X b:Y")
    fork.diverge(*({"cuda_to_hip_mappings.py": text} for text in texts))
    branch = merge().json["branch"]

    assert fork.read(branch, "cuda_to_hip_mappings.py") == texts[2]
    assert [hunk.decision.resolver for hunk in parts_of(*texts)] == ["hipify"]


def test_a_last_entry_gets_the_comma_that_it_needs():
    base = b'M = {"a": "A"}\n'

    merged = settled(base, b'M = {"a": "A", "x": "X"}\n', b'M = {"y": "Y", "a": "A"}\n')

    assert ast.literal_eval(merged.decode().removeprefix("M = ")) == {"y": "Y", "a": "A", "x": "X"}


@pytest.mark.parametrize("sides", [(0, 1, 2), (1,), (2,)])
def test_line_endings_and_a_byte_order_mark_survive(sides):
    def saved(text):
        return b"\xef\xbb\xbf" + text.replace(b"\n", b"\r\n")

    texts = file("v1", M="a:A"), file("v1", M="a:A x:X"), file("v2", M="y:Y a:A")

    merged = settled(*(saved(text) if side in sides else text for side, text in enumerate(texts)))

    assert merged == saved(file("v2", M="y:Y a:A x:X"))


@pytest.mark.parametrize(
    "fork", [file("v2", M="a:A"), file("v1", M="a:A").replace(b"    ]", b"    *MORE]"), b"x = 1\n"]
)
def test_a_file_that_the_fork_reshaped_or_broke_is_declined(fork):
    assert parts_of(file("v1", M="a:A"), fork, file("v1", M="a:A y:Y")) is None


def test_a_file_with_a_nul_is_declined():
    texts = file("v1", M="a:A"), file("v1", M="a:X"), file("v1", M="a:Y")

    assert parts_of(*(text + b"# \0N\n" for text in texts)) is None


TABLES = st.dictionaries(st.sampled_from("abcdef"), st.sampled_from("XYZ"), min_size=1)


@given(TABLES, TABLES, TABLES, st.sampled_from([("dict", "v1"), ("v1", "v1"), ("v1", "v2"), ("v2", "v2")]))
def test_each_key_is_merged_three_ways(base, fork, upstream, shapes):
    sides = zip((base, fork, upstream), (shapes[0], *shapes), strict=True)
    texts = [file(shape, M=" ".join(map(":".join, table.items()))) for table, shape in sides]
    clashes = {key for key in "abcdef" if len({base.get(key), fork.get(key), upstream.get(key)}) == 3}
    wanted = {key: (upstream if base.get(key) == fork.get(key) else fork).get(key) for key in "abcdef"}

    merged = parse(markers.render(parts_of(*texts), markers.as_side("fork")))

    assert sorted((e.key, e.target) for e in merged.tables[0].entries) == [pair for pair in wanted.items() if pair[1]]
    assert len(notes(*texts)) == len(clashes)
