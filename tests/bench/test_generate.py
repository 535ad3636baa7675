"""The benchmarks run, and their generated repository is what its shape says."""

from bench import versus
from bench.generate import Shape, generated
from bench.measure import git


def test_a_generated_repository_has_its_shape_and_can_be_timed(ifubot, tmp_path, capfd):
    source = generated(Shape(files=70, commits=30, range=8, fork_commits=4, conflicts=5, patches=2), tmp_path)
    counts = [git(source, "rev-list", "--count", span) for span in ("base", "develop..main", "main..develop")]
    answer = ifubot("merge", "--repo", source, "--dry-run", "--json").json
    assert (counts, len(answer["conflicts"]), answer["findings"]) == (["30", "8", "4"], 5, [])
    assert [patch["status"] for patch in answer["patches"]] == ["applied", "applied"]
    versus.warm(source, "develop", "main", "default", runs=1)
    assert "| Ratio |" in capfd.readouterr().out
