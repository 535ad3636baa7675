"""ifubot demo"""

import os
import shlex
import shutil
import sys
from pathlib import Path

import click

from ifubot.cli.options import json_option
from ifubot.cli.output import progress, say, show_result
from ifubot.onboarding import demo
from ifubot.pipeline import integrate
from ifubot.selection import Request, select


@click.command("demo")
@click.option("--dir", "wanted", type=click.Path(path_type=Path), metavar="DIR", help="Default: a new ifubot-demo.")
@json_option
def command(wanted: Path | None, as_json: bool) -> int:
    """Run an IFU on a small PyTorch-shaped fork. Needs no network or token."""
    progress("Building a small upstream and a fork of it")
    directory = demo.build(wanted).resolve()
    fork = directory / "fork"
    with select(Request(repo=str(fork), date=demo.DATE)) as selection:
        result = integrate(selection.plan, progress)
        selection.plan.sides.repo.move_branch(result.branch, result.head, None)
    show_result(result, as_json, directory / "report", repo=str(fork))
    if not as_json:
        program = Path(os.path.abspath(sys.argv[0]))
        hidden = program.name == "ifubot" and not shutil.which("ifubot")  # run from a virtual environment by path
        steps = [
            *([f'export PATH={shlex.quote(str(program.parent))}:"$PATH"'] if hidden else []),
            f"cd {shlex.quote(str(fork))}",
            f"git log --graph --oneline {result.branch}",
            "ifubot resolve           # what is left to a person",
            "ifubot resolve accept    # take the suggestion; `ifubot resolve edit` to write your own",
            f"ifubot check {result.branch}",
            "ifubot carried           # which of the fork's commits upstream has taken",
        ]
        say(f"Branch: {result.branch} in {fork}\n\nThat was `ifubot merge --date {demo.DATE}`. Try next:")
        say("\n".join(f"  {step}" for step in steps))
    return 0
