"""The command line. A command's module, and so its libraries, load only when it runs."""

import atexit
import errno
import gc
import importlib
import os
import signal
import sys
from collections.abc import Sequence
from contextlib import suppress

import click

from ifubot import __version__
from ifubot.errors import ExternalError, IfubotError

COMMANDS = {
    "merge": "Merge upstream into a new IFU branch.",
    "resolve": "List or settle what an IFU branch leaves to a person.",
    "check": "Fail while an IFU branch still needs a person.",
    "report": "Write the report of any merge or IFU branch.",
    "landed": "Tag a landed IFU and file its tracking issues.",
    "patches": "List, add, refresh or apply carried patches.",
    "carried": "List the fork's own commits and what became of each.",
    "guards": "Find ROCm version tests that a floor has made dead.",
    "drift": "Show changed hipify mappings and what they would break.",
    "replay": "Redo the fork's past merges to try a policy.",
    "init": "Write a policy and workflows into a fork.",
    "doctor": "Check the set-up and say what to fix.",
    "demo": "Run an IFU on a small example, offline.",
    "action": "",  # the GitHub Action's own steps; not listed
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = importlib.import_module(f"{__name__}.{cmd_name}").command
        return command

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:  # click would exit 1, which means that a person is needed
            return 128 + signal.SIGPIPE

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl([(name, summary) for name, summary in COMMANDS.items() if summary])


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__)
def ifubot() -> None:
    """Integrate from upstream: merge a project into its fork and say what needs a person."""


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command, which returns its exit status, and turn every failure into one message."""
    gc.set_threshold(100_000)  # a run makes few cycles, and looking for them took a tenth of its time
    atexit.register(gc.freeze)  # nor are they worth looking for on the way out
    sys.setswitchinterval(0.0005)  # else a thread that feeds or drains git waits 5 ms for each turn
    for name in ("stdout", "stderr"):
        if getattr(sys, name) is None:  # closed by the caller
            setattr(sys, name, open(os.devnull, "w"))  # noqa: SIM115
    earlier = signal.signal(signal.SIGTERM, lambda number, frame: sys.exit(128 + number))  # so scratch files go
    try:
        return int(ifubot.main(arguments, "ifubot", standalone_mode=False) or 0)
    except click.ClickException as error:
        with suppress(OSError):
            error.show()
        return 2
    except (click.Abort, KeyboardInterrupt):
        return 128 + signal.SIGINT
    except IfubotError as error:
        return _complain(str(error), error.exit_status)
    except OSError as error:
        remedy = " Make room and run again." * (error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG))
        return _complain(f"{error}.{remedy}", ExternalError.exit_status)
    except MemoryError:
        return _complain("out of memory. Run again with more.", ExternalError.exit_status)
    except Exception:
        import traceback

        return _complain(f"this is a bug in ifubot; please report it.\n{traceback.format_exc()}", 4)
    finally:
        signal.signal(signal.SIGTERM, earlier)
        _drop_unwritable_output()


def _complain(message: str, status: int) -> int:
    from ifubot.text.safety import for_terminal

    with suppress(OSError):
        print(f"ifubot: {for_terminal(message)}", file=sys.stderr)
    return status


def _drop_unwritable_output() -> None:
    """Python would try it again on the way out, print the error and change the exit status."""
    for stream in (sys.stdout, sys.stderr):
        try:
            stream.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
