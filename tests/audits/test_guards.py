import pytest

OLD, NEW = "#if ROCM_VERSION >= 50700\nnew();\n#endif\n", "#if ROCM_VERSION >= 70000\nfast();\n#endif\n"
FILLER = "".join(f"step{number}();\n" for number in range(9))


def test_the_command_lists_each_guard_with_its_verdict(fork, ifubot):
    fork.start({"-a b\n.cu": OLD + NEW, "hip.h": "#if TORCH_HIP_VERSION < 500\n#endif\n", "README.md": OLD})

    found = ifubot("guards", "--repo", fork.path, "--floor", "6.0", "--json").json["guards"]
    shown = ifubot("guards", "--repo", fork.path, "--floor", "7.10", "--hip-floor", "5")

    assert [(g["path"], g["line"], g["verdict"], g["reduces_to"]) for g in found] == [
        ("-a b\n.cu", 1, "dead", "defined(USE_ROCM)"),
        ("-a b\n.cu", 4, "live", None),
        ("hip.h", 1, "live", None),
    ]
    assert (shown.status, "3 dead, 0 live" in shown.out) == (0, True)


def test_the_floor_may_come_from_the_policy(fork, ifubot):
    fork.start({"a.cu": OLD, ".ifubot/policy.yaml": "rocm: {floor: 5.10}\n"})

    assert ifubot("guards", "--repo", fork.path, "--json").json["guards"][0]["verdict"] == "dead"


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["--floor", "six"], "'six'"),
        (["--floor", "60000"], "'60000'"),
        ([], "--floor"),
        (["--floor=6", "--rev=x"], "'x'"),
    ],
)
def test_bad_input_is_named(fork, ifubot, arguments, said):
    fork.start({"a.cu": OLD})

    run = ifubot("guards", "--repo", fork.path, *arguments)

    assert (run.status, said in run.err) == (2, True)


@pytest.fixture
def findings(fork, merge):
    def run(base, own, upstream):
        fork.diverge(base | {".ifubot/policy.yaml": "rocm: {floor: 6.2}\n"}, own or {"own.txt": "x"}, upstream)
        return [(f["path"], f["kind"], f["blocking"]) for f in merge().json["findings"] if "guard" in f["kind"]]

    return run


@pytest.mark.parametrize(
    ("upstream", "blocking"),
    [
        ({"a.inc": FILLER + OLD + "fast();\n"}, True),
        ({"a.inc": None, "b.inc": FILLER + OLD + "fast();\n"}, True),
        ({"a.inc": FILLER + OLD}, False),
        ({"a.inc": None}, False),
        ({"a.inc": FILLER + "new();\n" + NEW}, None),
        ({"a.inc": FILLER + OLD + NEW.replace("ROCM_VERSION >=", "defined(USE_ROCM) && ROCM_VERSION >=")}, None),
        ({"a.inc": FILLER + OLD + NEW.replace("70000", "70100")}, None),
        ({"a.inc": FILLER + OLD, "b.inc": NEW}, None),
    ],
    ids=["unguarded", "renamed", "code-gone", "file-gone", "dead-one", "reworded", "raised", "moved"],
)
def test_upstream_removes_a_guard(findings, upstream, blocking):
    found = findings({"a.inc": FILLER + OLD + NEW}, {}, upstream)

    assert found == ([] if blocking is None else [(max(upstream), "guard-removed", blocking)])


def test_only_the_forks_own_dead_guards_are_notes(findings):
    found = findings({"a.inc": OLD + FILLER}, {"a.inc": OLD + FILLER + NEW, "own.inc": OLD}, {"b.inc": OLD})

    assert found == [("own.inc", "dead-guard", False)]


@pytest.mark.parametrize(("base", "own", "found"), [(NEW, NEW.replace("fast", "faster"), 1), ("fast();\n", NEW, 0)])
def test_in_an_open_hunk_only_upstreams_removal_counts(fork, merge, base, own, found):
    policy = {".ifubot/policy.yaml": "rocm: {floor: 6.2}\nrules: [{id: all, resolve: manual}]\n"}
    fork.diverge({"a.inc": base} | policy, {"a.inc": own}, {"a.inc": "fast(2);\n"})

    result = merge().json

    assert [conflict["status"] for conflict in result["conflicts"]] != ["resolved"]
    assert [finding["kind"] for finding in result["findings"]] == ["guard-removed"] * found
    assert [row["change"] for row in result["guards"]] == ["removed"] * found
