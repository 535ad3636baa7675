"""How a merge's cost grows when one dimension of its input is ten times as large."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from bench.generate import Shape, fill, generated
from bench.measure import IFUBOT, Cost, git, measure, print_table, scratch, typical

USUAL = Shape(files=2_000, commits=1_000)  # the usual range, fork commits and conflicts, on a short history
DIMENSIONS = ("range", "conflicts", "fork_commits", "patches", "file_length")


def scaling(directory: Path, runs: int, usual: Shape = USUAL) -> None:
    shapes = {"Usual": usual}
    for name in DIMENSIONS:
        size = 10 * getattr(usual, name)
        shapes[f"{name.replace('_', ' ').capitalize()}: {size:,}"] = replace(usual, **{name: size})
    costs = typical(runs, *(partial(_merge, generated(shape, directory)) for shape in shapes.values()))
    rows = [
        (name, *cost, f"{cost.seconds / costs[0].seconds:.1f}×", f"{cost.megabytes / costs[0].megabytes:.1f}×")
        for name, cost in zip(shapes, costs, strict=True)
    ]
    print_table(("Input", "Seconds", "CPU seconds", "Peak MB", "Time grows", "Memory grows"), rows)


def _merge(source: Path) -> Cost:
    with scratch() as work:
        git(work, "init", "-q", "--bare", "-b", "develop")
        fill(work, source, "develop", "main")
        return measure([IFUBOT, "merge", "--report", "report"], work)
