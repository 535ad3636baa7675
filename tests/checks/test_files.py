import pytest
from hypothesis import given
from hypothesis import strategies as st

from ifubot.checks.files import Candidate, check_files

NOTES = ("doubled-import", "doubled-constant")
BROKEN = [
    ("a.txt", "one\n>>>>>>> upstream\n", "conflict-marker", ">>>>>>> upstream", 2),
    ("a.txt", "one\n=======\ntwo\n", "conflict-marker", "=======", 2),
    ("a.py", "x = 1\n||||||| base\n", "conflict-marker", "|||||||", 2),
    ("a.md", "<<<<<<< fork\nTitle\n=======\nOther\n>>>>>>> upstream\n", "conflict-marker", "<<<<<<<", 1),
    ("a.rst", "A long sentence.\n=======\nAnother.\n", "conflict-marker", "=======", 2),
    ("a.py", "from a import (\n    b,\nimport c\n", "syntax", "Python", None),
    ("a.py", "if True:\n\tx = 1\n        y = 2\n", "syntax", "tabs", 3),
    ("a.py", "print(end='', end='')\n", "syntax", "end", 1),
    ("a.py", "x = 1\nreturn x\n", "syntax", "return", 2),
    ("a.py", "def f():\n    return os.sep + os.sep\n", "undefined-name", "`os`", 2),
    ("a.py", "__all__ = ['gone']\n", "undefined-name", "`gone`", 1),
    ("a.py", "def f(): pass\nf()\ndef f(): pass\n", "redefined", "`f`", 3),
    ("a.py", "class T:\n    def test(self): pass\n    def test(self): pass\n", "redefined", "T.test", 3),
    ("a.py", "from a import f\ndef f(): pass\n", "redefined", "`f`", 2),
    ("a.py", "LIMIT = 1\nLIMIT = 2\n", "redefined", "LIMIT", 2),
    ("a.py", "LIMIT = 1\nLIMIT = 1\n", "doubled-constant", "LIMIT", 2),
    ("a.py", "import os\nimport sys\nimport os\n", "doubled-import", "`os`", 3),
    ("a.py", "x = {\n'k': 1,\n'k': 2}\n", "doubled-key", "`k`", 3),
    ("a.py", "a = 1\n__all__ = ['a', 'a']\n", "doubled-export", "`a`", 2),
    ("a.py", "import enum\nclass E(enum.Enum):\n    A = 1\n    B = 1\n", "doubled-enum-value", "`B` and `A`", 4),
    ("a.py", "import enum\nclass E(enum.Enum):\n    A = 1\n    A = 2\n", "doubled-enum-value", "E.A", 4),
    ("a.yml", "a: [1\nb: 2\n", "syntax", "YAML", 2),
    ("a.yml", "a:\n  k: 1\n  k: 2\n", "doubled-key", "`k`", 3),
    ("a.yml", "a: *gone\n", "undefined-name", "gone", 1),
    ("a.yaml", "- func: add()\n- func: sub()\n- func: add()\n", "doubled-key", "add()", 3),
    ("a.json", '{"a": 1}\n"b": 2\n', "syntax", "JSON", 2),
    ("a.json", '{"k": 1,\n"k": 2}\n', "doubled-key", "`k`", 2),
    ("a.toml", "a = \n", "syntax", "TOML", 1),
    ("a.toml", "k = 1\nk = 2\n", "doubled-key", "`k`", 2),
    ("a.toml", "[t]\n[t]\n", "doubled-key", "[t]", 2),
    ("related_commits", "ubuntu|pytorch|apex|main\n", "syntax", "six fields", 1),
    ("related_commits", "ubuntu|pytorch|apex|main|a1|url\nubuntu|pytorch|apex|main|b2|url\n", "doubled-key", "apex", 2),
    (".gitmodules", '[submodule "ck"]\n\tpath = ck\n[submodule "ck"]\n', "doubled-key", "`ck`", 3),
    ("cuda_to_hip_mappings.py", 'M = {\n    "cuA": "hipA",\n    "cuA": "hipB",\n}\n', "doubled-key", "`cuA`", 3),
    ("requirements/test.txt", "six\nSix\n", "doubled-requirement", "`six`", 2),
    ("a.cu", "int a;\n#ifdef USE_ROCM\nint b;\n", "syntax", "#if", 2),
    ("a.h", "#if A\n#else\n#else\n#endif\n", "syntax", "#else", 3),
    ("a.h", "int a;\n#endif\n", "syntax", "#endif", 2),
    ("a.h.in", "#cmakedefine A\n#endif\n", "syntax", "#endif", 2),
    ("a.cpp", "void f() {\n  int n = 1;\n  { int n = 2; }\n  int n = 3;\n}\n", "redefined", "`n`", 4),
    ("a.cpp", "void f() {\n  switch (t) {\n  case A: break;\n  case A: g();\n  }\n}\n", "redefined", "`case A`", 4),
    ("a.bzl", "def f(): pass\ndef f(): pass\n", "redefined", "`f`", 2),
    (".clang-format", "ColumnLimit: 80\nColumnLimit: 100\n", "doubled-key", "`ColumnLimit`", 2),
    ("requirements.in", "six\nSix\n", "doubled-requirement", "`six`", 2),
    (".ci/requirements/pip/macos.txt", "six\nSix\n", "doubled-requirement", "`six`", 2),
    ("pyproject.toml", '[project]\ndependencies = ["six<1",\n"six>1"]\n', "contradicting-requirement", "`six`", 3),
    ("a.cpp", "void f() {\n  if (a) {\n}\n", "syntax", "`{`", 1),
    ("a.cu", "void f() {\n  g(1,, 2);\n}\n", "syntax", "g(1,, 2)", 2),
    ("a.cu", "#if A\n#else\nint n = 1 +* / 2;\n#endif\n", "syntax", "int n", 3),
    ("a.cpp", "int f(int a) { return 1; }\nint f(int b) { return 2; }\n", "redefined", "`f`", 2),
    ("a.cpp", "namespace n {\nstruct S {};\nstruct S {};\n}\n", "redefined", "`S`", 3),
    ("a.cpp", "TEST(Blas, Gemm) {}\nTEST(Blas, Gemm) {}\n", "redefined", "Gemm", 2),
    ("a.h", "#define N 1\n#define N 2\n", "redefined", "`N`", 2),
    ("a.h", "#define N 1\n#define N 1\n", "doubled-constant", "`N`", 2),
    ("a.h", '#include "b.h"\n#include "b.h"\n', "doubled-import", "b.h", 2),
    ("a.h", "enum class E {\n  A,\n  B,\n  A\n};\n", "doubled-enum-value", "`A`", 4),
    ("a.h", "enum E : int {\n  A = 0x10, // a\n  B = 1 << 4,\n};\n", "doubled-enum-value", "`B` and `A`", 3),
    ("CMakeLists.txt", "IF(A)\nforeach(b c)\nendforeach()\n", "syntax", "if()", 1),
    ("a.cmake", "set(A\nset(B)\n", "syntax", "`(`", 1),
    ("a.cmake", "macro(m)\nendmacro()\nmacro(m)\nendmacro()\n", "redefined", "`m`", 3),
    ("a.sh", "if a; then\n  b\nfi\nfi\n", "syntax", "`fi`", 4),
    ("a.sh", "f() {\n  a\n}\nfunction f {\n  b\n}\n", "redefined", "`f`", 4),
]
SOUND = [
    ("a.rst", "=======\nInstall\n=======\n\nUsage\n=======\n"),
    ("a.md", "A long title\n=======\n"),
    ("a.py", '"""\nExample\n=======\n"""\n'),
    ("a.py", "try:\n    import a\nexcept ImportError:\n    def a(): pass\nN = 1\nN = N + 1\n"),
    ("a.py", "class C:\n    @property\n    def x(self): pass\n    @x.setter\n    def x(self, v): pass\n"),
    ("a.py", "def t():\n    def f(): pass\n    f()\n    def f(): pass\n    f()\n"),
    ("a.py", "import a.b\nimport a.c\nfrom d import *\nprint(anything)\n"),
    ("a.yml", "a: &x {k: 1}\nb: {<<: *x, k: !Ref k}\n---\na: 1\n"),
    ("a.json", '[{"k": 1}, {"k": 2}]'),
    ("a.cpp", "auto s = R\"(\n#if {\n)\"; // (\nchar c = '{'; /* #endif */\nint n = 1'000;\n"),
    ("a.cpp", "#if A\n#define N 1\nint f() { return 1; }\n#else\n#define N 2\nint f() { return 2; }\n#endif\n"),
    ("a.cpp", "int f(int a) { return 1; }\nint f(long a) { return 2; }\n#define N 1\n#undef N\n#define N 2\n"),
    ("a.h", "enum E {\n  A = PACK(x, y, 1),\n  B = PACK(x, y, 2),\n#if R\n  C = 1,\n#else\n  C = 1,\n#endif\n};\n"),
    ("a.cpp", "void f() {\n  if (a ||\n#if R && \\\n  S\n      b ||\n#endif\n      c) {\n  } else {\n  }\n}\n"),
    ("a.cpp", "#if A\nint f() { return 1; }\n#endif\n#if !A\nint f() { return 2; }\n#endif\n"),
    ("a.cu", "__global__ void k(int* p) {}\nvoid f() { k<<<1, 2>>>(0); }\n"),
    ("a.sh", "cat <<EOF\nif {\nEOF\necho done # fi\nfor a in ${#b}; do if c; then d; else e; fi; done\n"),
    ("a.cmake", '# if(\nmessage("(")\nif(A)\nelseif(B)\nelse()\nendif()\n'),
    ("a.bin", "\0\n<<<<<<< fork\n"),
]


