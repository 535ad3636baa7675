import pytest
from hypothesis import given
from hypothesis import strategies as st

from ifubot.formats.guards import Floors, find_guards

FLOORS = Floors.read("6.2", "6.1")
ROCM = "defined(USE_ROCM)"


def judged(path, text, floors=FLOORS):
    return [(g.line, g.is_dead(floors), g.reduced(floors)) for g in find_guards(path, text.encode())]


@pytest.mark.parametrize(
    ("path", "text", "dead", "reduced"),
    [
        ("a.cu", "#if ROCM_VERSION >= 60200", True, ROCM),
        ("a.cu", "#if ROCM_VERSION >= 7 * 10000 + 200", False, None),
        ("a.cu", "#if ROCM_VERSION >= (6 * 10000 + 1 * 100)", True, ROCM),
        ("a.cu", "#if ROCM_VERSION >= 7'02'00", False, None),
        ("a.sh", 'if [[ "$ROCM_VERSION" == "5.7"* ]]; then', True, "false"),
        ("a.sh", "if [[ $ROCM_VERSION == 6.* ]]; then", False, None),
        ("a.cu", "#if ROCM_VERSION > 60200", False, None),
        ("a.cu", "#if ROCM_VERSION <= 60200", False, None),
        ("a.cu", "#if ROCM_VERSION < 60200", True, f"!{ROCM}"),
        ("a.cu", "#if ROCM_VERSION == 60100", True, "0"),
        ("a.H", " #  elif (60000L <= ROCM_VERSION) // old", True, ROCM),
        ("a.h.in", f"#if !{ROCM} || ({ROCM} && ROCM_VERSION >= 50700)", True, "1"),
        ("a.cpp", f"#if !({ROCM} && ROCM_VERSION < 40100) && \\\n  !defined(APPLE)", True, "!defined(APPLE)"),
        (
            "a.cpp",
            f"#if CUDA_VERSION >= 11080 || {ROCM} && ROCM_VERSION >= 60000",
            True,
            f"CUDA_VERSION >= 11080 || {ROCM}",
        ),
        ("a.cpp", "#if ROCM_VERSION >= 50700 && ROCM_VERSION < 70000", False, f"{ROCM} && ROCM_VERSION < 70000"),
        ("a.cpp", "#if AT_ROCM_ENABLED() && ROCM_VERSION >= 50300", True, "AT_ROCM_ENABLED()"),
        ("a.cpp", "#if !(A > 1) && ROCM_VERSION >= 50300", True, f"{ROCM} && !(A > 1)"),
        ("a.cpp", "#if TORCH_HIP_VERSION >= 601", True, ROCM),
        ("a.cpp", "#if TORCH_HIP_VERSION >= 602", False, None),
        ("a.hip", "#if HIP_VERSION >= 60100000", True, ROCM),
        ("a.hip", "#if HIP_VERSION >= 60140091", False, None),
        (
            "a.hip",
            "#if ROCM_VERSION_MAJOR >= 6 && ROCM_VERSION_MINOR >= 1",
            False,
            f"{ROCM} && ROCM_VERSION_MINOR >= 1",
        ),
        ("a.cpp", "#define HAS_LT (ROCM_VERSION >= 50700)", True, ROCM),
        ("a.cpp", "if constexpr (ROCM_VERSION >= 70000) {", False, None),
        ("CMakeLists.txt", 'if(ROCM_VERSION_DEV VERSION_LESS "7.2.0")', False, None),
        ("a.cmake", 'IF (USE_ROCM AND # why\n  NOT "${ROCM_VERSION_DEV}" VERSION_LESS 6.2)', True, "USE_ROCM"),
        ("a.cmake", "elseif(ROCM_VERSION_DEV_INT LESS 60000 OR (A AND B))", True, "A AND B"),
        ("a.sh", "if [[ $(ver $ROCM_VERSION) -ge $(ver 5.3) ]]; then", True, "true"),
        ("a.sh", 'elif [[ $(ver "${ROCM_VERSION}") -lt $(ver 6.10) ]]; then', False, None),
        ("a.sh", 'if [[ "$ROCM_INT" -ge 60100 && -n "$A" ]] && [ -d x ]; then', True, '[[ -n "$A" ]] && [ -d x ]'),
        ("a.sh", "[ $ROCM_INT -lt 60000 ] && exit 1", True, "false"),
        ("a.sh", "if (( ROCM_INT >= 60200 )); then", True, "true"),
        ("Dockerfile", 'RUN if [ "$ROCM_VERSION" = "5.7" ]; then echo old; fi', True, "false"),
        ("a.py", "if ROCM_VERSION is not None and ROCM_VERSION >= (6, 0):", True, "ROCM_VERSION is not None"),
        ("a.py", "x = 1 if _get_torch_rocm_version() <= (6, 2) else 2", False, None),
        ("a.py", "elif not (5, 7) <= self.rocm_version < (7, 0):", False, "not self.rocm_version < (7, 0)"),
        ("a.py", "return rocm_version in [(5, 7), (6, 0)]", True, "False"),
        ("a.py", "assert rocm_version[0] > 5", True, "True"),
        ("a.py", "@skipIfRocmVersionLessThan((6, 2))", True, "False"),
        ("a.py", "@skipCUDAIfRocmVersionLessThan(version=(6, 3))", False, None),
        ("a.py", "@skip_if_rocm_ver_lessthan_multiprocess((6, 0))", True, "False"),
        ("a.py", "@skipIf(TEST_WITH_ROCM and parse(torch.version.hip) < parse('6.0'), 'old')", True, "False"),
    ],
)
def test_verdict_and_what_is_left(path, text, dead, reduced):
    assert judged(path, text) == [(1, dead, reduced)]
    assert judged(path, "\ufeff\r\n" + text.replace("\n", "\r\n") + "\r\n") == [(2, dead, reduced)]


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.cpp", '#endif // ROCM_VERSION >= 50700\n/*\n#if ROCM_VERSION < 1\n*/\nputs("ROCM_VERSION < 50000");'),
        ("a.cpp", 'auto s = R"x(\n#if ROCM_VERSION < 1\n)x";\n// goes on \\\n#if ROCM_VERSION < 2'),
        ("a.cpp", "#ifdef ROCM_VERSION\n#if MY_ROCM_VERSION > 3"),
        ("a.cmake", '# if(ROCM_VERSION_DEV VERSION_LESS 5)\nendif(ROCM_VERSION_DEV VERSION_LESS "5.0")'),
        ("a.sh", '# if [[ $ROCM_INT -ge 5 ]]\nif [[ -n "$ROCM_VERSION" ]]; then echo $ROCM_VERSION > 5; fi'),
        ("a.sh", r"""echo \" # [ $ROCM_INT -lt 60000 ] \"" """),
        ("a.cu", "#if ROCM_VERSION >= 7 * SCALE"),
        ("a.py", '"""\nif rocm_version < (5, 0):\n"""\n# rocm_version < (5, 0)\nif rocm_version < wanted: pass'),
        ("a.md", "#if ROCM_VERSION >= 50700"),
    ],
)
def test_what_is_no_guard(path, text):
    assert judged(path, text) == []


