import pytest

from tests.history import Fork

PATH = "hipify/cuda_to_hip_mappings.py"
OLD = """M = {
    "cublasHandle_t": ("rocblas_handle", API_BLAS),
    "cublasSgemm": ("rocblas_sgemm", API_BLAS),
    "cudaFree": ("hipFree", API_RUNTIME),
    "cub/cub.cuh": ("hipcub/hipcub.hpp", API_BLAS),
    "CUDAContext": ("HIPContext", API_CAFFE2),
}
"""
NEW = """N = OrderedDict([
    ("cublasHandle_t", "hipblasHandle_t"),
    ("cublasSgemm", "hipblasSgemm"),
    ("cudaFree", "hipFree"),
    ("cudaMemset", "hipMemset"),
])
"""
SOURCES = {
    "mixed.cu": "cublasHandle_t h;\nrocblas_gemm_ex(h, rocblas_datatype_f16_r);\n",
    "plain.cu": "\ufeffcublasSgemm(h); // not rocblas_sgemm, café\r\n",
    "include.cuh": "#include <cub/cub.cuh>\n",
    "native.cpp": "rocblas_sgemm(h); cudaFree(p); my_cublasSgemm(); CUDAContext c;\n",
    "README.md": "cublasSgemm is rocblas_sgemm\n",
}


@pytest.fixture
def companion(tmp_path):
    repo = Fork(tmp_path / "apex@home")
    repo.start(SOURCES)
    repo.commit("develop", {"mixed.cu": "cublasHandle_t h;\n"})
    return repo


@pytest.fixture
def drift(fork, ifubot):
    fork.start({PATH: OLD})
    fork.commit("upstream", {PATH: None, "v2/cuda_to_hip_mappings.py": NEW, "broken.py": NEW[:50]})
    return lambda *more: ifubot("drift", "--repo", fork.path, "--old", "develop", "--new", "upstream", *more)


def test_changes_and_files_at_risk(drift, companion):
    run = drift("--against", f"{companion.path}@upstream", "--json")

    assert [[row["key"] for row in run.json[name]] for name in ("changed", "added", "removed")] == [
        ["cublasHandle_t", "cublasSgemm"],
        ["cudaMemset"],
        ["CUDAContext", "cub/cub.cuh"],
    ]
    risks = [(row["path"], row["severity"]) for row in run.json["at_risk"]]
    assert (run.status, risks) == (1, [("mixed.cu", "high"), ("include.cuh", "low"), ("plain.cu", "low")])


def test_keys_are_grouped_and_low_risks_need_no_person(drift, companion):
    run = drift("--against", companion.path)

    assert run.status == 0
    assert ["changed", "rocblas", "hipblas", "2"] in [line.split()[:4] for line in run.out.splitlines()]


def test_no_drift_is_said(drift):
    assert "No mapping was added" in drift("--new", "develop").out


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["--new", "upstream:broken.py"], "table N cannot be read"),
        (["--new", "upstream:none.py"], "none.py"),
        (["--old", "nowhere"], "'nowhere'"),
        (["--against", "./missing"], "--against ./missing"),
    ],
)
def test_bad_input_is_named(drift, arguments, said):
    run = drift(*arguments)

    assert (run.status, said in run.err) == (2, True)


def pins(url, commit):
    return "".join(f"{system}|pytorch|apex|develop|{commit}|{url}\n" for system in ("ubuntu", "centos"))


def drift_findings(report):
    return [(f["kind"], f["blocking"]) for f in report["findings"] if "drift" in f["kind"]]


@pytest.mark.parametrize("length", [40, 10])
def test_a_merge_searches_the_pinned_commit(fork, merge, companion, length):
    fork.diverge(
        {PATH: OLD}, {"related_commits": pins(companion.path.as_uri(), companion.rev("upstream")[:length])}, {PATH: NEW}
    )

    report = merge().json

    assert drift_findings(report) == [("hipify-drift", True)]
    assert "mixed.cu" in report["findings"][0]["message"]


def test_a_merge_searches_the_policys_companions(fork, merge, companion):
    policy = f"companions: [{{repo: '{companion.path}', rev: upstream}}]\n"
    fork.diverge({PATH: OLD}, {".ifubot/policy.yaml": policy}, {PATH: NEW})

    assert drift_findings(merge().json) == [("hipify-drift", True)]


@pytest.mark.parametrize(("url", "said"), [("file:///missing", "Could not"), ("http://127.0.0.1:9/apex", "no remote")])
def test_a_companion_out_of_reach_is_not_checked(fork, merge, url, said):
    fork.diverge({PATH: OLD}, {"related_commits": pins(url, "a" * 40)}, {PATH: NEW})

    run = merge()

    assert (run.status, drift_findings(run.json)) == (0, [("drift-not-checked", False)])
    assert said in run.json["findings"][0]["message"]


def test_upstream_cannot_name_a_companion(fork, merge, companion):
    named = {"related_commits": pins(companion.path, companion.rev("upstream"))}
    fork.diverge({PATH: OLD}, {"own.txt": "x"}, {PATH: NEW} | named)

    assert drift_findings(merge().json) == []


def test_nothing_is_fetched_for_an_addition(fork, merge):
    added = OLD.replace("}", '    "cudaMemset": ("hipMemset", API_RUNTIME),\n}')
    fork.diverge({PATH: OLD}, {"related_commits": pins("file:///missing", "a" * 40)}, {PATH: added})

    assert drift_findings(merge().json) == []
