import gzip
import io
from contextlib import suppress

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from faultcast.support.errors import InputError
from faultcast.tables.formats.parquet_footer import unpacked_bytes
from faultcast.tables.reading import read_table

CSV = "name,loc,volume,bug\n007,1200,1.5,0\nNA,20,,2\nc,30,2500.25,0\n"
ARFF_HEAD = (
    "@relation r\n@attribute name string\n@attribute loc numeric\n@attribute volume real\n@attribute bug integer\n"
)
ARFF = ARFF_HEAD + "@data\n007,1200,1.5,0\nNA,20,?,2\nc,30,2500.25,0\n"
COLUMNS = {"name": ["007", "NA", "c"], "loc": [1200, 20, 30], "volume": [1.5, None, 2500.25], "bug": [0, 2, 0]}


def workbook(*sheets):
    """Each sheet maps a row's index to its cells."""
    stream = io.BytesIO()
    with xlsxwriter.Workbook(stream) as book:
        for rows in sheets:
            sheet = book.add_worksheet()
            for index, cells in rows.items():
                sheet.write_row(index, 1, cells)
    return stream.getvalue()


def parquet():
    stream = io.BytesIO()
    pd.DataFrame(COLUMNS).to_parquet(stream)
    return stream.getvalue()


SHEET = {0: ["Release 4"], 2: list(COLUMNS), 3: ["007", 1200, 1.5, 0], 5: ["NA", 20, "?", 2], 6: ["c", 30, 2500.25, 0]}
FORMS = {
    "plain": CSV,
    "crlf": CSV.replace("\n", "\r\n"),
    "cr": CSV.replace("\n", "\r"),
    "no last line end": CSV.rstrip(),
    "tabs": CSV.replace(",", "\t"),
    "bars": CSV.replace(",", "|"),
    "decimal commas": CSV.replace(",", ";").replace(".", ","),
    "thousands points": "name;loc;volume;bug\n007;1.200;1,5;0\nNA;20;;2\nc;30;2.500,25;0\n",
    "thousands commas": CSV.replace("1200", '"1,200"').replace("2500.25", '"2,500.25"'),
    "byte-order mark": CSV.encode("utf-8-sig"),
    "utf-16": CSV.replace(",", "\t").encode("utf-16"),
    "title": "Defects, release 4\nExported,2024\n\n" + CSV,
    "formula error": CSV.replace("20,,2", "20,#DIV/0!,2"),
    "title with numbers": "Project,ant,1.7\n" + CSV,
    "separator hint": "sep=;\n" + CSV.replace(",", ";"),
    "blank rows": CSV.replace("\nNA", "\n\n,,,\nNA") + "\n\n",
    "blank line": CSV.replace("\nNA", "\n\nNA"),
    "comments": "# by a tool\n" + CSV.replace("\nc", "\n# more\nc"),
    "padded": CSV.replace(",", " ; ").replace("\n", " ; \n"),
    "separator after rows": CSV.replace("0\n", "0,\n"),
    "separator after header": CSV.replace("bug\n", "bug,\n"),
    "quoted": "\n".join(",".join(f'"{cell}"' for cell in line.split(",")) for line in CSV.splitlines()),
    "totals": CSV + "Total,1250,2501.75,2\n",
    **{f"missing as {word}": CSV.replace(",,", f",{word},") for word in ("?", "NA", "None", " n/a ", "-")},
    "gzip": gzip.compress(CSV.encode()),
    "arff": ARFF,
    "arff with comments": "% it's old\n\n"
    + ARFF.replace("\nNA", " % why, 'tis so\n%\n\nNA").replace("@data", "@DATA "),
    "arff with ranges": ARFF.replace("integer", "INTEGER [0,9]"),
    "arff with spaces": ARFF.replace(",", " "),
    "arff with quotes": ARFF.replace("007,", "'007' , ").replace("e loc", 'e "loc"'),
    "sparse arff": ARFF_HEAD + "@data\n{0 007, 1 1200, 2 1.5}\n{0 'NA',1 20,2 ?,3 2}\nc,30,2500.25,0\n",
    "gzipped arff": gzip.compress(ARFF.encode()),
    "parquet": parquet(),
    "gzipped parquet": gzip.compress(parquet()),
    "xlsx": workbook(SHEET),
    "xlsx with a cover": workbook({0: ["About"], 1: ["See the next sheet"]}, SHEET),
}


def assert_is_the_sample(table):
    assert table.columns == ("loc", "volume")
    assert_array_equal(table.metrics, [[1200, 1.5], [20, np.nan], [30, 2500.25]])
    assert {name: list(values) for name, values in table.identifiers.items()} == {"name": ["007", "NA", "c"]}
    assert table.label.tolist() == [False, True, False]
    assert table.defect_counts.tolist() == [0, 2, 0]


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_table(read, form):
    assert_is_the_sample(read(FORMS[form]))


