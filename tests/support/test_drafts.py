"""The temporary file behind an atomic write, when its run is killed or another runs beside it."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

from faultcast.support import files
from faultcast.support.files import write_atomically

WRITER = """
import os, pathlib, sys
from faultcast.support.files import write_atomically
step = getattr(os, sys.argv[2])
setattr(os, sys.argv[2], lambda *arguments: (print(flush=True), input(), step(*arguments)))
write_atomically(pathlib.Path(sys.argv[1]), b"slow")
"""
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such locks or pipes")


@contextmanager
def paused_writer(path, step):
    """A process that waits for a line before that step of its write."""
    command = [sys.executable, "-c", WRITER, path, step]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        yield process


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_a_killed_run_s_draft_is_cleared_by_the_next(tmp_path):
    (tmp_path / "a").write_bytes(b"old")
    with paused_writer(tmp_path / "a", "fsync") as process:
        process.kill()
    assert sorted(contents(tmp_path).values()) == [b"old", b"slow"]
    write_atomically(tmp_path / "b", b"next")
    assert contents(tmp_path) == {"a": b"old", "b": b"next"}


@pytest.mark.parametrize("step", ["fsync", pytest.param("replace", marks=posix_only)])
def test_a_live_run_keeps_its_draft(tmp_path, step):
    with paused_writer(tmp_path / "a", step) as process:
        (draft,) = tmp_path.iterdir()
        write_atomically(tmp_path / "b", b"next")
        assert draft.exists()
        process.communicate(b"\n")
    assert contents(tmp_path) == {"a": b"slow", "b": b"next"}


@posix_only
def test_a_draft_that_is_cleared_before_its_lock_is_written_again(tmp_path, monkeypatch):
    def let_another_run_in(*_, **__):
        monkeypatch.undo()
        write_atomically(tmp_path / "b", b"other")

    monkeypatch.setattr(files, "_lock", let_another_run_in)
    write_atomically(tmp_path / "a", b"own")
    assert contents(tmp_path) == {"a": b"own", "b": b"other"}


def test_many_writers_share_a_folder(tmp_path):
    wanted = {str(number): b"%d" % number for number in range(100)}
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda name: write_atomically(tmp_path / name, wanted[name]), wanted))
    assert contents(tmp_path) == wanted


@posix_only
def test_only_drafts_are_cleared(tmp_path):
    (tmp_path / ".faultcast-notes.tmp").touch()
    (tmp_path / ".faultcast-0123456789ab.tmp").mkdir()
    os.mkfifo(tmp_path / ".faultcast-ba9876543210.tmp")
    write_atomically(tmp_path / "a", b"")
    assert len(list(tmp_path.iterdir())) == 4
