import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ifubot.formats.demands import clashes
from ifubot.policy.schema import RequirementsOptions, Resolve
from ifubot.resolvers.keyed import requirements
from ifubot.resources import BUNDLED
from tests.resolvers.keyed.texts import run

OLD, NEW = ' ; python_version < "3.12"', ' ; python_version >= "3.12"'
FROM_39 = 'a==2.0 ; python_version == "3.9"|a==2.1 ; python_version > "3.9"'


def merged(*texts, **options):
    """`|` stands for a line break."""
    status, text = run(requirements, *(text and text.replace("|", "\n") + "\n" for text in texts), **options)
    return status, text.removesuffix("\n").replace("\n", "|")


@pytest.mark.parametrize(
    ("base", "fork", "upstream", "expected"),
    [
        ("a==1|b==1", "a==2|b==1", "a==1|b==2", "a==2|b==2"),
        ("a|b|c", "a|c", "a|b|d|c", "a|d|c"),
        ("a", "a|f", "a|u", "a|f|u"),
        ("a|b", "n==1|a|b", "a|b|N>=1", "a|b|n==1"),
        ("c|b==1|a", "c|b==2|a", "a|b==1|c", "a|b==2|c"),
        ("a>=70", "a>=70.1,<80", "a>=70.1,<82", "a>=70.1,<80"),
        ("a>=1", "a>=3.31.4", "a>=3.27", "a>=3.31.4"),
        ("a>=1", "a>=2", "a==3", "a==3"),
        ("a>=1", "a>=1, <3", "a>=2", "a>=2, <3"),
        ("a>=1", "a>=1,!=2.5", "a>=2,<4", "a>=2,!=2.5,<4"),
        ("a>=4", "a==4.14.1", "a>=4.10.0", "a==4.14.1"),
        ("a==1", "a==2.0", "A == 2", "A==2.0"),
        ("", FROM_39, "a", FROM_39),
        ("a<2", FROM_39, "a", FROM_39),
        ("a>=1", f"a==2{OLD}|a>=1{NEW}", "a>=1.5", f"a==2{OLD}|a>=1.5{NEW}"),
        ("a>=1", "a>=1,<9", f"a>=2{OLD}|a>=3{NEW}", f"a>=2,<9{OLD}|a>=3,<9{NEW}"),
        (f"a==1{OLD}|a==2{NEW}", f"a==1.1{OLD}|a==2{NEW}", f"a==1{OLD}|a==2.1{NEW}", f"a==1.1{OLD}|a==2.1{NEW}"),
        (f"a==1{OLD}|b|a==2{NEW}", f"a==3{OLD}|b|a==2{NEW}", f"a==1{OLD}|b|a==4{NEW}", f"a==3{OLD}|b|a==4{NEW}"),
        ("a>=1|b", f"a==2{OLD}|b|a==3{NEW}", "a>=2|b", f"a==2{OLD}|a==3{NEW}|b"),
        ("a==1", "a[x]==1", "a==2", "a[x]==2"),
        ("a[x]", "a[x,y]", "a[z]", "a[y,z]"),
        ("a_b>=1", "a_b==2", "A-B>=1", "A-B==2"),
        ("a>=1  # old", "a==2  # old", "a>=1  # new", "a==2  # new"),
        ("a>=1", "a==2 # own", "a>=2 # floor", "a==2 # own # floor"),
        ("a<80 # why", "a>=70,<80 # why", "a<82", "a>=70,<80 # why"),
        ("a # why", "a==1 # why", "a", "a==1"),
        ("a|b", "a|# about b|b", "a|n|b", "a|n|# about b|b"),
        ("a|b", "a|# own|n|b", "a|b|n", "a|# own|n|b"),
        ("a|b", "-r x.txt|a|b", "a|b|-r x.txt|c", "a|b|-r x.txt|c"),
        ("-r x.txt|a", "-r y.txt|a", "-r x.txt|a==1", "-r y.txt|a==1"),
        ("# top|a", "# top|f", "# top|u", "# top|f|u"),
        ("a|#A", "a|#A||f|#Description: f", "a|#A||u|#Description: u", "a|#A||f|#Description: f||u|#Description: u"),
        ("a||b|#B||c|#C", "a||c|#C", "a||b|#B", "a"),
        ("#A|a==1||#B|b", "#A|a==2||#B|b", "#B|b||#A|a==1", "#B|b||#A|a==2"),
        ("z||a>=1|#Pinned versions: 1", "z||a==3|#Pinned versions: 3", "z||a>=2|#Pinned versions: 2|#more",
         "z||a==3|#Pinned versions: 3|#more"),
        ("a==1", "", "", ""),
    ],
)  # fmt: skip
def test_resolves(base, fork, upstream, expected):
    assert merged(base, fork, upstream) == ("resolved", expected)


