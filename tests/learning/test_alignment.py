"""`predict` on a table unlike the training table."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from faultcast import InputError, predict, train
from tests.helpers.tables import modules

TRAINED = train(modules(1000), "logistic")
NEW = modules(400, seed=1).to_pandas()


@pytest.mark.parametrize(
    "change",
    [lambda x: x * 1000, lambda x: x / 60, lambda x: x * 10, lambda x: x + 5000, lambda x: -x, lambda x: x * np.nan],
)
def test_a_column_in_other_units_or_empty_is_refused_by_name(change):
    table = NEW.assign(churn=change(NEW.churn))
    with pytest.raises(InputError, match=r"table in churn \([^()]*\)\. Use adapt=True"):
        predict(TRAINED, table)
    assert "churn" in predict(TRAINED, table, as_is=True).notes[0]


@given(st.integers(2, 1000), st.integers(1, 60))
def test_a_table_like_the_training_one_is_never_refused(seed, rows):
    table = modules(rows, seed)
    assert np.array_equal(predict(TRAINED, table).risk, TRAINED.model.risk(table))


def test_a_column_that_was_seldom_filled_may_be_empty():
    table = modules(1000)
    table.metrics[20:, 3] = np.nan
    assert len(predict(train(table, "logistic"), NEW[:30].assign(noise=np.nan)).risk) == 30


def test_a_table_in_which_nearly_every_row_would_be_flagged_is_refused():
    with pytest.raises(InputError, match=r"in loc \(.*, churn \("):
        predict(TRAINED, NEW.assign(loc=NEW["loc"] * 4, churn=NEW.churn * 4))


def test_adapting_undoes_any_change_of_units():
    adapted = predict(TRAINED, NEW.assign(loc=NEW["loc"] * 1000, churn=np.log(NEW.churn)), adapt=True)
    assert np.abs(adapted.risk - TRAINED.model.risk(NEW)).mean() < 0.02
    with pytest.raises(InputError, match="needs at least 20"):
        predict(TRAINED, NEW[:5], adapt=True)
