"""What `--model` stands for, in the commands that read a repository."""

from pathlib import Path

from faultcast.features.snapshots.snapshot import Evidence, Level, Snapshot
from faultcast.learning.catalogue import LEARNERS, Method, named_method
from faultcast.learning.model import Model
from faultcast.learning.model_file import load_model
from faultcast.support.errors import InputError

TELLING_COLUMNS = {
    "file": {"lines", "max_complexity"},
    "function": {"lines", "depth"},
    "commit": {"lines_added", "code_written"},
}
"""A model that reads these was trained on a repository at that level."""


def chosen_model(model: str | Path | Model, level: str) -> Model | Method | None:
    """A fitted model that can score `level`, a method still to be trained, or None for the shipped model."""
    if isinstance(model, str):
        if model.lower() == "auto":
            return None
        is_path = Path(model).suffix or Path(model).name != model or Path(model).exists()
        if model.partition(":")[0].lower() in LEARNERS or not is_path:
            return named_method(model)
    fitted = model if isinstance(model, Model) else load_model(model)
    if (own := _level_of(fitted)) not in (None, level):
        use = "`faultcast review`" if own == "commit" else f"`faultcast scan --level {own}`"
        raise InputError(f"this model scores {own}s, not {level}s; use it in {use}, or train one with --level {level}")
    return fitted


def check_columns(model: Model, snapshot: Snapshot, level: Level) -> None:
    try:
        model.metrics_of(snapshot.table(level, model.columns))
    except InputError as error:
        if _level_of(model) and (snapshot.evidence is not Evidence.FULL or not snapshot.code.files):
            cure = "leave out --model, since the shipped models make do without"
            raise InputError(f"this model needs history that {snapshot.name} lacks; {cure}") from error
        raise


def _level_of(model: Model) -> str | None:
    return next((level for level, columns in TELLING_COLUMNS.items() if columns.issubset(model.columns)), None)
