"""A back-test's dates: what each model said at one, and what followed."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from faultcast.evaluation.trial import Predictions
from faultcast.features.snapshots.timeline import stacked
from faultcast.learning.catalogue import Method
from faultcast.learning.model import Model, fit_model
from faultcast.support.errors import InputError
from faultcast.tables.table import Table

Choices = Mapping[str, Model | Method | None]
"""By name: a fitted model, a method to fit at each date, or None for the shipped model."""


@dataclass(frozen=True, eq=False)
class Round:
    commit: str
    time: int
    table: Table
    """The rows that were ranked, with the labels that followed."""
    predictions: Mapping[str, Predictions]


@dataclass(frozen=True, eq=False)
class Replay:
    """The rounds so far, oldest first."""

    main_line: Sequence[str]
    horizon_days: int
    """How long a label takes to be complete."""
    rounds: list[Round] = field(default_factory=list)
    untrained: dict[int, str] = field(default_factory=dict)
    """The times that have no round, each with why a method could not be trained then."""

    def models_at(self, time: int, choices: Choices, known: Sequence[Table], seed: int) -> Mapping[str, Model | None]:
        """Fit each method on the `known` labels. If one fails, none is tested, so that all meet the same rows."""
        models = {}
        try:
            for name, choice in choices.items():
                if isinstance(choice, Method) and not any(map(len, known)):
                    raise InputError(f"no label was {self.horizon_days} days old yet")
                models[name] = fit_model(stacked(known), choice, seed=seed) if isinstance(choice, Method) else choice
        except InputError as error:
            self.untrained[time] = str(error)
            return {}
        return models


def methods_among(choices: Choices) -> list[str]:
    return [name for name, choice in choices.items() if isinstance(choice, Method)]
