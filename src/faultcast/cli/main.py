"""The `faultcast` program: its commands, and how it ends."""

import atexit
import gc
import os
import sys
from _thread import interrupt_main
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from threading import Timer

from cyclopts import App, CycloptsError, Parameter

from faultcast.cli.output import BAD_INPUT, INTERRUPTED, PIPE_CLOSED, note
from faultcast.support.errors import EXPECTED_ERRORS, as_command, cause_of

COMMANDS = {
    "scan": "Rank a repository's files, functions or passages by where the next bugs will be.",
    "why": "Show why a file is risky: its passages, and each bug fix with the evidence that it is one.",
    "backtest": "Test the rankings on a repository's own past.",
    "review": "Score a branch, a range of commits or the staged change.",
    "tests": "List the test files to run for a change, best first.",
    "mcp": "Serve a coding agent: past fixes, findings and tests, over the Model Context Protocol.",
    "origins": "Name the commits that introduced the bugs that fixes removed.",
    "dataset": "Export a repository's history as a labelled table.",
    "metrics": "Measure McCabe, Halstead and line metrics of source code.",
    "evaluate": "Compare models on labelled tables.",
    "train": "Fit a model and save it.",
    "predict": "Rank a table's rows with a saved model.",
    "explain": "Show what drives a saved model's risk, overall or per row.",
    "reproduce": "Rerun one of the two papers, published figures beside measured.",
    "cache": "Show or clear what is kept between runs.",
    "completion": "Print the script that completes commands in a shell.",
}
MODULES = {"tests": "suite"}
"""Any other command's module has its name. One called `tests.py` would pass for a test."""
LARGE_BLOCK_BYTES = 30_000_000


def build_app(chosen: str | None = None) -> App:
    """A summary stands in for each command, so that none is imported but the `chosen` one."""
    app = App(
        name="faultcast",
        help="Predict where software defects will appear, see why, and how far to trust it.",
        version=_version,
        default_parameter=Parameter(negative=()),
        result_action="return_int_as_exit_code_else_zero",
        print_error=False,
        exit_on_error=False,
        suppress_keyboard_interrupt=False,
    )
    for position, (name, summary) in enumerate(COMMANDS.items()):
        shown = None if name == chosen else summary
        app.command(
            f"faultcast.cli.commands.{MODULES.get(name, name)}:{name}", name=name, help=shown, sort_key=position
        )
    return app


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one command and return its exit code."""
    _tune_process()
    for stream in ("stdout", "stderr"):
        if getattr(sys, stream) is None:  # It was closed, as by `2>&-`.
            setattr(sys, stream, open(os.devnull, "w"))  # noqa: PTH123, SIM115
    arguments = sys.argv[1:] if arguments is None else arguments
    try:
        with as_command(), _keeping_ctrl_c():
            app = build_app(arguments[0] if arguments else None)
            return int(app(arguments))
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Python flushes once more on exit.
        return PIPE_CLOSED
    except KeyboardInterrupt:
        note("faultcast: interrupted")
        return INTERRUPTED
    except (*EXPECTED_ERRORS, CycloptsError) as error:
        note(f"faultcast: error: {cause_of(error)}")
        return BAD_INPUT


@contextmanager
def _keeping_ctrl_c() -> Iterator[None]:
    """Make every Ctrl-C end the block with `KeyboardInterrupt`.

    Python drops one that comes in a finaliser, and an import may wrap one in another error.
    """
    usual_hook = sys.unraisablehook

    def hook(failure: "sys.UnraisableHookArgs") -> None:
        if failure.exc_type is KeyboardInterrupt:
            Timer(0.01, interrupt_main).start()  # By then the finaliser has ended.
        else:
            usual_hook(failure)

    sys.unraisablehook = hook
    try:
        yield
    except Exception as error:
        if isinstance(error.__cause__, KeyboardInterrupt):
            raise KeyboardInterrupt from error
        raise
    finally:
        sys.unraisablehook = usual_hook


def _tune_process() -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # Idle threads slow the start, and rule out forked workers.
    gc.set_threshold(100_000)  # The default spends a tenth of a scan looking for cycles, of which there are few.
    atexit.register(gc.freeze)  # Python's last search for them would only delay the exit.
    # Once glibc has freed a block this large, it reuses the memory of smaller arrays, and need not map each anew.
    bytes(LARGE_BLOCK_BYTES)


def _version() -> str:
    from importlib.metadata import version

    return version("faultcast")
