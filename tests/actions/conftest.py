import json
import tempfile
from pathlib import Path
from typing import NamedTuple

import pytest

from tests.actions.runner import read_outputs
from tests.fake_github.state import FORK


class Step(NamedTuple):
    exit_status: int
    log: str
    outputs: dict
    summary: str


@pytest.fixture
def action(ifubot, github, tmp_path, monkeypatch):
    """The action's Python step alone, in this process."""

    def run(command, event=None, **inputs):
        temp = Path(tempfile.mkdtemp(dir=tmp_path))
        (temp / "event").write_text(json.dumps(event or {}))
        environment = {
            "RUNNER_TEMP": temp,
            "GITHUB_REPOSITORY": FORK,
            "GITHUB_RUN_ID": 7,
            "GITHUB_EVENT_PATH": temp / "event",
            "GITHUB_OUTPUT": temp / "output",
            "GITHUB_STEP_SUMMARY": temp / "summary",
            **{f"INPUT_{name.upper()}": value for name, value in {"command": command, **inputs}.items()},
        }
        with monkeypatch.context() as patch:
            for name, value in environment.items():
                patch.setenv(name, str(value))
            done = ifubot("action")
        return Step(done.status, done.out, read_outputs(temp / "output"), (temp / "summary").read_text())

    return run
