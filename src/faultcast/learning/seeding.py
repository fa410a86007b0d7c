"""The seeds of scikit-learn's and imbalanced-learn's objects."""

from typing import Any


def seeds_of(estimator: Any) -> dict[str, Any]:
    return {key: value for key, value in estimator.get_params().items() if key.endswith("random_state")}


def seeded(estimator: Any, seed: int, *, overrule: bool = False) -> Any:
    """A fresh clone, with `seed` wherever the user set none, or else everywhere."""
    from sklearn.base import clone

    return clone(estimator).set_params(
        **{key: seed for key, own in seeds_of(estimator).items() if overrule or own is None}
    )
