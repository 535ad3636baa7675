import compileall
import sys
from functools import partial
from pathlib import Path

import click

import ifubot
from bench import commands, scaling, versus
from bench.generate import Shape, generated
from bench.measure import IFUBOT, measure, print_table, typical

SMALL = Shape(files=200, commits=100, range=20, fork_commits=5, conflicts=4, patches=1)
directory_argument = click.argument("directory", type=click.Path(file_okay=False, path_type=Path))
runs_option = partial(click.option, "--runs", type=click.IntRange(1), show_default=True, help="The median is shown.")
small_option = click.option("--small", is_flag=True, help="Use a tiny repository, to try the benchmark itself.")


@click.group()
def bench() -> None:
    """Time ifubot. A DIRECTORY keeps the generated repositories between runs."""
    compileall.compile_dir(Path(ifubot.__file__).parent, quiet=1)  # as installing does


@bench.command()
@click.argument("clone", type=click.Path(exists=True, path_type=Path))
@click.argument("fork")
@click.argument("upstream")
@click.option("--policy", default="rocm-pytorch", show_default=True)
@runs_option(default=9)
def warm(clone: Path, fork: str, upstream: str, policy: str, runs: int) -> None:
    """A merge with all checks and reports, beside today's workflow."""
    versus.warm(clone, fork, upstream, policy, runs)


@bench.command()
@directory_argument
@small_option
@runs_option(default=3)
def cold(directory: Path, small: bool, runs: int) -> None:
    """From nothing to a pushed branch over loopback HTTP, beside a full clone."""
    versus.cold(generated(SMALL if small else Shape(), directory), runs)


@bench.command("help")
@runs_option(default=21)
def help_(runs: int) -> None:
    """`ifubot --help`, beside a Python that does nothing."""
    contenders = {"`ifubot --help`": [IFUBOT, "--help"], "`python -c pass`": [sys.executable, "-c", "pass"]}
    costs = typical(runs, *(partial(measure, command, Path()) for command in contenders.values()))
    print_table(("", "Milliseconds"), [(name, 1e3 * c.seconds) for name, c in zip(contenders, costs, strict=True)])


@bench.command("commands")
@directory_argument
@small_option
def commands_(directory: Path, small: bool) -> None:
    """Every command once, on a small repository and on one of PyTorch's size."""
    commands.commands(generated(SMALL, directory), generated(SMALL if small else Shape(), directory))


@bench.command("scaling")
@directory_argument
@small_option
@runs_option(default=3)
def scaling_(directory: Path, small: bool, runs: int) -> None:
    """Ten times the range, conflicts, fork commits, patches and file length, each in turn."""
    scaling.scaling(directory, runs, SMALL if small else scaling.USUAL)


bench(prog_name="python -m bench")
