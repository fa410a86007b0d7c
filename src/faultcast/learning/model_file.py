"""Opening a model file of any version."""

import tokenize
import zipfile
import zlib
from pathlib import Path
from typing import Any

from faultcast.learning.archive import unpacked
from faultcast.learning.model import Model
from faultcast.support.errors import InputError

# What reading a damaged archive, or scoring with parts that do not fit together, can raise.
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, LookupError, ValueError, TypeError, AttributeError,
           ArithmeticError, RuntimeError, MemoryError, SyntaxError, tokenize.TokenError)  # fmt: skip
_TELLING_COLUMNS = {
    "file": {"lines", "max_complexity"},
    "function": {"lines", "depth"},
    "commit": {"lines_added", "code_written"},
}


def load_model(path: str | Path) -> Model:
    """Open a model that `faultcast train` or `Model.save` wrote."""
    if not Path(path).is_file():
        raise InputError(f"{path}: no such model file")
    with Path(path).open("rb") as stream:
        try:
            version, fields = unpacked(zipfile.ZipFile(stream))
            model = Model(**(_from_version_1(fields) if version == 1 else fields))
            model.check()
        except InputError as error:
            raise InputError(f"{path}: {error}") from error
        except _DAMAGE as error:
            raise InputError(f"{path} is not a faultcast model, or is truncated or damaged") from error
    return model


def _from_version_1(fields: dict[str, Any]) -> dict[str, Any]:
    """It had no level, but the columns of a repository's table tell which it was."""
    levels = (level for level, columns in _TELLING_COLUMNS.items() if columns.issubset(fields["columns"]))
    return fields | {"level": next(levels, None)}
