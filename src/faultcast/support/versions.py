"""The releases that a result depends on."""

from contextlib import suppress
from functools import cache
from importlib.metadata import PackageNotFoundError, version

LIBRARIES = ("faultcast", "numpy", "scipy", "scikit-learn", "imbalanced-learn")


@cache
def library_versions() -> dict[str, str]:
    found = {}
    for name in LIBRARIES:
        with suppress(PackageNotFoundError):
            found[name] = version(name)
    return found
