import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from imblearn.metrics import geometric_mean_score
from sklearn import metrics

from faultcast.evaluation.measures import calibration_error, decision_measures, effort_measures, ranking_measures

SEEDS = st.integers(0, 10**6)


def predictions(seed):
    rng = np.random.default_rng(seed)
    return rng.integers(6, size=30) / 5, rng.permutation(np.arange(30) < rng.integers(1, 29))


@given(SEEDS)
def test_measures_equal_scikit_learns_with_many_ties(seed):
    risk, labels = predictions(seed)
    flagged = risk > 0.5
    found = ranking_measures(risk, labels) | decision_measures(flagged, labels)
    expected = {
        "auc": metrics.roc_auc_score(labels, risk),
        "avg_precision": metrics.average_precision_score(labels, risk),
        "brier": metrics.brier_score_loss(labels, risk),
        "pd": metrics.recall_score(labels, flagged),
        "pf": 1 - metrics.recall_score(~labels, ~flagged),
        "accuracy": metrics.accuracy_score(labels, flagged),
        "precision": metrics.precision_score(labels, flagged, zero_division=0),
        "f1": metrics.f1_score(labels, flagged),
        "mcc": metrics.matthews_corrcoef(labels, flagged),
    } | dict(zip(("tn", "fp", "fn", "tp"), metrics.confusion_matrix(labels, flagged).ravel(), strict=True))
    assert {name: found[name] for name in expected} == pytest.approx(expected)


def test_balance_by_hand():
    labels = np.arange(20) < 10
    flagged = np.isin(np.arange(20), [0, 1, 2, 3, 4, 5, 10, 11, 12])  # PD .6 and PF .3 lie .5 from the ideal.
    assert decision_measures(flagged, labels)["balance"] == pytest.approx(1 - 0.5 / 2**0.5)


def test_effort_measures_by_hand():
    found = effort_measures(np.array([4.0, 3, 2, 1]), np.array([0.0, 1, 0, 1]), np.array([10.0, 20, 30, 40]))
    # The areas under this order, the best and the worst are .5, .75 and .25.
    assert found == pytest.approx({"recall_at_20": 0.25, "popt": 0.5, "ifa": 1})


def test_a_model_that_ties_everything_scores_at_chance():
    found = effort_measures(np.zeros(5), np.array([1.0, 0, 0, 0, 0]), np.arange(1.0, 6))
    assert found == pytest.approx({"recall_at_20": 0.2, "popt": 0.5, "ifa": 2})


@given(SEEDS)
def test_the_order_of_rows_changes_nothing(seed):
    priority, defects = predictions(seed)
    effort, order = np.arange(1.0, 31), np.argsort(~defects)
    sorted_for_luck = effort_measures(priority[order], defects[order], effort[order])
    assert sorted_for_luck == pytest.approx(effort_measures(priority, defects, effort))


def test_calibration_error_by_hand():
    risk, labels = np.array([0.25] * 4 + [0.9] * 2), np.array([1, 0, 0, 0, 1, 0], bool)
    assert calibration_error(risk, labels) == pytest.approx(0.4 * 2 / 6)


def test_a_period_without_defects_does_not_count_against_a_model():
    found = decision_measures(np.array([False, True]), np.array([False, False]))
    assert np.isnan([found[name] for name in ("pd", "precision", "f1", "mcc")]).all()
    assert (found["pf"], found["accuracy"]) == (0.5, 0.5)


def test_g_mean_and_the_expected_cost_by_hand():
    labels, flagged = np.arange(10) < 2, np.array([1, 0, 1, 1, 0, 0, 0, 0, 0, 0], bool)
    found = decision_measures(flagged, labels, cost_ratio=5)
    assert found["g_mean"] == pytest.approx(geometric_mean_score(labels, flagged, average="binary"))
    assert found["necm"] == pytest.approx(2 / 8 * 0.8 + 5 * 1 / 2 * 0.2)
    assert decision_measures(flagged, labels)["necm"] == pytest.approx(0.6)