@pytest.mark.parametrize(
    ("base", "fork", "upstream", "suggested"),
    [
        ("a>=4.10", "a==4.14.1", "a>=4.15", "a>=4.15"),
        ("a==1", "a==3", "a==2", "a==3"),
        ("a==1", "a==2", "a==3", "a==3"),
        ("a", "a<2", "a>=2", "a>=2"),
        ("a==1", "a==2", f"a==1{OLD}", f"a==1{OLD}"),
        ("a", f"a==1{OLD}|a==2{NEW}", "a>=2", "a>=2"),
        ("a", f"a==2{NEW}", "a>=2", f"a==2{NEW}"),
        ("a==1|b", "a==2|b", "b", "b"),
        ("a==1|b", "# a==1|b", "a==2|b", "# a==1|b"),
        ("a|b", "a # needed|b", "b", "b"),
        ("a==1", "a @ https://example.com/a.zip", "a==2", "a @ https://example.com/a.zip"),
        ("git+https://example.com/a@1", "git+https://example.com/a@2", "git+https://example.com/a@3",
         "git+https://example.com/a@2"),
        ("a>=1", "a==2 --hash=sha256:aa", "a>=2", "a==2 --hash=sha256:aa"),
        ("a", "-i https://example.com/f|a", "a|--index-url https://example.com/u", "a|-i https://example.com/f"),
        ("-r x.txt|a", "-r f.txt|a", "-r u.txt|a", "-r u.txt|a"),
        ("# old|a", "# own|a", "# new|a", "# new|a"),
    ],
)  # fmt: skip
def test_leaves_to_a_person(base, fork, upstream, suggested):
    assert merged(base, fork, upstream) == ("suggested", suggested)


@pytest.mark.parametrize(("fork", "upstream"), [("a_b==2|c", "a-b==3|c"), ("a_b==2|c", "a-b>=2|c"), ("a_b==2|c", "c")])
def test_the_policy_may_prefer_a_side(fork, upstream):
    resolve = Resolve(requirements=RequirementsOptions(prefer={"A.B": "upstream"}))
    assert merged("a-b==1|c", fork, upstream, resolve=resolve) == ("resolved", upstream)


def test_the_catalogue_shows_what_happens():
    page = (BUNDLED / "docs/formats.md").read_text()
    rows = re.findall(r"^\| `(.+?)` \| `(.+?)` \| `(.+?)` \| (Suggested: )?`(.+?)` \|", page, re.MULTILINE)
    assert rows
    for *texts, suggested, result in rows:
        assert merged(*texts) == ("suggested" if suggested else "resolved", result)


def test_declines_a_file_without_requirements():
    assert run(requirements, "some prose\n", "our prose\n", "new prose\n") is None


def test_declines_lines_that_end_in_a_lone_cr():
    assert run(requirements, "a\r# b\rb\r", "a==1\r# b\rb\r", "a\r# b\rb==1\r") is None


FORMS = {
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "bom": lambda text: "\ufeff" + text,
    "unended": lambda text: text.removesuffix("\n"),
    "all": lambda text: "\ufeff" + text.removesuffix("\n").replace("\n", "\r\n"),
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("sides", [(0, 1, 2), (1,), (2,)])
@pytest.mark.parametrize(
    "texts",
    [("a>=1\nb\n", "a==2\nb\nf\n", "a>=2\nb\nu\n", "a==2\nb\nf\nu\n"), ("a\nb\nc\n", "b\nc\n", "a\nb\n", "b\n")],
)
def test_a_files_form_survives_whichever_side_chose_it(form, sides, texts):
    inputs = [FORMS[form](text) if side in sides else text for side, text in enumerate(texts[:3])]
    assert run(requirements, *inputs) == ("resolved", FORMS[form](texts[3]))


def test_mixed_line_endings_survive():
    assert run(requirements, "a\r\nb\nc\r\n", "a==1\r\nb\nc\r\n", "a\r\nb==1\nc\r\n")[1] == "a==1\r\nb==1\nc\r\n"


SPECIFIERS = st.sampled_from(["", "==1", "==2", ">=1", ">=2", "<2", ">=1,<3"])
FILES = st.dictionaries(st.sampled_from("abcde"), SPECIFIERS, min_size=1)


@given(FILES, FILES, FILES, st.booleans())
def test_no_change_is_lost_and_comments_stay_with_their_package(base, fork, upstream, in_blocks):
    def text(file):
        entries = (f"{name}{versions}\n" + f"#about {name}\n\n" * in_blocks for name, versions in file.items())
        return "".join(entries) + "# end\n"

    status, result = run(requirements, text(base), text(fork), text(upstream))
    found = {line[0]: line[1:] for line in result.splitlines() if line[:1].isalpha()}
    assert not clashes(result.encode())
    assert not in_blocks or result == text(found) or result == "\n" + text(found)
    for name in "abcde":
        old, own, new = (file.get(name) for file in (base, fork, upstream))
        if old in (own, new) or own == new:
            assert found.get(name) == (new if own == old else own)
        elif None in (own, new) or {own, new} in ({"==1", "==2"}, {"==1", ">=2"}, {"<2", ">=2"}, {"<2", "==2"}):
            assert status == "suggested"


@pytest.mark.parametrize(
    ("steps", "status"),
    [
        ([("a==2", "Bump a"), ("a==3", "Bump a again")], "resolved"),
        ([("a==2", "Bump a"), ("a==1", "Undo it"), ("a==3", "Bump a")], "suggested"),
        ([("a==2", "Bump a"), ("a==1.5", "Downgrade a")], "suggested"),
    ],
)
def test_upstream_wins_once_it_has_moved_on_from_the_forks_pin(fork, merge, steps, status):
    fork.start({"requirements.txt": "a==1\n"})
    fork.commit("develop", {"requirements.txt": "a==2\n"})
    for line, message in steps:
        fork.commit("upstream", {"requirements.txt": line + "\n"}, message)
    report = merge().json
    assert [conflict["status"] for conflict in report["conflicts"]] == [status]
    assert status != "resolved" or fork.read(report["merge_tree"], "requirements.txt") == b"a==3\n"
