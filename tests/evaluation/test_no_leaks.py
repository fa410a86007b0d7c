"""On shuffled labels nothing can be learned, so any score above chance is a leak."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.neighbors import KNeighborsClassifier

from faultcast import evaluate
from faultcast.evaluation.cross_validation import cross_validation
from faultcast.evaluation.tasks import plan_tasks, run_task
from faultcast.learning.catalogue import LEARNERS, named_method
from tests.helpers.tables import modules

MODELS = [*LEARNERS, KNeighborsClassifier(1)]
ROWS = 240


def shuffled(seed, name):
    """Every row comes twice, label and all, which a model that remembers rows would profit by."""
    table = modules(ROWS, seed, name, time=(seed * ROWS + np.arange(ROWS)) * 86_400.0)
    table = replace(table, label=np.random.default_rng(seed).permutation(np.arange(ROWS) < ROWS / 2))
    return table.take(np.arange(2 * ROWS) // 2)


def aucs(tables, models, **options):
    evaluation = evaluate(tables, models, folds=2, repeats=1, jobs=1, cache=False, **options)
    assert not evaluation.failures
    return evaluation.comparisons[-1].means


@pytest.mark.parametrize(
    ("protocol", "names"),
    [("folds", ["a"]), ("time", ["a"]), ("next-release", ["a-1", "a-2"]), ("leave-project-out", ["a-1", "b-1"])],
)
def test_every_model_scores_at_chance(protocol, names):
    found = aucs([shuffled(*each) for each in enumerate(names)], MODELS, protocol=protocol, train_share=0.2)
    assert found == pytest.approx(dict.fromkeys([*LEARNERS, "KNeighborsClassifier"], 0.5), abs=0.12)


def test_this_check_sees_a_leak_when_there_is_one():
    assert (
        aucs(shuffled(0, "a"), KNeighborsClassifier(1), protocol="folds", duplicates="keep")["KNeighborsClassifier"]
        > 0.7
    )


@pytest.mark.parametrize("name", [*LEARNERS, "logistic:select=autospearman,sampler=smote", "tan:select=cfs"])
def test_a_prediction_depends_on_no_test_label_and_no_other_test_row(name):
    trial = cross_validation(modules(100), folds=2, repeats=1)
    trial = replace(trial, splits=trial.splits[:1])
    test, table = trial.splits[0].test, trial.table.take(np.arange(100))
    table.label[test] ^= True
    table.metrics[test[1:]] *= 50
    before, after = (
        run_task(plan_tasks(each, named_method(name), 0, None)[0])[0] for each in (trial, replace(trial, table=table))
    )
    assert (after.risk[0], after.flagged[0]) == (pytest.approx(before.risk[0], rel=1e-9), before.flagged[0])


@pytest.mark.parametrize(
    "name", ["auto", "clami", *(f"logistic:transfer={kind}" for kind in ("ranks", "neighbours", "tca"))]
)
def test_a_transfer_sees_no_test_label(name):
    new = modules(100, seed=1)
    first, second = (evaluate(modules(), name, test=each).results[0] for each in (new, replace(new, label=~new.label)))
    assert np.array_equal(first.rows()["risk"], second.rows()["risk"])
    assert first.measures["auc"].mean > 0.6