@pytest.mark.parametrize(
    "frame",
    [
        pl.DataFrame(COLUMNS),
        pl.LazyFrame(COLUMNS),
        pd.DataFrame(COLUMNS),
        pd.DataFrame(COLUMNS).convert_dtypes(),
        pd.DataFrame(COLUMNS).set_index("name"),
    ],
)
def test_data_frames(frame):
    assert_is_the_sample(read_table(frame))


def test_arff_nominals_keep_their_declared_order(read):
    head = "@relation r\n@attribute kind {z, 'a, b', \"it\\'s 5%\" }\n@attribute bug{yes,no }\n@data\n"
    table = read(head + "'a, b',no\n'it\\'s 5%',yes\n?,no\n{1 no}\n{}\n")
    assert table.categories == {"kind": ("z", "a, b", "it's 5%")}
    assert_array_equal(table.metrics[:, 0], [1, 2, np.nan, 0, 0])
    assert table.label.tolist() == [False, True, False, False, True]


def test_workbook_numbers_keep_every_digit(read):
    table = read(workbook({0: ["x", "bug"], 1: [1 / 3, True], 2: [1e-12, False], 3: ["?", False]}))
    assert_array_equal(table.metrics[:, 0], [1 / 3, 1e-12, np.nan])
    assert table.label.tolist() == [True, False, False]


def test_decimal_commas_far_down_settle_the_points_above(read):
    table = read("loc;ratio;bug\n" + "1.200;1;0\n" * 300 + "5;0,5;1\n")
    assert table.metrics[[0, -1]].tolist() == [[1200, 1], [5, 0.5]]


def test_a_function_called_sum_is_not_a_row_of_totals(read):
    assert len(read("name,loc,bug\na,1,0\nb,2,1\nsum,9,0\n")) == 3


def test_a_windows_code_page_is_read(read):
    table = read("name,loc,bug\ncafé,1,0\nb,2,1\n".encode("cp1252"))
    assert table.identifiers["name"][0] == "café"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "sample.csv is empty"),
        ("loc,bug\n", "sample.csv has no rows"),
        ("1,2,0\n3,4,1\n", "has no header: row 1"),
        ("Title\n\n" + CSV + "d,4\n", "row 7: 2 cells where the header has 4; column 'volume' has no cell"),
        (CSV + "d,4,5,0,6\n", "row 5: 5 cells where the header has 4"),
        (CSV + "\nd,many,5,0\n", "sample.csv, row 6, column 'loc': 'many' is not a number"),
        (CSV + "d,1,-inf,0\n", "row 5, column 'volume': '-inf' is infinite"),
        (CSV + "d,1,1e999,0\n", "row 5, column 'volume': .* is infinite"),
        (CSV + '"d,1,1,0\ne,1,1,0\n', "row 5: .* is a quote left open"),
        ("loc,x,bug\nten,1,0\nsix,1,0\n4,2,1\n", "row 2, column 'loc'"),
        ("loc,bug\n" + "1,0\n" * 500 + "x,1\n", "row 502, column 'loc'"),
        ("loc\tbug\n1,200\t0\n5\t1\n", "row 2, column 'loc': '1,200' may have a decimal mark or a thousands separator"),
        (ARFF + "d,1,1\n", "line 10: 3 cells"),
        (ARFF.replace("@data\n", "@data\n\n") + "d,x,1,0\n", "line 11, column 'loc': 'x' is not a number"),
        (ARFF + "{4 1}\n", "line 10: there is no column 4"),
        (ARFF + "'d,1,1,0\n", "line 10: .*quote"),
        (ARFF.replace("real", "relational"), "line 4: the type of 'volume'"),
        (ARFF.replace("real", "{1.5}"), "line 9, column 'volume': '2500.25' is not among"),
        (ARFF_HEAD, "then a @data line"),
        (workbook(SHEET | {7: ["d", "many", 1, 0]}), "row 8, column 'loc'"),
        (workbook(SHEET | {1_000_000: list(range(26))}), "limit of 3,000,000 cells"),
        (workbook(SHEET)[:-50], "not a readable xlsx"),
        (parquet()[:-50], "not a readable Parquet"),
        (gzip.compress(CSV.encode())[:-9], "damaged gzip"),
        (b"\x7fELF\x02\x01\0\0", "is not a table"),
        ("a," * 5_000 + "bug\n", "5,001 columns; the limit is 5,000"),
    ],
    ids=lambda value: value[-30:] if isinstance(value, str) else "bytes",
)
def test_bad_files_are_refused_with_the_place(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)


