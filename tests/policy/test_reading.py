import contextlib
import json
import subprocess

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ifubot.errors import InputError
from ifubot.policy.matching import compile_globs
from ifubot.policy.reading import read_document
from ifubot.policy.schema import Document, Keep, Patch, Rule

POLICY = """\
extends: default
rocm: {floor: 6.4, target: 7.10}
keep_workflows: true
rules:
  - id: größe
    paths: [docs/größe.txt]
    resolve: upstream
    reason: >
      Two
      lines.
"""


def read(text):
    return read_document("p.yaml", text if isinstance(text, bytes) else text.encode()).values


@pytest.mark.parametrize(
    "content",
    [
        POLICY,
        POLICY.replace("\n", "\r\n"),
        POLICY.replace("\n", "\r"),
        POLICY.encode("utf-8-sig"),
        POLICY.replace("\n", "\r\n").encode("utf-16"),
        POLICY.rstrip(),
        f"---\n{POLICY}...\n",
        POLICY.replace(": ", ":\t"),
        POLICY.replace("upstream", "Upstream  ").replace("true", "YES"),
        POLICY + "patches:\n  # - file: old.diff\ngithub: ~\nkeep: null\n",
    ],
)
def test_a_policy_reads_the_same_however_it_was_saved(content):
    rule = Rule(id="größe", paths=("docs/größe.txt",), resolve="upstream", reason="Two lines.")
    rocm = {"floor": "6.4", "target": "7.10"}
    assert read(content) == {"extends": "default", "rocm": rocm, "keep_workflows": True, "rules": (rule,)}


@pytest.mark.parametrize(
    ("text", "line", "advice"),
    [
        ("\nrule: []", 2, "Did you mean 'rules'?"),
        ("Extends: default", 1, "Did you mean 'extends'?"),
        ("fork:\n  brnch: x", 2, "Did you mean 'branch'?"),
        ("rules:\n- id: a\n  resolve: upsteam", 3, "Did you mean 'upstream'?"),
        ("rules:\n- id: a\n  kinds:\n  - deleted_by_fork", 4, "Did you mean 'deleted-by-fork'?"),
        ("rules:\n- id: a\n  resolve: {requirements: {prefer: {numpy: frok}}}", 3, "Did you mean 'fork'?"),
        ("rules:\n- id: a\n  resolve: {}", 3, "either `requirements` or `command`"),
        ("rules:\n- id: a\n  hunk: x\n  scope: file", 2, "single hunks"),
        ("rules:\n- id: a\n- id: a", 3, "two rules have the id 'a'"),
        ("rules:\n- paths: [a]", 2, "needs 'id'"),
        ("rules:\n- id: a\n  paths:\n  resolve: fork", 3, "'paths' has no value"),
        ("rules:\n- id: a\n  paths: ~", 3, "'paths' has no value"),
        ("rules:\n- id: null", 2, "'id' has no value"),
        ("rules:\n- id: a\n  hunk: '(a'", 3, "missing )"),
        ("rules:\n- id: a\n  hunk: '((a{999}){999}){999}'", 3, "RE2"),
        ("keep:\n- paths: a.txt", 2, "takes a list"),
        ("keep:\n- paths: [*.txt]", 2, "in quotes"),
        ("keep:\n- paths:\n  - *requirements", 3, "in quotes"),
        ("keep:\n- paths:\n  - test\n  - !test/keep.py", 4, "in quotes"),
        ("keep:\n- paths: [./a.txt]", 2, "start with /"),
        ("keep:\n- paths: [c10\\cuda]", 2, "write / between"),
        ("keep:\n- paths: ['a[']", 2, "matches no path"),
        ("keep:\n- paths: ['[z-a]']", 2, "a path pattern"),
        (f"keep:\n- paths: ['{'*a' * 600}']", 2, "longer than 1,000"),
        ("coupled: [[/a.txt, b.txt]]", 1, "exact paths"),
        ("keep_workflows: ture", 1, "Did you mean 'true'?"),
        ("rocm: {floor: '6,4'}", 1, "such as 6.4"),
        ("rocm: {floor: ６.４}", 1, "such as 6.4"),
        ("github: {board: {owner: a, number: one}}", 1, "whole number"),
        ('fork: {branch: "a\\0"}', 1, "NUL"),
        ("fork: {}\nfork: {}", 2, "given twice"),
        ("fork:\n\tbranch: x", 2, "not tabs"),
        ("rocm: {}\nfork:\xa0{branch: x, repo: y}", 2, "no-break spaces"),
        ("fork: {}\n---\nfork: {}", 2, "one document"),
        ("fork: {<<: x}", 1, "'<<' takes"),
        ("fork: &a {<<: *a}", 1, "names no value"),
        ("- a", 1, "keys and values"),
        ("\n# größe".encode("latin-1"), 2, "Save it as UTF-8"),
        ("rules: " + "[\n" * 100_000, 20, "nested more than 20"),
    ],
    ids=lambda value: repr(value)[:40],
)
def test_a_mistake_names_the_file_the_line_and_the_remedy(text, line, advice):
    with pytest.raises(InputError) as refusal:
        read(text)
    assert str(refusal.value).startswith(f"p.yaml:{line}: ") and advice in str(refusal.value)


