"""Running independent tasks on several cores, or on a cluster."""

import os
import signal
import sys
import time
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from itertools import chain, islice
from pathlib import Path
from threading import Thread, current_thread, main_thread
from typing import Any, Literal, TypeVar

from faultcast.support.errors import InputError

Task = TypeVar("Task")
Result = TypeVar("Result")

# A fresh worker takes half a second to start. A forked one takes milliseconds, but needs a process with one thread.
QUICK_TASKS_WORTH_FORKING = 3
QUICK_TASKS_WORTH_FRESH_WORKERS = 40


def worker_count(jobs: int | None) -> int:
    """Resolve `--jobs`: every usable core unless a number is given."""
    if jobs is None:
        from joblib import cpu_count

        return int(cpu_count())
    if jobs < 1:
        raise InputError(f"--jobs must be at least 1, not {jobs}")
    return jobs


def in_batches_by_size(items: Iterable[Task], size_of: Callable[[Task], int], enough: int) -> Iterator[list[Task]]:
    """Gather small items into tasks. A batch ends once its items' sizes add up to `enough`."""
    batch, size = [], 0
    for item in items:
        batch.append(item)
        size += size_of(item)
        if size >= enough:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def run_tasks(
    work: Callable[[Task], Result],
    tasks: Iterable[Task],
    *,
    jobs: int | None = None,
    prefer: Literal["processes", "threads"] = "processes",
    scheduler: str | None = None,
    quick: bool = False,
) -> Iterator[Result]:
    """Yield `work(task)` for each task in order, reading only a few tasks ahead.

    `quick` says that a task takes some hundredths of a second, so that it needs many to repay starting workers.
    Such tasks run in forks where that is safe, whatever is preferred.
    """
    if scheduler:
        from faultcast.support.cluster import run_on_cluster

        yield from run_on_cluster(work, tasks, scheduler)
        return
    if quick and jobs != 1:
        tasks = iter(tasks)
        first = list(islice(tasks, QUICK_TASKS_WORTH_FRESH_WORKERS))
        tasks = chain(first, tasks)
        cores = _cores_to_fork_on() if len(first) >= QUICK_TASKS_WORTH_FORKING else 0
        if cores:
            yield from _in_forks(work, tasks, min(cores if jobs is None else worker_count(jobs), len(first)))
            return
        enough = QUICK_TASKS_WORTH_FORKING if prefer == "threads" else QUICK_TASKS_WORTH_FRESH_WORKERS
        jobs = jobs if len(first) >= enough else 1
    workers = worker_count(jobs)
    if workers == 1:
        yield from map(work, tasks)
        return
    with _blind_to_current_folder():
        yield from _in_pool(work, tasks, workers, prefer)


@contextmanager
def one_thread() -> Iterator[None]:
    """Keep BLAS and OpenMP to one thread. Sums round differently when split, and small products gain nothing."""
    with _thread_pools(len(sys.modules)).limit(limits=1):
        yield


@lru_cache(maxsize=1)
def _thread_pools(imported_modules: int) -> Any:
    """Find the libraries' thread pools, which takes as long as a small fit.

    `imported_modules` only keys the cache, so that the search is repeated after an import, which may load a pool.
    """
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


def _in_pool(work: Callable[[Task], Result], tasks: Iterable[Task], workers: int, prefer: str) -> Iterator[Result]:
    from joblib import Parallel, delayed

    with _deaf_to_ctrl_c(prefer == "processes"):
        pool = Parallel(workers, prefer=prefer, return_as="generator", initializer=_follow, initargs=(os.getpid(),))
        results = pool(delayed(work)(task) for task in tasks)
    try:
        with _explaining_killed_workers():
            for result in results:  # noqa: UP028 - `yield from` would close the results before their warning is muted.
                yield result
    finally:
        with warnings.catch_warnings(action="ignore"):  # That an error or Ctrl-C left tasks undone is no news.
            results.close()


def _cores_to_fork_on() -> int:
    """Count no cores unless Linux vouches that no library has started a thread, and this process may have children."""
    if sys.platform != "linux" or len(list(Path("/proc/self/task").glob("*"))) != 1:
        return 0
    from multiprocessing import current_process

    return 0 if current_process().daemon else len(os.sched_getaffinity(0))


def _in_forks(work: Callable[[Task], Result], tasks: Iterator[Task], workers: int) -> Iterator[Result]:
    if workers == 1:
        yield from map(work, tasks)
        return
    from concurrent.futures import Future, ProcessPoolExecutor
    from multiprocessing import get_context

    pool = ProcessPoolExecutor(workers, get_context("fork"), _follow, (os.getpid(),))

    def submit(task: Task) -> Future[Result]:
        # Python drops a Ctrl-C that comes during a fork, and a pool that is interrupted here may never shut down.
        with _postponing_ctrl_c():
            return pool.submit(work, task)

    with _explaining_killed_workers(), pool:
        submitted = map(submit, tasks)
        pending = deque(islice(submitted, 4 * workers))
        while pending:
            yield pending.popleft().result()
            pending += islice(submitted, 1)


def _follow(parent: int) -> None:
    """Start a worker so that it leaves Ctrl-C to its parent, and does not outlive one that is killed."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if os.name == "posix":  # On Windows a launcher stands between the two.
        Thread(target=watch, daemon=True).start()


@contextmanager
def _explaining_killed_workers() -> Iterator[None]:
    from concurrent.futures import BrokenExecutor

    try:
        yield
    except BrokenExecutor as error:
        raise InputError("a worker was killed, probably for lack of memory; try --jobs 1") from error


@contextmanager
def _blind_to_current_folder() -> Iterator[None]:
    """A fresh worker starts with `python -m`, and would import a scanned project's `pickle.py` in place of Python's."""
    if os.environ.get("PYTHONSAFEPATH"):
        yield
        return
    os.environ["PYTHONSAFEPATH"] = "1"
    try:
        yield
    finally:
        os.environ.pop("PYTHONSAFEPATH", None)


@contextmanager
def _postponing_ctrl_c() -> Iterator[None]:
    """A Ctrl-C inside the block takes effect when it ends. Forks and threads that start there never get one."""
    usual_mask = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, usual_mask)


@contextmanager
def _deaf_to_ctrl_c(wanted: bool) -> Iterator[None]:
    """Processes that start inside the block stay deaf, and so print no traceback. Their parent stops them."""
    if not wanted or current_thread() is not main_thread():
        yield
        return
    handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)
