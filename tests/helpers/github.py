"""The action as a runner runs it."""

import json
import os
import re
import subprocess
import sys
import sysconfig
from pathlib import Path

import yaml

ROOT = Path(__file__).parents[2]
ACTION = yaml.safe_load((ROOT / "action.yml").read_bytes())
PROGRAMS = Path(sysconfig.get_path("scripts"))
# pip builds and installs faultcast itself, but borrows what it depends on from here, so that nothing is downloaded.
OFFLINE_PIP = {
    "PYTHONPATH": sysconfig.get_path("purelib"), "PIP_NO_INDEX": "1", "PIP_NO_DEPS": "1", "PIP_IGNORE_INSTALLED": "1",
    "PIP_NO_BUILD_ISOLATION": "0", "PIP_NO_COMPILE": "0",  # pip reads these two backwards.
}  # fmt: skip


def run(command, folder, variables=None):
    environment = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    environment |= {"GIT_CONFIG_GLOBAL": os.devnull, **{name: str(value) for name, value in (variables or {}).items()}}
    return subprocess.run(
        command, cwd=folder, env=environment, text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
    )


def bash(script, folder, variables):
    return run(["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", script], folder, variables)


def event_variables(folder, event, base, head):
    """What a runner sets for an event of pull request 7."""
    (payload := folder / "event.json").write_text(json.dumps({"pull_request": {"number": 7, "head": {"sha": head}}}))
    return {"GITHUB_EVENT_NAME": event, "GITHUB_EVENT_PATH": str(payload), "GITHUB_BASE_REF": base}


class Job:
    """Runs the action's scripts in turn. Of a step that uses another action, it notes the inputs in `used`."""

    def __init__(self, temporary, workspace, base="", *, event=None, head="", install=False, variables=(), **inputs):
        temporary.mkdir()
        event = event or ("pull_request" if base else "push")
        self.values = {"github.event_name": event, "github.token": "workflow", "runner.temp": str(temporary)}
        if base:
            self.values |= {"github.event.pull_request.number": "7", "github.event.pull_request.head.sha": head}
        self.values |= {f"inputs.{name}": self.filled(about["default"]) for name, about in ACTION["inputs"].items()}
        self.values |= {f"inputs.{name.replace('_', '-')}": value for name, value in inputs.items()}
        self.values["steps.python.outputs.python-path"] = sys.executable
        self.values["steps.install.outputs.programs"] = str(PROGRAMS)
        summary, outputs = temporary / "summary", temporary / "outputs"
        summary.touch()
        shared = {"RUNNER_TEMP": temporary, "GITHUB_ACTION_PATH": ROOT, "GITHUB_WORKSPACE": workspace, **OFFLINE_PIP}
        shared |= {"GITHUB_STEP_SUMMARY": summary, "GITHUB_OUTPUT": outputs, "GIT_CONFIG_GLOBAL": temporary / "config"}
        shared |= event_variables(temporary, event, base, head) | dict(variables)
        self.log, self.failed_step, self.used = "", None, {}
        for step in ACTION["runs"]["steps"]:
            if self.failed_step or not self.holds(step.get("if")) or (step.get("id") == "install" and not install):
                continue
            if "uses" in step:
                self.used[step["uses"].partition("@")[0]] = {key: self.filled(to) for key, to in step["with"].items()}
                continue
            outputs.write_text("")
            done = bash(step["run"], workspace, shared | {name: self.filled(to) for name, to in step["env"].items()})
            self.log += done.stdout
            self.failed_step = step["name"] if done.returncode else None
            for name, _, value in (line.partition("=") for line in outputs.read_text().splitlines()):
                self.values[f"steps.{step['id']}.outputs.{name}"] = value
        self.summary = summary.read_text()

    def filled(self, text):
        return re.sub(r"\$\{\{ (\S+) \}\}", lambda found: self.values.get(found[1], ""), str(text))

    def holds(self, condition):
        for term in condition.split(" && ") if condition else ():
            name, sign, text = re.fullmatch(r"(\S+)(?: ([=!])= '(.*)')?", term).groups("")
            if (self.values.get(name, "") == text) != (sign == "="):
                return False
        return True

    def output(self, name):
        return Path(self.filled(ACTION["outputs"][name]["value"])).read_text()

    @property
    def result(self):
        assert self.failed_step is None, self.log
        return json.loads(self.output("json"))

    @property
    def rules(self):
        return {result["ruleId"] for result in json.loads(self.output("sarif"))["runs"][0]["results"]}
