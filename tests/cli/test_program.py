"""The installed program as a process: how it starts, and how it ends when things go wrong."""

import contextlib
import os
import signal
import subprocess
import sys
import time
from importlib.metadata import version
from pathlib import Path

import psutil
import pytest

from faultcast.cli.main import COMMANDS
from tests.helpers.repositories import RepositoryBuilder
from tests.helpers.tables import modules, saved

PROGRAM = str(Path(sys.executable).with_name("faultcast"))
PIPES = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}


@pytest.fixture
def table(tmp_path):
    return saved(modules(3000), tmp_path / "modules.csv")


def imported_by(*arguments):
    run = subprocess.run([sys.executable, "-X", "importtime", PROGRAM, *arguments], **PIPES, check=True)
    return {line.rpartition("|")[2].strip() for line in run.stderr.splitlines()}


def test_help_imports_nothing_heavy():
    for arguments in (["--help"], ["scan", "--help"], ["completion", "bash"]):
        assert not imported_by(*arguments) & {"numpy", "polars", "sklearn", "tree_sitter", "matplotlib", "jinja2"}


def test_scan_review_and_predict_never_import_scikit_learn(faultcast, table, tmp_path):
    repository = RepositoryBuilder(tmp_path / "repo")
    for size in (1, 2):
        repository.commit("Grow", {"a.py": "def f():\n" + "    print()\n" * size})
    faultcast("train", table, "-o", tmp_path / "auto.fcm")
    review = ["review", "HEAD", "--repo", repository.path]
    for arguments in (["scan", repository.path], review, ["predict", tmp_path / "auto.fcm", table]):
        assert imported_by(*arguments) & {"numpy", "sklearn"} == {"numpy"}


def test_version(faultcast):
    assert faultcast("--version").out.strip() == version("faultcast")


def test_bash_completes_commands_and_options():
    script = f"""eval "$('{PROGRAM}' completion bash)"
    try() {{ COMP_WORDS=(faultcast "$@"); COMP_CWORD=$#; _faultcast; echo "${{COMPREPLY[@]}}"; }}
    try backt; try scan --bud"""
    assert subprocess.run(["bash", "-c", script], **PIPES).stdout.split() == ["backtest", "--budget"]


@pytest.mark.parametrize("command", [*COMMANDS, "scna"])
def test_wrong_usage_gets_one_line(faultcast, command):
    run = faultcast(command, "--no-such-option")
    assert (run.code, run.out, run.err.count("\n")) == (2, "", 1)


def test_clearing_the_cache_leaves_other_files(faultcast, private_cache, tmp_path):
    (tmp_path / "a.py").write_text("x = 1\n")
    (private_cache / "notes-1.sqlite").write_text("mine")
    faultcast("metrics", tmp_path)
    held = sum(path.stat().st_size for path in private_cache.iterdir()) - len("mine")
    assert faultcast("cache", "--format", "json").json["bytes"] == held > 0
    faultcast("cache", "--clear")
    assert [path.name for path in private_cache.iterdir()] == ["notes-1.sqlite"]


def test_a_disk_that_fills_leaves_the_old_file(table, tmp_path):
    (model := tmp_path / "model.fcm").write_text("old")
    script = f"ulimit -f 1; exec '{PROGRAM}' train '{table}' --model logistic --output '{model}'"
    run = subprocess.run(["bash", "-c", script], **PIPES)
    assert (run.returncode, run.stderr) == (2, f"faultcast: error: cannot write {model}: File too large\n")
    assert (model.read_text(), {path.name for path in tmp_path.iterdir()}) == ("old", {"model.fcm", "modules.csv"})


def test_a_closed_pipe_ends_quietly():
    with subprocess.Popen([PROGRAM, "cache"], **PIPES) as process:
        process.stdout.close()
        assert (process.wait(), process.stderr.read()) == (141, "")


def test_a_console_that_lacks_a_character_still_gets_the_error():
    run = subprocess.run([PROGRAM, "evaluate", "→.csv"], **PIPES, env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert (run.returncode, run.stderr.count("\n")) == (2, 1)


INTERRUPTED_IN_A_SPECIAL_METHOD = """
import signal, sys, time
from faultcast.cli import main

class Finalised:
    def __del__(self):
        signal.raise_signal(signal.SIGINT)

class Attribute:
    def __set_name__(self, owner, name):
        signal.raise_signal(signal.SIGINT)

def command(arguments):
    {}
    for _ in range(1000):
        time.sleep(0.01)
    return 0

main.build_app = lambda chosen: command
sys.exit(main.main())
"""


@pytest.mark.parametrize("statement", ["Finalised()", "class Owner: attribute = Attribute()"])
def test_a_ctrl_c_that_python_drops_or_wraps_still_ends_the_run(statement):
    run = subprocess.run([sys.executable, "-c", INTERRUPTED_IN_A_SPECIAL_METHOD.format(statement)], **PIPES)
    assert (run.returncode, run.stderr) == (130, "faultcast: interrupted\n")


def ignores_ctrl_c(pid):
    status = Path(f"/proc/{pid}/status")
    return status.exists() and int(status.read_text().split("SigIgn:")[1].split()[0], 16) >> (signal.SIGINT - 1) & 1


@pytest.mark.parametrize("delay", [0.2, 2])
def test_ctrl_c_leaves_no_traceback_no_output_and_no_process(table, tmp_path, delay):
    """At first, the workers are still starting. Later, they are at work."""
    command = [PROGRAM, "evaluate", table, "--repeats", "500", "--jobs", "2", "--output", tmp_path / "result.json"]
    with subprocess.Popen(command, **PIPES, start_new_session=True) as process:
        try:
            while len(children := psutil.Process(process.pid).children()) < 3:
                assert process.poll() is None
                time.sleep(0.01)
            time.sleep(delay)
            while ignores_ctrl_c(process.pid):  # It does for the moment in which it starts them.
                time.sleep(0.01)
            os.killpg(process.pid, signal.SIGINT)  # As a terminal does.
            assert process.communicate(timeout=60) == ("", "faultcast: interrupted\n")
        finally:
            with contextlib.suppress(ProcessLookupError):
                stray = [child for child in psutil.wait_procs(children, 5)[1] if child.status() != "zombie"]
                os.killpg(process.pid, signal.SIGKILL)
    assert (process.returncode, stray, (tmp_path / "result.json").exists()) == (130, [], False)
