"""Running independent tasks on a Dask cluster. Dask itself repeats those whose worker dies."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from importlib.metadata import version
from importlib.util import find_spec
from typing import Any, TypeVar

from faultcast.support.errors import InputError
from faultcast.support.versions import library_versions

Task = TypeVar("Task")
Result = TypeVar("Result")

CONNECT_SECONDS = 10
NO_WORKER_SECONDS = 60
TASKS_AHEAD_PER_THREAD = 4


def run_on_cluster(work: Callable[[Task], Result], tasks: Iterable[Task], scheduler: str) -> Iterator[Result]:
    """Yield `work(task)` for each task in order. Only a few per thread are sent ahead, since each holds its data."""
    if not find_spec("distributed"):
        raise InputError("--scheduler needs Dask; install faultcast with its extra, as faultcast[dask]")
    from distributed import Client, KilledWorker
    from distributed.client import FutureCancelledError

    try:
        client: Any = Client(scheduler, timeout=CONNECT_SECONDS, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise InputError(f"no Dask scheduler answers at {scheduler}") from error
    with client:
        try:
            _check_workers(client)
            sent: deque[Any] = deque()
            for task in tasks:
                sent.append(client.submit(_checked, library_versions(), work, task, pure=False))
                if len(sent) > TASKS_AHEAD_PER_THREAD * max(1, sum(client.nthreads().values())):
                    yield _result(client, sent.popleft())
            while sent:
                yield _result(client, sent.popleft())
        except KilledWorker as error:
            raise InputError("one task killed every worker that tried it; give the workers more memory") from error
        except FutureCancelledError as error:
            raise InputError(f"the scheduler at {scheduler} went away") from error


def _check_workers(client: Any) -> None:
    """Another release of a library could give other results."""
    _wait_for_worker(client)
    for name, ours in library_versions().items():
        for worker, theirs in client.run(version, name, on_error="return").items():
            if not isinstance(theirs, OSError):  # One that has just died does no harm.
                _compare(f"the worker at {worker}", name, ours, theirs)


def _checked(versions: dict[str, str], work: Callable[[Task], Result], task: Task) -> Result:
    """Runs on the worker, which may have joined after the others were checked."""
    for name, ours in versions.items():
        _compare("a worker", name, ours, library_versions().get(name))
    return work(task)


def _compare(worker: str, name: str, ours: str, theirs: object) -> None:
    if theirs != ours:
        found = f"{name} {theirs}" if isinstance(theirs, str) else f"no {name}"
        raise InputError(f"{worker} has {found}, which could change the result; install {name} {ours} there")


def _wait_for_worker(client: Any) -> None:
    try:
        client.wait_for_workers(1, timeout=NO_WORKER_SECONDS)
    except TimeoutError as error:
        raise InputError(f"the cluster has had no worker for {NO_WORKER_SECONDS} seconds") from error


def _result(client: Any, future: Any) -> Any:
    while not future.done():
        with suppress(TimeoutError):
            return future.result(timeout=CONNECT_SECONDS)
        _wait_for_worker(client)
    return future.result()
