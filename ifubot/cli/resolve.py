"""ifubot resolve"""

import os
import posixpath
import shlex
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

import click

from ifubot.branch import resolving
from ifubot.branch.remaining import remaining_table
from ifubot.branch.session import Session
from ifubot.branch.state import State
from ifubot.cli.branch_options import branch_options, open_branch
from ifubot.cli.output import say, show_tables
from ifubot.model import MergeResult
from ifubot.pipeline import BLOCKING_REVIEWS
from ifubot.report import outline

_MAX_NAMED = 10
_branch_option = click.option(
    "--branch", metavar="BRANCH", help="Default: the IFU branch that is checked out, or the only one."
)
_push_option = click.option("--push", is_flag=True, help="Push the branch afterwards.")
_hunk_option = click.option("--hunk", type=int, metavar="N", help="Only this hunk, numbered as in the report.")


def _shared(function: Callable[..., int]) -> Callable[..., int]:
    """These options work before the verb and after it."""
    return _branch_option(_push_option(branch_options(function)))


def _session(options: dict[str, Any], path: str | None = None) -> AbstractContextManager[Session]:
    context = click.get_current_context()
    if context.parent and context.command is not command:
        typed = click.core.ParameterSource.COMMANDLINE
        options |= {k: v for k, v in context.parent.params.items() if context.get_parameter_source(k) != typed}
    focus = None if options["as_json"] else path  # JSON lists all that is left
    return open_branch(
        options["branch"], **{name: options[name] for name in ("repo", "base", "policy", "rocm")}, focus=focus
    )


def _run(
    options: dict[str, Any], decide: Callable[[State], resolving.Step] | None = None, path: str | None = None
) -> int:
    environment = dict(os.environ)  # opening a repository drops git's variables, the author's name among them
    with _session(options, path) as session:
        lease = session.lease() if options["push"] else None
        news = []
        if decide:
            step = decide(session.state)
            session.commit(step, environment)
            news.append(f"Committed {session.chosen.tip[:12]} on {session.ref}: {step.subject}")
        if options["push"]:
            session.push(lease)
            news.append(f"Pushed {session.ref}.")
        elif decide and session.chosen.url:
            news.append("Not pushed yet: add --push to this or a later `ifubot resolve`.")
        # The checks are slow, and change no verdict while a conflict is left.
        if decide and (session.state.left or session.state.skipped):
            news.append("Findings are listed once no conflict is left, and by `ifubot resolve` alone.")
            result = session.result(reviews=())
        else:
            result = session.result(BLOCKING_REVIEWS)
    return _show(result, session.state.skipped, news, options["as_json"])


def _show(result: MergeResult, skipped: Sequence[str], news: Sequence[str], as_json: bool) -> int:
    needs_person = result.needs_person or bool(skipped)
    if news and not as_json:
        say("\n".join([*news, ""]))
    extra = {"branch": result.branch, "head_commit": result.head, "needs_person": needs_person}
    show_tables([remaining_table(result)], as_json, **extra)
    if not as_json:
        say("\n" * result.needs_person + (_still_marked(skipped) if skipped else outline.verdict(result)))
    return int(needs_person)


def _still_marked(paths: Sequence[str]) -> str:
    named = [*paths[:_MAX_NAMED], "…"] if len(paths) > _MAX_NAMED else paths
    count = outline.plural(len(paths), "other file")
    return "\n  ".join([f"Needs a person: {count} with markers, which `ifubot resolve` lists in full", *named])


def _path(context: click.Context, parameter: click.Parameter, value: str | None) -> str | None:
    return value and posixpath.normpath(value)


@click.group("resolve", invoke_without_command=True)
@_shared
def command(**options: Any) -> int:
    """List what an IFU branch leaves to a person, or settle some of it in a new commit of yours.

    A PATH is relative to the repository's root.
    """
    return 0 if click.get_current_context().invoked_subcommand else _run(options)


@command.command()
@click.argument("path", required=False, callback=_path)
@_hunk_option
@click.option("--suggestion", type=int, metavar="K", help="Default: the first.")
@_shared
def accept(path: str | None, hunk: int | None, suggestion: int | None, **options: Any) -> int:
    """Accept the suggestions for PATH, or all of them."""
    return _run(options, lambda state: resolving.accept(state, path, hunk, suggestion), path)


@command.command()
@click.argument("side", type=click.Choice(["fork", "upstream", "both"], case_sensitive=False))
@click.argument("path", callback=_path)
@_hunk_option
@_shared
def take(side: resolving.Choice, path: str, hunk: int | None, **options: Any) -> int:
    """Take a side in PATH's conflicted hunks, or what was withheld."""
    return _run(options, lambda state: resolving.take(state, side, path, hunk), path)


@command.command()
@click.argument("path", callback=_path)
@_shared
def done(path: str, **options: Any) -> int:
    """Keep a conflict without markers as the branch has it."""
    return _run(options, lambda state: resolving.done(state, path), path)


@command.command()
@click.argument("kind")
@click.argument("path", callback=_path)
@click.option("--reason", required=True, metavar="TEXT", help="Why it may stay; reviewers see this.")
@click.option("--line", type=int, metavar="N", help="Only the finding on this line.")
@_shared
def waive(kind: str, path: str, reason: str, line: int | None, **options: Any) -> int:
    """Let a blocking finding pass; `waive patch NAME`, a failed patch."""
    return _run(options, lambda state: resolving.waive(state, kind, path, reason, line))


@command.command()
@click.option("--dir", "directory", type=click.Path(path_type=Path), metavar="DIR", help="Where to put a new one.")
@_shared
def edit(directory: Path | None, **options: Any) -> int:
    """Set up a work tree for an editor or `git mergetool`."""
    with _session(options) as session:
        if options["push"]:
            raise click.UsageError("`edit` commits nothing. After your commit, run `ifubot resolve --push`.")
        result = session.result(BLOCKING_REVIEWS)
        place, unmerged = session.edit(directory, result)
        show_tables([remaining_table(result)], options["as_json"], work_tree=str(place), unmerged=unmerged)
        if not options["as_json"]:
            how = "git mergetool  # or edit each file and `git add` it" if unmerged else "git add -u  # once edited"
            say(
                f"\n{session.ref} is checked out, with {outline.plural(len(unmerged), 'unmerged file')}:\n"
                f"  cd {shlex.quote(str(place))}\n"
                f"  {how}\n"
                "  git commit\n"
                "  ifubot resolve  # shows what is still left; with --push, pushes"
            )
        return int(result.needs_person)
