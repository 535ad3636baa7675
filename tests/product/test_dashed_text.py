"""Whatever is typed as a name, revision or address never reaches git as one of its options."""

from itertools import takewhile

import click
import pytest

from ifubot.cli import ifubot as root
from ifubot.git.process import Git
from tests.branch.ifu import git, text

DASHED = "--typed-by-a-user"
# The options and the arguments with which each command gets as far as using the rest.
USUAL = {
    "merge": {"upstream": "upstream", "date": "2026-02-12"},
    "resolve accept": {"path": "a.txt"},
    "resolve done": {"path": "a.txt"},
    "resolve take": {"side": "fork", "path": "a.txt"},
    "resolve waive": {"kind": "undefined-name", "path": "a.txt", "reason": "Known."},
    "report": {"out": "out"},
    "patches add": {"source": "develop"},
    "patches apply": {"root": "."},
    "carried": {"upstream": "upstream"},
    "guards": {"floor": "6.4"},
    "drift": {"old": "develop", "new": "upstream"},
    "replay": {"upstream": "upstream"},
    "init": {"upstream-repo": "pytorch/pytorch"},
    "landed": {"pr": "1"},
}


def label(parameter):
    return parameter.opts[0].removeprefix("--")


def text_parameters(command, words=()):
    for parameter in command.params:
        if parameter.type.name in ("text", "path", "directory"):
            yield pytest.param(words, command, label(parameter), id=" ".join((*words, label(parameter))))
    if isinstance(command, click.Group):
        for name in command.list_commands(None):
            yield from text_parameters(command.get_command(None, name), (*words, name))


@pytest.mark.parametrize(("words", "command", "name"), list(text_parameters(root)))
def test_a_leading_dash_makes_no_git_option(words, command, name, fork, merge, ifubot, monkeypatch):
    git(".", "config", "--global", "user.name", "Reviewer")
    git(".", "config", "--global", "user.email", "reviewer@example.com")
    fork.diverge({"a.txt": text("b")}, {"a.txt": text("f")}, {"a.txt": text("u")})
    merge("--date", "2026-02-11")
    read_as_options, start = [], Git.start

    def watched(self, *args, stdin):
        read_as_options.extend(takewhile(lambda word: word not in ("--", "--end-of-options"), args))
        return start(self, *args, stdin=stdin)

    monkeypatch.setattr(Git, "start", watched)
    values = {"repo": fork.path, **USUAL.get(" ".join(words), {}), name: DASHED}
    given = [(parameter, values[label(parameter)]) for parameter in command.params if label(parameter) in values]
    options = [f"{parameter.opts[0]}={value}" for parameter, value in given if isinstance(parameter, click.Option)]
    arguments = [value for parameter, value in given if isinstance(parameter, click.Argument)]
    done = ifubot(*words, *options, *(["--", *arguments] if arguments else []))
    assert "No such option" not in done.err and "Missing" not in done.err
    assert [word for word in read_as_options if word.startswith(DASHED)] == []
