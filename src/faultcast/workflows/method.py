"""What a model may be given as, in Python."""

from dataclasses import replace
from typing import Any

from faultcast.learning.catalogue import Method, named_method


def method(model: Any, **steps: Any) -> Method:
    """A model's name or a scikit-learn estimator, with steps around it, for `evaluate` and `train`.

    `steps` are the parameters that every named model takes: `transfer`, `select`, `sampler`, `weights` and
    `calibrate`. The sampler may also be any of imbalanced-learn's objects.

    Examples
    --------
    >>> method("tan", select="cfs", sampler="smote").name
    'tan:select=cfs,sampler=smote'
    """
    if isinstance(model, str | Method):
        chosen = (named_method(model) if isinstance(model, str) else model).with_steps(steps)
    else:
        from faultcast.learning.foreign import estimator_method

        chosen = estimator_method(model, steps)
    words = {
        key: str(value).lower() if isinstance(value, str | bool) else type(value).__name__
        for key, value in steps.items()
    }
    settings = ",".join(f"{key}={word}" for key, word in words.items())
    return replace(chosen, name=f"{chosen.name}{',' if ':' in chosen.name else ':'}{settings}") if steps else chosen