@pytest.mark.parametrize("content", [gzip.compress(b"1,2\n" * 2000), workbook(SHEET)], ids=["gzip", "xlsx"])
def test_the_size_limit_holds_after_unpacking(read, monkeypatch, content):
    monkeypatch.setattr("faultcast.tables.cells.MAX_BYTES", len(content) + 1)
    with pytest.raises(InputError, match="more than the limit"):
        read(content)


@pytest.mark.parametrize(
    "strays",
    [{1_000_000: ["x"], 999_999: [None] * 25 + [1]}, {1_000_000: [None] * 900 + [1]}, {40: [None] * 9000 + [1]}],
)
def test_stray_cells_far_from_the_table_are_left_out(read, strays):
    found, expected = read(workbook(dict(sorted((SHEET | strays).items())))), read(workbook(SHEET))
    assert found.to_polars().equals(expected.to_polars())
    assert "far from the table" in found.notes[0]


@pytest.mark.parametrize("kind", [pa.string(), pa.binary(), pa.list_(pa.int64())])
def test_a_parquet_file_is_measured_before_it_is_unpacked(read, monkeypatch, kind):
    value = [0] * 10_000 if kind == pa.list_(pa.int64()) else "x" * 80_000
    table = pa.table({"name": pa.array([value] * 40, kind)})
    pq.write_table(table, packed := io.BytesIO(), row_group_size=2, compression="zstd", write_statistics=False)
    assert unpacked_bytes(packed.getvalue()) == pytest.approx(40 * 80_000, rel=0.01)
    monkeypatch.setattr("faultcast.tables.cells.MAX_BYTES", 1_000_000)
    monkeypatch.setattr("faultcast.tables.formats.frames._text_bytes", None)
    with pytest.raises(InputError, match="more than the limit"):
        read(packed.getvalue())


def test_text_that_is_stored_once_counts_each_time_it_is_used(read, monkeypatch):
    monkeypatch.setattr("faultcast.tables.cells.MAX_BYTES", 100_000)
    rows = [["x" * 5000, row, row % 2] for row in range(30)]
    pl.DataFrame(rows, ["name", "loc", "bug"], orient="row").write_parquet(packed := io.BytesIO())
    for content in (workbook(dict(enumerate([["name", "loc", "bug"], *rows]))), packed.getvalue()):
        with pytest.raises(InputError, match="more than the limit"):
            read(content)


@pytest.mark.parametrize(
    ("filler", "count", "message"), [("\n", 10**7, "10,000,000 rows"), (",", 2**21 + 1, "line 5: longer than")]
)
def test_endless_rows_and_lines_are_refused(read, filler, count, message):
    with pytest.raises(InputError, match=message):
        read(gzip.compress((CSV + filler * count).encode(), 1))


def test_a_missing_file_and_a_folder_are_named(tmp_path):
    for path in (tmp_path / "none.csv", tmp_path):
        with pytest.raises(InputError, match="cannot read"):
            read_table(path)


PIECES = st.sampled_from([*",;\t\n\r\"'{}%?\\ .-#@é", "", "1", "e9", "date", "inf", "bug", "2024-01-02", "^a$"])


@settings(max_examples=150)
@given(
    st.sampled_from([form for form in FORMS.values() if isinstance(form, str)]),
    st.lists(st.tuples(st.integers(0, 200), st.integers(0, 6), PIECES), min_size=1, max_size=5),
    st.booleans(),
)
def test_damaged_text_gives_a_whole_table_or_an_input_error(tmp_path_factory, text, edits, need_label):
    for start, length, piece in edits:
        text = text[: start % len(text)] + piece + text[start % len(text) + length :]
    path = tmp_path_factory.getbasetemp() / "damaged.csv"
    path.write_bytes(text.encode())
    with suppress(InputError):
        table = read_table(path, need_label=need_label)
        assert table.metrics.shape[1] == len(table.columns)
        assert not np.isinf(table.metrics).any()
        assert all(len(values) == len(table) for values in table.identifiers.values())


@pytest.mark.parametrize("content", [gzip.compress(CSV.encode()), workbook(SHEET), parquet()], ids=["gz", "xlsx", "pq"])
def test_damaged_bytes_give_a_whole_table_or_an_input_error(read, content):
    rng = np.random.default_rng(0)
    for _ in range(60):
        damaged = bytearray(content if rng.random() < 0.8 else content[: rng.integers(1, len(content))])
        damaged[rng.integers(len(damaged))] = rng.integers(256)
        with suppress(InputError):
            table = read(bytes(damaged))
            assert table.metrics.shape == (len(table.label), len(table.columns))
