import os
import subprocess
import sys

import pytest

from faultcast import InputError
from faultcast.support.parallel import run_tasks


def test_a_killed_worker_gets_a_clear_error():
    with pytest.raises(InputError, match="a worker was killed"):
        list(run_tasks(os._exit, [9, 9], jobs=2))


@pytest.mark.filterwarnings("error")
def test_results_come_in_order_and_may_be_abandoned():
    results = run_tasks(abs, range(0, -1000, -1), jobs=2)
    assert [next(results) for _ in range(3)] == [0, 1, 2]
    results.close()


def test_workers_import_nothing_from_the_current_folder(tmp_path):
    for module in ("pickle", "joblib", "signal"):
        (tmp_path / f"{module}.py").write_text("open('ran', 'w')")
    program = "import os; from faultcast.support.parallel import run_tasks as run\n"
    program += "print(*run(abs, [-1, 2], jobs=2), os.environ.get('PYTHONSAFEPATH'))"
    done = subprocess.run([sys.executable, "-P", "-c", program], cwd=tmp_path, capture_output=True, text=True)
    assert (done.stdout, (tmp_path / "ran").exists()) == ("1 2 None\n", False)


def test_one_thread_also_holds_for_a_library_that_is_imported_later():
    program = """
import numpy
from threadpoolctl import threadpool_info
from faultcast.support.parallel import one_thread

def threads():
    return [pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "openmp"]

with one_thread():
    print(threads())
import sklearn
with one_thread():
    print(set(threads()))
print(set(threads()))
"""
    variables = os.environ | {"OMP_NUM_THREADS": "3"}
    done = subprocess.run([sys.executable, "-c", program], env=variables, capture_output=True, text=True)
    assert done.stdout.split() == ["[]", "{1}", "{3}"]


INTERRUPTED_WHILE_FORKING = """
import os, signal
from faultcast.support.parallel import run_tasks

os.register_at_fork(after_in_{}=lambda: signal.raise_signal(signal.SIGINT))
try:
    print(*run_tasks(abs, [-1, -2, -3], jobs=2, quick=True))
except KeyboardInterrupt:
    print("interrupted")
"""


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks its workers")
@pytest.mark.parametrize(("process", "printed"), [("parent", "interrupted\n"), ("child", "1 2 3\n")])
def test_ctrl_c_during_a_fork_reaches_the_parent_alone(process, printed):
    program = [sys.executable, "-c", INTERRUPTED_WHILE_FORKING.format(process)]
    done = subprocess.run(program, capture_output=True, text=True, timeout=30)
    assert (done.stdout, done.stderr) == (printed, "")
