"""Tell the runner what came of a job: outputs, annotations, the step summary and the report's files."""

import re
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import get_args

from ifubot.actions.job import Annotation, Outcome, Status, variable
from ifubot.report import data, outline
from ifubot.report.files import write_report
from ifubot.report.inert import prose
from ifubot.report.markdown import as_markdown
from ifubot.text.safety import for_terminal

_SUMMARY_CHARACTERS = 250_000  # GitHub takes 1 MiB, and a character has up to four bytes
_ANNOTATIONS = 10  # of each level: all that GitHub shows for a step


def hand_over(outcomes: Sequence[Outcome]) -> list[str]:
    """Write the runner's files. Returns the workflow commands to print."""
    outputs = _outputs(outcomes) | {"report": _write_reports(outcomes)}
    _append("GITHUB_OUTPUT", "".join(f"{name}={' '.join(for_terminal(v).split())}\n" for name, v in outputs.items()))
    room = _SUMMARY_CHARACTERS // len(outcomes)
    _append("GITHUB_STEP_SUMMARY", "".join(f"{_summary(outcome, room)}\n\n" for outcome in outcomes))
    return list(_commands(outcomes))


def _append(name: str, text: str) -> None:
    with Path(variable(name)).open("a", encoding="utf-8") as file:
        file.write(text)


def _outputs(outcomes: Sequence[Outcome]) -> dict[str, str]:
    pulls = [outcome.pull for outcome in outcomes if outcome.pull]
    results = [outcome.result for outcome in outcomes if outcome.result]
    counts = Counter[str](conflict.status for result in results for conflict in result.merge.conflicts)
    counts["blocking"] = sum(
        task.status in ("blocking", "failed") for result in results for task in outline.tasks(result)
    )
    return {
        "status": min((outcome.status for outcome in outcomes), key=get_args(Status).index),
        "branch": " ".join(pull.branch for pull in pulls),
        "pull-request": " ".join(str(pull.number) for pull in pulls),
        "pull-request-url": " ".join(pull.url for pull in pulls),
        **{name: str(counts[name]) for name in (*outline.STATUSES, "blocking")},
    }


def _write_reports(outcomes: Sequence[Outcome]) -> str:
    if not (results := [outcome.result for outcome in outcomes if outcome.result]):
        return ""
    directory = tempfile.mkdtemp(prefix="ifubot-report-", dir=variable("RUNNER_TEMP"))
    for result in results:
        folder = re.sub(r"[^\w.-]|^\.", "-", result.branch)  # an artifact refuses some characters and hidden files
        write_report(Path(directory, folder), result, data.as_json(data.as_data(result)))
    return directory


def _summary(outcome: Outcome, room: int) -> str:
    link = f"[Pull request {outcome.pull.number}]({outcome.pull.url}): " if outcome.pull else ""
    opening = link + prose(for_terminal(outcome.message))[: room // 2]
    return f"{opening}\n\n{as_markdown(outcome.result, room - len(opening))}" if outcome.result else opening


def _commands(outcomes: Sequence[Outcome]) -> Iterator[str]:
    own = (
        Annotation("error" if o.status == "failed" else "notice", o.message) for o in outcomes if o.status != "skipped"
    )
    shown = Counter[str]()
    for annotation in (*own, *(annotation for outcome in outcomes for annotation in outcome.annotations)):
        shown[annotation.level] += 1
        if shown[annotation.level] <= _ANNOTATIONS:
            yield workflow_command(annotation)


def workflow_command(annotation: Annotation) -> str:
    properties = {"file": annotation.path, "line": annotation.line, "title": annotation.title}
    listed = ",".join(f"{name}={_escaped(str(value), ':,')}" for name, value in properties.items() if value)
    return f"::{annotation.level} {listed}::{_escaped(annotation.message)}"


def _escaped(text: str, separators: str = "") -> str:
    special = f"%\n{separators}"
    return "".join(f"%{ord(each):02X}" if each in special else each for each in for_terminal(text))
