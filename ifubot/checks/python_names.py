"""Undefined names, repeated dictionary keys and what Python refuses only on compiling. Ruff reads them from copies."""

import json
import re
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ifubot.checks.source import Problem, Source
from ifubot.errors import ExternalError

_UNDEFINED = ("undefined-name", "`{}` is used, and nothing defines or imports it.")
_KEY = ("doubled-key", "The key `{}` is in one dictionary twice.")
_RULES = {
    "F821": _UNDEFINED,
    "F822": ("undefined-name", "`__all__` lists `{}`, and nothing defines or imports it."),
    "F823": ("undefined-name", "`{}` is used before it is assigned."),
    "F601": _KEY,
    "F602": _KEY,
}
_MISPLACED_STATEMENTS = ("F404", "F701", "F702", "F704", "F706", "F707")
_OPTIONS = ("--isolated", "--no-cache", "--exit-zero", "--no-respect-gitignore", "--target-version=py314")
_QUOTED = re.compile(r"`(.*)`", re.DOTALL)


def find_all(sources: Sequence[Source]) -> list[list[Problem]]:
    reports = _run_ruff(sources)
    if reports is None:  # one file, nested past ruff's stack, must not hide the others' faults
        if len(sources) == 1:
            return [[Problem("unchecked", "", 0, "Names were not checked: ruff gave up on the file.", False)]]
        return find_all(sources[: len(sources) // 2]) + find_all(sources[len(sources) // 2 :])
    found: list[list[Problem]] = [[] for _ in sources]
    named = set()
    for report in reports:
        index, problem = int(Path(report["filename"]).parent.name), _problem(report)
        if problem.kind != "undefined-name" or (index, problem.key) not in named:
            named.add((index, problem.key))
            found[index].append(problem)
    return found


def _problem(report: dict[str, Any]) -> Problem:
    line = report["location"]["row"]
    if report["code"] not in _RULES:
        return Problem("syntax", "", line, f"The file is not valid Python: {report['message']}.")
    kind, message = _RULES[report["code"]]
    quoted = _QUOTED.search(report["message"])
    name = (quoted[1] if quoted else "…").partition("`")[0].strip("\"'")
    return Problem(kind, name, line, message.format(name))


def _run_ruff(sources: Sequence[Source]) -> list[dict[str, Any]] | None:
    from ruff import find_ruff_bin  # type: ignore[import-untyped]

    select = f"--select={','.join((*_RULES, *_MISPLACED_STATEMENTS))}"
    with tempfile.TemporaryDirectory(prefix="ifubot-") as scratch:
        for index, source in enumerate(sources):
            stem = "__init__" if Path(source.path).stem == "__init__" else "module"
            copy = Path(scratch, str(index), stem + Path(source.path).suffix.lower())
            copy.parent.mkdir()
            copy.write_text(source.text.decode(errors="replace"), encoding="utf-8")
        try:
            command = [find_ruff_bin(), "check", *_OPTIONS, select, "--output-format=json", "."]
            done = subprocess.run(command, cwd=scratch, env={}, capture_output=True, check=False)
        except OSError as error:
            raise ExternalError(f"ruff, which checks Python names, did not start: {error}. Reinstall it.") from None
    return None if done.returncode else list(json.loads(done.stdout))