def check(path, merged, base=b"", fork=b"", upstream=b""):
    return check_files([Candidate(path, merged, base, fork, upstream)])[0]


@pytest.mark.parametrize("saved", [lambda text: text, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
def test_each_fault_is_one_finding_that_names_it(saved):
    found = check_files([Candidate(path, saved(text).encode(), b"", b"", b"") for path, text, *_ in BROKEN])
    for (path, text, kind, name, line), findings in zip(BROKEN, found, strict=True):
        assert [(f.path, f.kind, f.blocking) for f in findings] == [(path, kind, kind not in NOTES)], text
        assert name in findings[0].message and line in (None, findings[0].line), findings


@pytest.mark.parametrize("side", ["fork", "upstream"])
def test_a_fault_that_a_parent_had_is_not_reported(side):
    parents = [{"fork": b"", "upstream": b"", side: text.encode()} for _, text, *_ in BROKEN]
    candidates = [Candidate(c[0], c[1].encode() + b"\n", b"", **p) for c, p in zip(BROKEN, parents, strict=True)]
    assert check_files(candidates) == [[]] * len(BROKEN)


def test_sound_files_pass():
    assert check_files([Candidate(path, text.encode(), b"", b"", b"") for path, text in SOUND]) == [[]] * len(SOUND)


def test_a_second_marker_is_new_though_a_parent_had_one():
    assert [f.line for f in check("a", b"=======\n\n=======\n", fork=b"=======\n")] == [3]


def test_faults_that_each_side_brought_add_up():
    assert not check("a", b"=======\n\n=======\n", b"\n", b"=======\n\n", b"\n=======\n")


def test_syntax_newer_than_this_python_is_still_checked():
    parent = b"type Size = int\n"
    assert [f.kind for f in check("a.py", parent + b"def f(:\n", parent, parent, parent)] == ["syntax"]


def test_ruff_settings_around_the_user_change_nothing(tmp_path, monkeypatch):
    (tmp_path / "ruff.toml").write_text('builtins = ["configured"]\n')
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("RUFF_OUTPUT_FILE", str(tmp_path / "out"))
    assert [f.kind for f in check("a.py", b"configured\n")] == ["undefined-name"]


def test_deep_nesting_and_alias_bombs_do_not_hide_other_faults():
    deep = b"[" * 20_000 + b"]" * 20_000
    bomb = "a0: &a0 [x]\n" + "".join(f"a{n}: &a{n} [{f'*a{n - 1}, ' * 9}]\n" for n in range(1, 30))
    awkward = {
        "a.json": deep,
        "a.yml": deep,
        "b.yml": bomb.encode(),
        "a.toml": b"a = " + deep,
        "b.toml": b"a." * 50_000 + b"a = 1",
        "a.py": b"x = 1" + b"+1" * 100_000,
        "a.cpp": b"namespace a {" * 20_000 + b"}" * 20_000,
    }
    *others, last = check_files([Candidate(p, t, b"", b"", b"") for p, t in (*awkward.items(), ("b.py", b"lost\n"))])
    assert {finding.kind for findings in others for finding in findings} == {"unchecked"}
    assert [finding.kind for finding in last] == ["undefined-name"]


PIECES = st.sampled_from([line for _, text, *_ in BROKEN + SOUND for line in text.splitlines(keepends=True)])


@given(st.sampled_from(["a.cu", "a.yml", "a.json", "a.toml", "a.sh", "a.cmake", "a.rst"]), st.lists(PIECES))
def test_any_text_gets_findings_on_its_own_lines_and_none_beside_itself(path, pieces):
    text = "".join(pieces).encode()
    assert all(0 <= finding.line <= text.count(b"\n") + 2 for finding in check(path, text))
    assert not check(path, text, fork=text)


FUNCTIONS = "".join(f"int f{n}() {{\n  return {n};\n}}\n" for n in range(4))
METHODS = "".join(f"  {line}\n" for line in FUNCTIONS.splitlines())


@pytest.mark.parametrize(
    ("path", "around", "between", "own", "theirs"),
    [
        ("a.py", "{}", "pass\n" * 6, "def été():\n    return 1\n", "def été():\n    return 2\n"),
        ("a.cu", "{}", FUNCTIONS, "void k(int n) {\n  g(n);\n}\n", "void k(int m) {\n  h(m);\n}\n"),
        ("a.h", "class A {{\n{}}};\n", METHODS, "  int warp_;\n", "  int warp_;\n"),
        ("a.cpp", "void f() {{\n{}}}\n", "  g();\n" * 6, "  int warp = 64;\n", "  int warp = 32;\n"),
        ("a.cpp", "void f() {{\n  switch (t) {{\n{}  }}\n}}\n", "  g();\n" * 6, "  case T::HIP:\n", "  case T::HIP:\n"),
    ],
)
def test_what_the_sides_define_far_apart_is_doubled(path, around, between, own, theirs):
    versions = (own + between + theirs, between, own + between, between + theirs)
    (found,) = check_files([Candidate(path, *(around.format(text).encode() for text in versions))])
    assert [finding.kind for finding in found] == ["redefined"]
