"""Defaults that must not flatter a model or mislead about it."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold, RepeatedStratifiedKFold, ShuffleSplit, cross_val_score
from sklearn.tree import ExtraTreeClassifier

from faultcast import InputError, evaluate
from faultcast.evaluation import checkpoint
from faultcast.evaluation.by_time import by_time
from faultcast.evaluation.cross_validation import bootstrap, cross_validation
from faultcast.evaluation.tasks import plan_tasks
from faultcast.evaluation.transfer import next_release, project_tables, release_pairs
from faultcast.learning.catalogue import named_method
from faultcast.support import cluster
from faultcast.support.days import DAY
from faultcast.support.versions import library_versions
from tests.helpers.tables import modules


def stating(name, **columns):
    return modules(50, name=name, identifiers={key: np.full(50, value, object) for key, value in columns.items()})


def dated(first_day, seed=0, **fields):
    return modules(300, seed, f"from{first_day}", time=(first_day + 3.0 * np.arange(300)) * DAY, **fields)


def aucs(evaluation, model):
    return [result.measures["auc"].mean for result in evaluation.results if result.model == model]


def test_a_project_column_outweighs_the_files_name():
    tables = [
        stating("spring-1", project="Anvil"),
        stating("autumn", project="anvil"),
        stating("spring-2"),
        stating("x"),
    ]
    assert [project for project, _ in project_tables(tables)] == ["anvil", "anvil", "anvil", "x"]


@pytest.mark.parametrize("project", [{}, {"project": "anvil"}])
def test_a_version_column_orders_files_of_any_name(project):
    tables = [stating("autumn", version="1.10", **project), stating("spring", version="1.9", **project)]
    assert [(old.name, new.name) for old, new in release_pairs(tables)] == [("spring", "autumn")]


def test_names_order_the_files_whose_version_column_is_the_same():
    tables = [stating("ant-1.7", version="1"), stating("ant-1.6", version="1")]
    assert [(old.name, new.name) for old, new in release_pairs(tables)] == [("ant-1.6", "ant-1.7")]


def test_a_dated_table_is_split_by_time_with_a_stated_delay():
    trial = evaluate(dated(0), "size").results[0].trial
    assert "labels taken to be 90 days late" in trial.design
    assert [trial.table.time[split.test].min() - trial.table.time[split.train].max() for split in trial.splits] == [
        90 * DAY
    ] * 5
    assert "folds" in evaluate(modules(time=np.zeros(300)), "size").results[0].trial.design


def test_only_labels_without_a_date_get_the_assumed_delay():
    table = dated(0)
    table = replace(table, label_time=np.where(table.label, table.time + DAY, np.nan))
    (split,) = by_time(table, periods=1).splits
    assert split.train.tolist() == [row for row in range(150) if row <= 120 or table.label[row]]


def test_no_model_learns_from_after_its_test_table():
    with pytest.raises(InputError, match="from0 begins before most of from900"):
        evaluate(dated(900), "size", test=dated(0, 1))
    with pytest.raises(InputError, match=r"ant-1\.9 is an earlier release"):
        evaluate(modules(name="ant-1.10"), "size", test=modules(seed=1, name="ant-1.9"))
    assert len(next_release(dated(0), dated(600, 1)).splits[0].train) == 201


def test_a_model_does_not_differ_from_itself_under_another_seed():
    models = {f"seed {seed}": RandomForestClassifier(3, random_state=seed) for seed in range(4)}
    (comparison,) = evaluate(modules(80), models, test=modules(6000, 1), jobs=1).comparisons
    own = [pair for pair in comparison.differences if {pair.first, pair.second} <= set(models)]
    assert max(abs(pair.mean) for pair in own) > 0.03  # Far more than the test rows' own uncertainty.
    assert min(pair.p_value for pair in own) > 0.05


def test_nor_does_it_in_folds_where_one_seed_serves_them_all():
    models = {f"seed {seed}": ExtraTreeClassifier(max_depth=2, random_state=seed) for seed in range(4)}
    (comparison,) = evaluate(modules(2000), models, repeats=2, jobs=1).comparisons
    own = [pair for pair in comparison.differences if {pair.first, pair.second} <= set(models)]
    assert max(abs(pair.mean) for pair in own) > 0.05
    assert min(pair.p_value for pair in own) > 0.05


def test_repeats_refit_with_other_seeds():
    forest = evaluate(modules(), "random-forest:trees=5", test=modules(seed=1), repeats=3).results[0]
    assert (len(set(forest.measures["auc"].values)), sum(forest.confusion.values())) == (3, pytest.approx(300))
    forest = evaluate(dated(0), "random-forest:trees=5", repeats=2, folds=3).results[0]
    assert (len(forest.measures["auc"].values), sum(forest.confusion.values())) == (3, pytest.approx(150))
    assert forest.rows()["row"].tolist() == [*range(151, 301)] * 2


@pytest.mark.parametrize("name", ["LOC_TOTAL", "CountLineCode"])
def test_the_size_baseline_stays_however_size_is_spelled(name):
    first, other = modules(name="a"), modules(seed=1, name="b")
    respelled = replace(other, columns=(name, *other.columns[1:]), size_column=name)
    found, expected = (evaluate([first, each], "size", protocol="leave-project-out") for each in (respelled, other))
    assert aucs(found, "size") == aucs(expected, "size")


def test_a_size_without_values_is_no_baseline():
    result, *others = evaluate(modules(), "logistic", test=modules(seed=1).to_pandas().assign(loc=np.nan)).results
    assert [each.model for each in others] == ["majority"]
    assert "without loc" in result.trial.design
    assert "popt" not in result.measures


def test_on_effort_measures_size_reads_the_smallest_first():
    table = modules(1000)
    table = replace(table, label=table.metrics[:, 0] > 40 + table.metrics[:, 3])
    evaluation = evaluate(table, "size", repeats=1)
    assert evaluation.results[0].measures["popt"].mean == evaluation.reading_orders[1].measures["popt"].mean


@pytest.mark.parametrize(
    "splitter",
    [RepeatedStratifiedKFold(n_splits=3, n_repeats=2, random_state=0), ShuffleSplit(1, random_state=0), GroupKFold(3)],
)
def test_any_splitter_gives_scikit_learns_scores(splitter):
    table, model = modules(group=np.arange(300) % 7), LogisticRegression(max_iter=999)
    groups = table.group if isinstance(splitter, GroupKFold) else None
    expected = cross_val_score(model, table.metrics, table.label, groups=groups, cv=splitter, scoring="f1")
    result = evaluate(table, model, protocol=splitter).results[0]
    assert result.measures["f1"].values == pytest.approx(expected)
    assert result.trial.repeats == getattr(splitter, "n_repeats", 1)


def test_the_bootstrap_tests_on_the_rows_that_it_did_not_draw():
    table = modules().take(np.arange(600) % 300)
    splits = bootstrap(table).splits
    assert np.mean([len(split.test) for split in splits]) / 600 == pytest.approx(1 / np.e, abs=0.01)
    assert {len(split.train) for split in splits} == {600}
    assert not any(set(split.train % 300) & set(split.test % 300) for split in splits)


def test_another_scikit_learn_neither_resumes_a_run_nor_joins_one(monkeypatch):
    tasks = plan_tasks(cross_validation(modules(), repeats=1), named_method("size"), 0, None)
    ours, before = dict(library_versions()), checkpoint._digest(tasks)
    assert cluster._checked(ours, abs, -1) == 1
    monkeypatch.setitem(library_versions(), "scikit-learn", "0.1")
    assert checkpoint._digest(tasks) != before
    with pytest.raises(InputError, match=r"a worker has scikit-learn 0\.1"):
        cluster._checked(ours, abs, -1)
