"""Selection, sampling, weights and transfer, each against a peer or a worked example."""

from itertools import combinations

import numpy as np
import pytest
from imblearn.over_sampling import SMOTE
from imblearn.pipeline import make_pipeline
from scipy.spatial.distance import cdist
from scipy.stats import rankdata, spearmanr, zscore
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import recall_score
from sklearn.preprocessing import minmax_scale

from faultcast import InputError, evaluate, explain, load_model, method, read_table, train
from faultcast.learning.alignment import mid_ranks
from faultcast.learning.catalogue import Sampler
from faultcast.learning.learner import Examples
from faultcast.learning.linear import fit_linear
from faultcast.learning.model import examples_of
from faultcast.learning.resampling import resampled
from faultcast.learning.selection import autospearman, cfs
from faultcast.learning.transfer.clami import clami
from faultcast.learning.transfer.steps import nearest_rows
from faultcast.learning.transfer.tca import normalised, transfer_components
from tests.helpers.data import public_file
from tests.helpers.tables import modules

OLD, NEW = modules(400), modules(400, seed=1)


def numeric(metrics, labels):
    return Examples(metrics, labels, np.zeros(metrics.shape[1], int))


@pytest.mark.parametrize("seed", range(5))
def test_autospearman_equals_the_papers_steps_done_the_slow_way(seed):
    rng = np.random.default_rng(seed)
    base = rng.normal(size=(200, 6))
    metrics = np.hstack([base, base @ rng.normal(size=(6, 8)) + rng.normal(0, 0.4, (200, 8))])
    rho, kept = np.abs(spearmanr(metrics).statistic), list(range(14))
    while rho[pair := max(combinations(kept, 2), key=rho.__getitem__)] >= 0.7:
        kept.remove(max(pair, key=lambda column: np.delete(rho[column], pair).mean()))

    def inflation(column):
        others = metrics[:, [other for other in kept if other != column]]
        return 1 / (1 - LinearRegression().fit(others, metrics[:, column]).score(others, metrics[:, column]))

    while inflation(worst := max(kept, key=inflation)) >= 5:
        kept.remove(worst)
    assert autospearman(numeric(metrics, base[:, 0] > 0)).tolist() == kept


@pytest.mark.parametrize(
    ("name", "positions"),
    [
        ("cm1", [1, 4, 9, 14, 15, 17, 18]),
        ("kc1", [8, 9, 10, 13, 14, 15, 20, 21]),
        ("kc2", [3, 15, 16, 17, 18, 20]),
        ("pc1", [14, 15, 16]),
        ("jm1", [1, 3, 4, 9, 14, 15, 16, 21]),
    ],
)
def test_cfs_chooses_as_wekas_does(name, positions):
    """Weka 3.6.14: CfsSubsetEval -L with BestFirst, given the same ranges. It counts columns from 1."""
    assert (cfs(examples_of(read_table(public_file(f"nasa/{name}.arff")))) + 1).tolist() == positions


def test_a_model_of_selected_metrics_is_saved_and_explained_by_them_alone(tmp_path):
    risk = train(OLD, "logistic:select=cfs", output=tmp_path / "m.fcm").model.risk(NEW)
    assert np.array_equal(load_model(tmp_path / "m.fcm").risk(NEW), risk)
    (item,) = explain(tmp_path / "m.fcm", NEW).items(1)
    assert item["weights"]["noise"] == 0 < item["weights"]["churn"]
    assert item["baseline"] + sum(item["weights"].values()) == pytest.approx(item["score"], abs=1e-5)


def test_an_estimator_keeps_its_own_decisions_and_probabilities_unless_asked():
    plain, smote = LogisticRegression(max_iter=999), SMOTE(random_state=0)
    models = {"plain": plain, "piped": make_pipeline(smote, plain), "stepped": method(plain, sampler=smote)}
    results = evaluate(OLD, models | {"tuned": method(plain, calibrate=True)}, test=NEW).results
    for result, peer in zip(results, (plain, models["piped"], models["piped"]), strict=False):
        peer.fit(OLD.metrics, OLD.label)
        assert result.measures["pd"].mean == recall_score(NEW.label, peer.predict(NEW.metrics))
        assert result.rows()["risk"] == pytest.approx(peer.predict_proba(NEW.metrics)[:, 1], abs=1e-6)
    assert results[3].measures["pd"].mean > results[0].measures["pd"].mean + 0.1


@pytest.mark.parametrize("sampler", [name for name in Sampler.__args__ if name != "none"])
def test_every_sampler_evens_the_classes_and_keeps_categories_whole(sampler):
    metrics = np.column_stack([OLD.metrics, np.arange(400) % 2 * 2])
    metrics[::7, 0] = np.nan
    sample = resampled(Examples(metrics, OLD.label, np.array([0, 0, 0, 0, 3])), sampler, 0)
    assert 0.4 < sample.labels.mean() < 0.65
    assert set(sample.metrics[:, 4]) == {0, 2}


