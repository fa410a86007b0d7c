"""Refusing to write a result over a file that someone would miss."""

from collections.abc import Iterable
from itertools import combinations
from pathlib import Path

from faultcast.source.conventions import Kind, is_source, kind_of
from faultcast.support.errors import InputError

SETTINGS_FILES = ("faultcast.toml", "pyproject.toml", "codeowners")
REPORT_ENDINGS = (".json", ".csv", ".html", ".md", ".txt", ".sarif", ".fcm")


def check_outputs(outputs: Iterable[Path | None], inputs: Iterable[Path | str | None] = ()) -> None:
    """Call it before any work. Links count as what they lead to."""
    wanted, read = list(filter(None, outputs)), [Path(name) for name in inputs if name]
    for first, second in combinations(wanted, 2):
        if first.resolve() == second.resolve() or _are_one_file(first, second):
            raise InputError(f"two outputs name the same file, {second}")
    for output in wanted:
        if not output.parent.is_dir():
            raise InputError(f"cannot write {output}: there is no folder {output.parent}")
        role = "also an input" if any(_are_one_file(output, path) for path in read) else _role_of(output)
        if role:
            raise InputError(f"{output} is {role}; write the result to another file")


def _are_one_file(first: Path, second: Path) -> bool:
    return first.exists() and second.exists() and first.samefile(second)


def _role_of(output: Path) -> str | None:
    names = {output.name, output.resolve().name}
    if any(name.lower() in SETTINGS_FILES for name in names):
        return "a settings file"
    if not output.is_file():
        return None
    with output.open("rb") as stream:
        if any(map(is_source, names)) or stream.read(2) == b"#!":
            return "a source file"
    if output.resolve().parent.name == ".git" or any(map(_is_configuration, names)):
        return "a settings file"
    return None


def _is_configuration(name: str) -> bool:
    is_hidden_report = name.startswith(".") and name.endswith(REPORT_ENDINGS)
    return kind_of(name) is Kind.BUILD and not is_hidden_report
