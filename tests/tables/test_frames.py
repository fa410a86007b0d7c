"""What results can do in Python, shown on a table."""

import numpy as np

from faultcast import Table, read_table
from tests.helpers.tables import modules


def test_a_table_survives_both_kinds_of_frame():
    table = modules(categories={"noise": ("a", "b")})
    table.metrics[:, 3] = np.resize([0, 1, np.nan], 300)
    for frame in (table.to_pandas(), table.to_polars()):
        again = read_table(frame)
        assert np.array_equal(again.metrics, table.metrics, equal_nan=True)
        assert (again.categories, again.label.tolist()) == (table.categories, table.label.tolist())


def test_a_large_result_shows_briefly_and_its_text_stays_text():
    names = {"path": np.array(["<b>\x1b[2J\udce9" * 50] * 500, object)}
    table = Table("<i>", tuple(f"m{n}" for n in range(500)), np.ones((500, 500)), identifiers=names)
    text, page = repr(table), table._repr_html_()
    assert (len(text.splitlines()), text.splitlines()[-1]) == (13, "... 490 more rows and 493 more columns")
    assert text.replace("\n", "").isprintable()
    assert "<b>" not in page
    assert "<i>" not in page
    assert table.to_polars().shape == (500, 501)
