"""Enough of GitHub's runner to run the installed workflows, and action.yml, step by step.

Two things are stand-ins, since they would leave loopback: third-party actions, and the `pip` of the install step.
`.ci/lint-workflows` runs that step with the real pip.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

import yaml

from tests.fake_github.state import FORK

ROOT = Path(__file__).parents[2]
ACTION = "example/ifubot@" + "a1" * 20
_TOKENS = re.compile(r"('[^']*')|(&&|\|\||!(?!=))|([a-z_][\w.-]*)(\()?", re.IGNORECASE)
_PYTHON = """#!/bin/sh
set -e
[ "$1 $2 $3" = "-I -m venv" ]
mkdir -p "$4/bin"
cp "$(dirname "$0")/pip" "$4/bin/"
"""
_PIP = f"""#!{sys.executable}
import pathlib, sys
source, script = sys.argv[-1], pathlib.Path(sys.argv[0]).with_name("ifubot")
assert pathlib.Path(sys.argv[sys.argv.index("--constraint") + 1]).is_file()
lines = [f"#!{{sys.executable}}", "import sys", f"sys.path.insert(0, {{source!r}})", "from ifubot.cli import main"]
script.write_text("\\n".join([*lines, "sys.exit(main())"]))
script.chmod(0o755)
"""


def load(path):
    """With every value as text, as a runner has it."""
    return yaml.load(path.read_text(), yaml.BaseLoader)


def evaluate(expression, context):
    def look_up(path):
        value = context
        for key in path.split("."):
            value = value.get(key) if isinstance(value, dict) else None
        return value

    def translated(found):
        text, operator, name, call = found.groups()
        if operator:
            return {"&&": " and ", "||": " or ", "!": " not "}[operator]
        return text or (found[0] if call else f"look_up({name!r})")

    functions = {"contains": lambda whole, part: part.lower() in (whole or "").lower(), "cancelled": lambda: False}
    source = _TOKENS.sub(translated, expression.strip().removeprefix("${{").removesuffix("}}"))
    return eval(f"({source})", {"look_up": look_up, **functions})


def expand(text, context):
    def value(found):
        result = evaluate(found[0], context)
        return json.dumps(result) if isinstance(result, bool) else "" if result is None else str(result)

    return re.sub(r"\$\{\{.*?\}\}", value, text)


def read_outputs(path):
    return dict(line.split("=", 1) for line in path.read_text().splitlines())


@dataclass
class JobRun:
    directory: Path
    succeeded: bool = True
    log: str = ""
    outputs: dict = field(default_factory=dict)
    artifacts: dict = field(default_factory=dict)  # by name, the files' paths
    permissions: dict = field(default_factory=dict)  # that the App's token was asked for

    @property
    def summary(self):
        return (self.directory / "summary").read_text()


class Runner:
    def __init__(self, hub, workflows, scratch):
        self.hub, self.workflows, self.scratch = hub, workflows, scratch
        self.variables, self.secrets = {"IFUBOT_CLIENT_ID": "client"}, {"IFUBOT_PRIVATE_KEY": "key"}
        for name, script in (("python3", _PYTHON), ("pip", _PIP)):
            (scratch / name).write_text(script)
            (scratch / name).chmod(0o755)

    def fire(self, name, event):
        """The jobs that an event starts, by id."""
        context = {"github": {"event": event}, "vars": self.variables, "secrets": self.secrets}
        runs = {}
        for workflow in map(load, sorted(self.workflows.glob("*.yml"))):
            trigger = workflow["on"].get(name)
            if trigger is None or ("types" in trigger and event["action"] not in trigger["types"]):
                continue
            if name == "workflow_dispatch":
                if workflow["name"] != event["workflow"]:
                    continue
                assert event["inputs"].keys() <= trigger["inputs"].keys()
                context["inputs"] = event["inputs"]
            for key, job in workflow["jobs"].items():
                if evaluate(job.get("if", "'always'"), context):
                    runs[key] = self._job(job, context, event)
        return runs

    def _job(self, job, context, event):
        run = JobRun(Path(tempfile.mkdtemp(dir=self.scratch)))
        for name in ("temp", "home", "workspace"):
            (run.directory / name).mkdir()
        (run.directory / "event").write_text(json.dumps(event))
        steps = self._steps(run, job["steps"], {**context, "runner": {"temp": run.directory / "temp"}})
        run.outputs = steps["ifubot"]["outputs"]
        assert not any((run.directory / "workspace").iterdir())
        assert self.hub.token not in run.log + run.summary
        return run

    def _steps(self, run, steps, context):
        context = {**context, "steps": {}}
        for step in steps:
            condition = step.get("if", "'always'")
            if (run.succeeded or "cancelled()" in condition) and evaluate(condition, context):
                outputs = self._shell(run, step, context) if "run" in step else self._use(run, step, context)
                context["steps"][step.get("id")] = {"outputs": outputs}
        return context["steps"]

    def _use(self, run, step, context):
        given = {name: expand(value, context) for name, value in step["with"].items()}
        if step["uses"].startswith("actions/create-github-app-token@"):
            assert (given["client-id"], given["private-key"]) == ("client", "key")
            run.permissions = {k.removeprefix("permission-"): v for k, v in given.items() if "permission-" in k and v}
            return {"token": self.hub.token}
        if step["uses"].startswith("actions/upload-artifact@"):
            files = sorted(path for path in Path(given["path"]).rglob("*") if path.is_file())
            run.artifacts[given["name"]] = [str(path.relative_to(given["path"])) for path in files]
            return {}
        assert step["uses"] == ACTION
        action = load(ROOT / "action.yml")
        assert given.keys() <= action["inputs"].keys()
        inputs = {name: given.get(name, about.get("default", "")) for name, about in action["inputs"].items()}
        steps = self._steps(run, action["runs"]["steps"], {"inputs": inputs, "runner": context["runner"]})
        return {name: expand(about["value"], {"steps": steps}) for name, about in action["outputs"].items()}

    def _shell(self, run, step, context):
        output = run.directory / "output"
        output.write_text("")
        environment = {
            "PATH": f"{self.scratch}{os.pathsep}{os.environ['PATH']}",
            "HOME": run.directory / "home",
            "GIT_CONFIG_NOSYSTEM": "1",
            "RUNNER_TEMP": context["runner"]["temp"],
            "GITHUB_ACTION_PATH": ROOT,
            "GITHUB_SERVER_URL": self.hub.url,
            "GITHUB_API_URL": self.hub.api_url,
            "GITHUB_REPOSITORY": FORK,
            "GITHUB_RUN_ID": "7",
            "GITHUB_EVENT_PATH": run.directory / "event",
            "GITHUB_OUTPUT": output,
            "GITHUB_STEP_SUMMARY": run.directory / "summary",
            **{name: expand(value, context) for name, value in step.get("env", {}).items()},
        }
        done = subprocess.run(
            [step["shell"], "--noprofile", "--norc", "-eo", "pipefail", "-c", expand(step["run"], context)],
            cwd=expand(step.get("working-directory", str(run.directory / "workspace")), context),
            env=environment,
            capture_output=True,
            text=True,
        )
        run.log += done.stdout + done.stderr
        run.succeeded &= not done.returncode
        return read_outputs(output)
