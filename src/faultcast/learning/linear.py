"""Logistic regression."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from faultcast.learning.checks import require_floats, require_numbers
from faultcast.learning.learner import Examples, Fit
from faultcast.learning.odds import logit, sigmoid
from faultcast.learning.preparation import Prepared, fit_preparation
from faultcast.support.arrays import Bools, Floats, Ints

MAX_STEPS = 50
PENALTIES = (32.0, 8.0, 2.0, 0.5, 0.125)
CAUTION = 2.0  # The log-likelihood that each weaker penalty must gain, since the estimate of it is noisy.
ROWS_TO_CHOOSE_BY = 2000


@dataclass(frozen=True, eq=False)
class Linear:
    weights: Floats
    intercept: float

    def score(self, metrics: Floats) -> Floats:
        # Not a matrix product, whose rounding depends on a row's position and would break ties between equal rows.
        scores: Floats = np.einsum("ij,j->i", metrics, self.weights) + self.intercept
        return scores

    def check(self, levels: Ints) -> None:
        require_floats(self.weights, len(levels))
        require_numbers(self.intercept)


@dataclass(frozen=True)
class Logistic:
    """Ridge logistic regression on quantile-transformed metrics."""

    penalty: float | Literal["auto"] = "auto"

    def fit(self, examples: Examples, folds: Sequence[Ints], seed: int) -> list[Fit]:
        return [self._fit(examples, rows) for rows in folds]

    def _fit(self, examples: Examples, rows: Ints) -> Fit:
        preparation = fit_preparation(examples.metrics[rows], examples.levels)
        inputs, labels = preparation.apply(examples.metrics[rows]), examples.labels[rows]
        linear = fit_linear(inputs, labels, best_penalty(inputs, labels) if self.penalty == "auto" else self.penalty)
        return Fit(Prepared(preparation, linear), rows, linear.score(inputs))


def fit_linear(inputs: Floats, targets: Floats | Bools, penalty: float) -> Linear:
    """Minimise cross-entropy plus `penalty` / 2 times the squared weights, by Newton's method."""
    origin = inputs.mean(axis=0, dtype=np.float64)
    design, ridge = _design(inputs - origin, penalty)

    def loss(candidate: Floats) -> float:
        return cross_entropy(design @ candidate, targets) + float(ridge @ candidate**2) / 2

    coefficients = np.append(np.zeros(inputs.shape[1]), logit(np.array(targets.mean()), margin=1e-6))
    current = loss(coefficients)
    for _ in range(MAX_STEPS):
        risk = sigmoid(design @ coefficients)
        curvature = (design.T * (risk * (1 - risk))) @ design + np.diag(ridge)
        step = np.linalg.solve(curvature, design.T @ (risk - targets) + ridge * coefficients)
        while (reached := loss(coefficients - step)) > current:  # A full step can overshoot on far outliers.
            step /= 2
        coefficients, gain, current = coefficients - step, current - reached, reached
        if gain < 1e-9 * len(design):
            break
    return Linear(coefficients[:-1], float(coefficients[-1] - origin @ coefficients[:-1]))


def best_penalty(inputs: Floats, labels: Bools) -> float:
    """The penalty under which rows that are left out are likeliest."""
    some = np.argsort(labels, kind="stable")[:: -(1 + len(labels) // ROWS_TO_CHOOSE_BY)]
    inputs, labels = inputs[some], labels[some]
    losses = []
    for step, penalty in enumerate(PENALTIES):
        log_odds = left_out_scores(fit_linear(inputs, labels, penalty), inputs, labels, penalty)
        losses.append(cross_entropy(log_odds, labels) + CAUTION * step)
        if losses[-1] > min(losses):
            break
    return PENALTIES[int(np.argmin(losses))]


def left_out_scores(fitted: Linear, inputs: Floats, labels: Bools, penalty: float) -> Floats:
    """Each row's score had it been left out of the fit, estimated by one Newton step from the full fit."""
    log_odds = fitted.score(inputs)
    design, ridge = _design(inputs, penalty)
    risk = sigmoid(log_odds)
    variance = risk * (1 - risk)
    leverage = np.sum(design @ np.linalg.inv((design.T * variance) @ design + np.diag(ridge)) * design, axis=1)
    scores: Floats = log_odds + leverage * (risk - labels) / np.maximum(1 - leverage * variance, 1e-9)
    return scores


def cross_entropy(log_odds: Floats, targets: Floats | Bools) -> float:
    softplus = np.maximum(log_odds, 0) + np.log1p(np.exp(-np.abs(log_odds)))  # Quicker than `logaddexp`.
    return float(np.sum(softplus - targets * log_odds))


def _design(inputs: Floats, penalty: float) -> tuple[Floats, Floats]:
    """The inputs with a column for the intercept, and each column's penalty."""
    return np.column_stack([inputs, np.ones(len(inputs))]), np.append(np.full(inputs.shape[1], penalty), 0) + 1e-9