def test_calibration_undoes_a_sampler():
    raw, calibrated = (train(OLD, f"logistic:sampler=smote,calibrate={each}").model for each in ("false", "true"))
    assert calibrated.risk(OLD).mean() == pytest.approx(OLD.label.mean(), abs=0.02)
    assert raw.risk(OLD).mean() > OLD.label.mean() + 0.1


def test_weights_act_as_in_scikit_learn():
    inputs, weights = np.log(OLD.metrics), OLD.metrics[:, 3] / OLD.metrics[:, 3].mean()
    peer = LogisticRegression(tol=1e-10, max_iter=999).fit(inputs, OLD.label, weights)
    assert fit_linear(inputs, OLD.label, 1, weights).score(inputs) == pytest.approx(
        peer.decision_function(inputs), abs=1e-4
    )
    frame = modules(400).to_pandas().assign(**dict(zip(OLD.columns, inputs.T, strict=True)), trust=weights)
    assert train(frame, peer, weight="trust").model.risk(inputs) == pytest.approx(peer.predict_proba(inputs)[:, 1])
    balanced = train(frame, method(peer, weights="balanced"), ignore="trust").model.risk(inputs)
    peer.set_params(class_weight="balanced").fit(inputs, OLD.label)
    assert balanced == pytest.approx(peer.predict_proba(inputs)[:, 1])


@pytest.mark.parametrize("name", ["logistic", "random-forest:trees=20,min_leaf=10", "boosting:trees=20"])
def test_balanced_weights_raise_a_named_models_own_probability(name):
    plain, weighted = (train(OLD, method(name, calibrate=False, weights=each)) for each in ("none", "balanced"))
    assert weighted.model.risk(NEW).mean() > plain.model.risk(NEW).mean() + 0.1


@pytest.mark.parametrize(
    ("name", "message"),
    [("tan:weights=balanced", "takes no weights"), ("clami", "use it in `evaluate`"), ("k2:start=random", "no random")],
)
def test_what_a_model_cannot_do_is_refused(name, message):
    with pytest.raises(InputError, match=message):
        train(OLD, name)


def test_hill_climbing_from_a_random_start_depends_on_the_seed_and_still_learns():
    models = [train(OLD, "hill-climbing:start=random,max_parents=2", seed=seed).model for seed in (0, 0, 1, 2, 3)]
    assert models[0].scorer.parents == models[1].scorer.parents
    assert len({model.scorer.parents for model in models}) > 1
    for model in models:
        model.check()
        assert max(map(len, model.scorer.parents)) <= 2
        assert np.corrcoef(model.risk(NEW), NEW.label)[0, 1] > 0.3


def test_ranks_equal_scipys():
    metrics = np.where(OLD.metrics == 9, np.nan, OLD.metrics)
    expected = (rankdata(metrics, axis=0, nan_policy="omit") - 0.5) / (metrics == metrics).sum(axis=0)
    np.testing.assert_allclose(mid_ranks(metrics), expected)


def test_the_neighbour_filter_keeps_each_test_rows_ten_nearest():
    source, target = np.split(np.random.default_rng(0).lognormal(size=(305, 4)), [300])
    expected = np.unique(np.argsort(cdist(np.log1p(target), np.log1p(source)))[:, :10])
    assert np.array_equal(nearest_rows(source, target), expected)


def test_clami_by_hand():
    rows = ["3130519", "1120738", "2325521", "0081019", "1025698", "1411711", "1010017"]
    kept, columns, labels = clami(np.array([list(row) for row in rows], float))
    assert (labels.nonzero()[0].tolist(), columns.tolist()) == ([0, 2, 4], [0, 3])
    assert kept.nonzero()[0].tolist() == [1, 2, 3, 5, 6]


def test_transfer_components_equal_those_of_the_papers_kernel_form():
    rng = np.random.default_rng(0)
    source, target = rng.normal(size=(30, 5)) * [1, 2, 3, 4, 5], rng.normal(1, 2, (20, 5))
    kernel, sides = (rows := np.vstack([source, target])) @ rows.T, np.repeat([1 / 30, -1 / 20], [30, 20])
    cost = kernel @ np.outer(sides, sides) @ kernel + np.eye(50)
    values, vectors = np.linalg.eig(np.linalg.solve(cost, kernel @ (np.eye(50) - 1 / 50) @ kernel))
    expected = zscore(kernel @ vectors[:, np.argsort(-values.real)[:3]].real)
    assert np.abs(np.vstack(transfer_components(source, target, 3))) == pytest.approx(np.abs(expected), abs=1e-4)


@pytest.mark.parametrize(
    ("rows", "scale", "expected"),
    [
        (200, 1, lambda source, target: target),
        (40, 5, lambda source, target: minmax_scale(target)),
        (150, 5, lambda source, target: (target - source.mean(axis=0)) / source.std(axis=0)),
        (200, 1.4, lambda source, target: zscore(target)),
    ],
)
def test_tca_plus_normalises_by_its_rules(rows, scale, expected):
    source = np.random.default_rng(0).normal(size=(200, 6))
    target = source[:rows] * scale + 3
    assert normalised(source, target)[1] == pytest.approx(expected(source, target))