def test_every_test_in_plain_code_is_found_at_its_line():
    text = "f(); a = 60000 <=\n ROCM_VERSION; /* ;\n */ b = ROCM_VERSION > 70000 || ROCM_VERSION < 60000; g();"
    assert [(line, dead) for line, dead, _ in judged("a.c", text)] == [(1, True), (3, False), (3, True)]


def test_a_hip_test_needs_a_hip_floor():
    assert judged("a.cu", "#if TORCH_HIP_VERSION >= 305", Floors.read("7.0", None)) == [(1, False, None)]


def test_a_broken_python_file_still_shows_its_guards():
    assert judged("a.py", "print 'old'\nx = f(\n  rocm_version < (5, 0))\n") == [(3, True, "False")]


TESTS = st.builds(
    "ROCM_VERSION {} {}".format,
    st.sampled_from(["<", "<=", ">", ">=", "==", "!="]),
    st.sampled_from([60100, 60200, 60300]),
)
CONDITIONS = st.recursive(
    TESTS | st.sampled_from([ROCM, "A", "B"]),
    lambda inner: (
        inner.map("!({})".format)
        | st.builds(str.format, st.sampled_from(["{} && {}", "({} || {})", "{} || {}"]), inner, inner)
    ),
    max_leaves=6,
)


@given(CONDITIONS, st.booleans(), st.booleans())
def test_a_reduced_condition_means_the_same_in_every_supported_build(condition, a, b):
    def value(text, version):
        python = text.replace(ROCM, "ROCM_VERSION").replace("&&", "and").replace("||", "or")
        python = python.replace("!=", "<>").replace("!", " not ").replace("<>", "!=")
        return bool(eval(python.strip(), {"ROCM_VERSION": version, "A": a, "B": b}))

    for _, _, reduced in judged("a.c", f"#if {condition}"):
        for version in (0, 60200, 60201, 60300, 70000):
            assert value(reduced or condition, version) == value(condition, version)


@given(
    st.sampled_from(["a.c", "a.sh", "a.py", "a.cmake"]),
    st.lists(
        st.sampled_from(
            [*"()[]!\"'\\\n#;: ", "[[ ", " ]]", "#if ", "if ", "else", "fi", "&&", "ROCM_VERSION", " < ", "6"]
        )
    ),
)
def test_any_text_can_be_read(path, pieces):
    text = "".join(pieces)

    assert all(1 <= line <= text.count("\n") + 1 for line, _, _ in judged(path, text))