def test_null_is_no_value_unless_quoted():
    assert read("fork: {repo: ~, branch: 'null'}") == {"fork": {"repo": None, "branch": "null"}}


def test_anchors_and_merge_keys():
    values = read(
        "keep: [{paths: &pins [a, b]}]\n"
        "rules:\n- &one {id: one, paths: *pins, resolve: fork}\n- &two {id: two, resolve: manual, class: pin}\n"
        "- {<<: [*one, *two], id: three}"
    )
    assert values["rules"][2] == Rule(id="three", paths=("a", "b"), resolve="fork", category="pin")


@pytest.mark.parametrize(
    "text",
    [
        "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 9}]\n" for n in range(30)),
        "a0: &a0 {x: y}\n" + "".join(f"a{n + 1}: &a{n + 1} {{<<: [*a{n}, *a{n}]}}\n" for n in range(60)),
        f"trusted_hosts: [&a {'x' * 100_000}, {'*a,' * 5_000}]",
        "#" * 1_000_001,
    ],
    ids=["aliases", "merge keys", "long values", "size"],
)
def test_what_would_grow_past_the_limits_is_refused(text):
    with pytest.raises(InputError, match="the limit for a policy"):
        read(text)


def test_a_pattern_that_would_backtrack_is_answered():
    assert not compile_globs(("*a" * 100 + "b",))("a" * 250)


def test_patterns_match_as_git_has_them(tmp_path):
    paths = ["a.txt", "d/a.txt", "d/e/a.txt", "d/b.py", "e/d", "a b", "é.txt", "d/new\nline", "[x]", "-x", "#x"]
    subprocess.run(["git", "init", "-q", tmp_path], check=True)
    for globs in (
        "a.txt",
        "/a.txt",
        "d/",
        "/d",
        "d/*",
        "**/e/*",
        "d/**/a.txt",
        "*.txt|!d/a.txt",
        "[ab].*",
        r"\[x]",
        "*",
    ):
        (tmp_path / ".gitignore").write_text(globs.replace("|", "\n"))
        asked = "".join(f"{path}\0" for path in paths).encode()
        found = subprocess.run(["git", "check-ignore", "-z", "--stdin"], cwd=tmp_path, input=asked, capture_output=True)
        assert [*filter(compile_globs(tuple(globs.split("|"))), paths)] == found.stdout.decode().split("\0")[:-1], globs


_KEYS = [field.encode_name for record in (Document, Rule, Keep, Patch) for field in msgspec.structs.fields(record)]
_VALUES = st.recursive(
    st.none() | st.text(max_size=6) | st.sampled_from(["fork", "6.4", "true"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from([*_KEYS, "<<"]), inner, max_size=2),
    max_leaves=6,
)


@given(st.sampled_from(Document.__struct_fields__), _VALUES)
def test_any_structure_is_read_or_refused(key, value):
    with contextlib.suppress(InputError):
        assert read(json.dumps({key: value})).keys() <= {key}


@given(
    st.integers(0, len(POLICY)), st.integers(0, 5), st.binary(max_size=3) | st.text("&*!<:-[]{}'\"\n\t?%|", max_size=4)
)
def test_any_damage_is_read_or_refused(at, cut, noise):
    content, noise = POLICY.encode(), noise if isinstance(noise, bytes) else noise.encode()
    with contextlib.suppress(InputError):
        assert read(content[:at] + noise + content[at + cut :]).keys() <= set(Document.__struct_fields__)


@given(st.text("a/*?[]!^-\\ #é:.\n", max_size=8))
def test_any_path_pattern_is_usable_or_refused(glob):
    with contextlib.suppress(InputError):
        (keep,) = read(json.dumps({"keep": [{"paths": [glob]}]}))["keep"]
        assert compile_globs(keep.paths)("a/\udcff\n") in (True, False)
