import pytest

IF, ELSE, END = "#if ROCM_VERSION >= 50700\n", "#else\nold();\n#endif\n", "#endif\n"
MIDDLE = "".join(f"step{number}();\n" for number in range(9))


@pytest.fixture
def outcome(fork, merge, tmp_path):
    """The merged file, if this resolver settled it."""

    def run(path, base, own, upstream, floor="6.0"):
        policy = tmp_path / "policy.yaml"
        policy.write_text("extends: default\n" + (f"rocm: {{floor: {floor}}}\n" if floor else ""))
        fork.diverge({path: base}, {path: own}, {path: upstream})
        report = merge("--policy", policy).json
        (conflict,) = report["conflicts"]
        if conflict["status"] == "resolved" and "'dead-guard'" in str(conflict):
            return fork.read(report["merge_tree"], path).decode()

    return run


@pytest.mark.parametrize(
    ("path", "base", "upstream"),
    [
        ("a.inc", f"{IF}edit();\n{MIDDLE}{END}", f"edit();\n{MIDDLE}"),
        ("a.inc", f"{IF}edit(1);\n{MIDDLE}edit(2);\n{ELSE}", f"edit(1);\n{MIDDLE}edit(2);\n"),
        ("a.inc", "#if ROCM_VERSION < 50700\nold();\n#else\nedit();\n#endif\n", "edit();\n"),
        ("a.inc", f"{IF}edit();\n{END}", "#ifdef USE_ROCM\nedit();\n#endif\n"),
        ("a.inc", f"{IF}#if ROCM_VERSION >= 60000\nedit();\n{END}{ELSE}".replace("\n", "\r\n"), "edit();\r\n"),
        ("a.sh", "if [[ $ROCM_INT -ge 50700 ]]; then\n  if a; then b; fi\n  edit\nfi\n", "if a; then b; fi\nedit\n"),
        ("a.cmake", "if(ROCM_VERSION_DEV VERSION_LESS 5.7)\n  old()\nelse()\n  edit()\nendif()\n", "edit()\n"),
        (
            "a.py",
            "rocm_version = edit = 0\n\n\n\nif rocm_version < (5, 7):\n    a = 1\nelse:\n    a = 'edit'\n",
            "rocm_version = edit = 0\n\n\n\na = 'edit'\n",
        ),
    ],
)
def test_the_forks_edit_is_kept_without_the_guard(outcome, path, base, upstream):
    assert outcome(path, base, base.replace("edit", "edited"), upstream) == upstream.replace("edit", "edited")


@pytest.mark.parametrize(
    ("own", "upstream", "floor"),
    [
        (f"{IF}b();\n{ELSE}", "a();\n", "5.6"),
        (f"{IF}b();\n{ELSE}", "a();\n", None),
        (f"{IF}b();\n{ELSE}", "c();\n", "6.0"),
        (f"{IF}b();\n{ELSE}", "old();\n", "6.0"),
        (f"{IF}b();\n{ELSE}".replace("old", "older"), "a();\n", "6.0"),
        (f"{IF}b();\n{ELSE}".replace("50700", "60100"), "a();\n", "6.0"),
    ],
    ids=["live", "no-floor", "upstream-edited", "other-branch-kept", "fork-edited-dead-branch", "fork-edited-guard"],
)
def test_anything_more_is_declined(outcome, own, upstream, floor):
    assert outcome("a.inc", f"{IF}a();\n{ELSE}", own, upstream, floor) is None
