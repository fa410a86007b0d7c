"""The seeds of scikit-learn's and imbalanced-learn's objects."""

from typing import Any


def seeded(estimator: Any, seed: int | None) -> Any:
    """A fresh clone, with `seed` wherever the user set none. None clears the user's seeds instead."""
    from sklearn.base import clone

    fresh = clone(estimator)
    seeds = {key: value for key, value in fresh.get_params().items() if key.endswith("random_state")}
    return fresh.set_params(**{key: seed for key, value in seeds.items() if value is None or seed is None})
