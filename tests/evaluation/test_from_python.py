"""What `evaluate` and a model accept besides paths and names."""

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestClassifier

from faultcast import (
    BayesNetClassifier,
    C45Classifier,
    ClusterSampledNetwork,
    InputError,
    evaluate,
    explain,
    predict,
    save,
    train,
)
from tests.helpers.tables import modules, saved


@pytest.fixture
def frames(tmp_path):
    return [pd.read_csv(saved(modules(seed=seed), tmp_path / "modules.csv")) for seed in range(2)]


@pytest.mark.parametrize("kind", [ClusterSampledNetwork, BayesNetClassifier, C45Classifier])
def test_faultcasts_own_estimators_join_like_any_other(kind):
    result = evaluate(modules(1000), model=kind(), folds=2, repeats=1).results[0]
    assert result.model == kind.__name__
    assert result.measures["auc"].mean > 0.65


def test_data_frames_are_numbered_or_named(frames):
    numbered = evaluate(frames, "size", protocol="leave-project-out")
    assert [result.dataset for result in numbered.results if result.model == "size"] == ["table1", "table2"]
    named = evaluate({"ant-2": frames[0], "ant-1": frames[1]}, "size", protocol="next-release")
    assert named.results[0].trial.design == "trained on ant-1, tested on ant-2"
    (failure,) = evaluate([frames[0].drop(columns="bug"), frames[1]], "size", repeats=1).failures
    assert failure.dataset == "table1"


def test_a_model_scores_a_data_frame_by_its_column_names(frames):
    model = train(frames[0], "logistic").model
    assert np.array_equal(model.risk(frames[1].iloc[:, ::-1]), predict(model, frames[1]).risk)
    with pytest.raises(InputError, match="expected rows of 4 metrics"):
        model.risk(np.ones((2, 5)))


def test_the_calibration_curve_omits_nearly_empty_bins():
    result = evaluate(modules(100), "logistic", repeats=1).results[0]
    rows = np.bincount((result.rows()["risk"] * 10).astype(int))
    assert len(result.curves()["calibration"].x) == (rows >= 10).sum() < (rows > 0).sum()


def test_train_takes_an_estimator_and_predict_its_result(tmp_path):
    old, new, forest = modules(), modules(seed=1), RandomForestClassifier(10, random_state=0)
    prediction = predict(trained := train(old, forest), new)
    forest.fit(old.metrics, old.label)
    assert prediction.risk == pytest.approx(forest.predict_proba(new.metrics)[:, 1], abs=1e-9)
    assert np.array_equal(prediction.defective, forest.predict(new.metrics))
    with pytest.raises(InputError, match="holds no code"):
        save(trained, tmp_path / "model.fcm")


def test_several_tables_train_as_their_rows_together_do(frames, tmp_path):
    other = frames[1].rename(columns={"loc": "sloc"}).assign(extra=frames[1].noise % 5)
    save(trained := train([frames[0], other], "logistic"), tmp_path / "model.fcm")
    expected = train(pd.concat(frames), "logistic").model.risk(frames[0])
    assert predict(tmp_path / "model.fcm", frames[0]).risk == pytest.approx(expected)
    assert trained.table.left_out["extra"] == "not in every table"


def test_results_become_frames_and_show_briefly(frames):
    trained = train(frames[0], "logistic")
    evaluation = evaluate(frames, [f"logistic:penalty={each}" for each in range(1, 9)], folds=2, repeats=1)
    for result, column, rows in (
        (evaluation, "auc", 20),
        (predict(trained, frames[1]), "risk", 300),
        (explain(trained, frames[1]), "weight_loc", 300),
    ):
        assert len(result.to_pandas()[column]) == len(result.to_polars()[column]) == rows
        assert max(len(repr(result)), len(result._repr_html_()), len(repr(trained))) < 2000


def test_errors_name_keywords():
    with pytest.raises(InputError, match=r"too few for 5 folds; use folds=3$"):
        evaluate(modules(50, label=np.arange(50) < 3))
    with pytest.raises(InputError, match=r"^test= cannot be combined with protocol='time'$"):
        evaluate(modules(), test=modules(), protocol="time")
