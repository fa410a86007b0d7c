"""Runs on a repository that are cut short, or short of space."""

import contextlib
import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

from tests.helpers.repositories import RepositoryBuilder

PROGRAM = str(Path(sys.executable).with_name("faultcast"))
PIPES = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}


@pytest.fixture(scope="module")
def repos(tmp_path_factory):
    """Two, each large enough to be measured by workers."""
    built = RepositoryBuilder(tmp_path_factory.mktemp("mishaps") / "one")
    for step in range(3):
        files = {f"m{n}.py": f"def f(x):\n{f'    x = g(x, {n}, {step}){chr(10)}' * 3000}" for n in range(8)}
        built.commit("Fix a crash", files, day=200 * step)
    return built.path, built.clone(built.path.with_name("two"))


def cut_short(arguments, children, stop):
    """Call `stop` once the run has that many children. No child may outlive it."""
    with subprocess.Popen([PROGRAM, *arguments, "--jobs=2"], **PIPES, start_new_session=True) as process:
        try:
            while len(started := psutil.Process(process.pid).children()) < children:
                assert process.poll() is None
                time.sleep(0.002)
            time.sleep(0.05)
            stop(process.pid)
            _, errors = process.communicate(timeout=30)
            deadline = time.monotonic() + 10
            while any(map(is_alive, started)):
                assert time.monotonic() < deadline
                time.sleep(0.02)
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
    return process.returncode, errors


def is_alive(process):
    with contextlib.suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


@pytest.mark.parametrize("command", ["scan", "backtest", "metrics"])
def test_ctrl_c_ends_a_run_at_once_and_writes_nothing(repos, tmp_path, command):
    arguments = [command, repos[0], "--no-settings", "--output", tmp_path / "result.json"]
    assert cut_short(arguments, 1, lambda pid: os.killpg(pid, signal.SIGINT)) == (130, "faultcast: interrupted\n")
    assert not list(tmp_path.iterdir())


def test_a_killed_run_leaves_no_worker_and_changes_no_later_answer(faultcast, repos):
    code, _ = cut_short(["scan", *repos], 4, lambda pid: os.kill(pid, signal.SIGKILL))
    later, fresh = (faultcast("scan", repos[0], "--format=json", *options).json for options in ([], ["--no-cache"]))
    assert (code, later) == (-signal.SIGKILL, fresh)


def in_shell(script):
    return subprocess.run(["bash", "-c", script], **PIPES)


def test_a_full_disk_costs_the_cache_or_is_named(repos):
    scan = f"exec '{PROGRAM}' scan '{repos[0]}' --format=json"
    assert len(json.loads(in_shell(f"ulimit -f 2; {scan}").stdout)["items"]) == 8
    run = in_shell(f"ulimit -f 0; {scan}")
    assert (run.returncode, run.stderr.count("\n"), "temporary" in run.stderr) == (2, 1, True)


@pytest.mark.parametrize("closing", [">&-", "2>&-"])
def test_a_closed_stream_is_no_error(closing):
    assert in_shell(f"'{PROGRAM}' cache {closing}").returncode == 0


@pytest.mark.parametrize("command", [["scan"], ["metrics"], ["origins", "HEAD"], ["cache"]])
@pytest.mark.parametrize("name", ["main.py", "faultcast.toml", "package.json", ".mailmap", "run", "link.json"])
def test_output_never_replaces_source_or_settings(faultcast, tmp_path, monkeypatch, command, name):
    files = {"main.py": "x = 1\n", "faultcast.toml": "", "package.json": "{}", ".mailmap": "", "run": "#!/bin/sh\n"}
    RepositoryBuilder(tmp_path).commit("Start", files)
    (tmp_path / "link.json").symlink_to("main.py")
    monkeypatch.chdir(tmp_path)
    assert faultcast(*command, "-o", name).code == 2
    assert {name: (tmp_path / name).read_text() for name in files} == files


def test_two_outputs_cannot_name_one_file(faultcast, repos, tmp_path):
    run = faultcast("backtest", repos[0], "-o", tmp_path / "a.csv", "--predictions", tmp_path / "." / "a.csv")
    assert (run.code, "same file" in run.err, list(tmp_path.iterdir())) == (2, True, [])


def test_unbuffered_output_that_is_cut_short_is_an_error(repos, tmp_path):
    run = in_shell(f"ulimit -f 1; PYTHONUNBUFFERED=1 '{PROGRAM}' scan '{repos[0]}' --format=json >'{tmp_path}/out'")
    assert (run.returncode, "too large" in run.stderr) == (2, True)
