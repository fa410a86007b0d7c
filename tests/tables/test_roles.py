from datetime import UTC, datetime

import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_array_equal

from faultcast.support.errors import InputError
from faultcast.tables.reading import read_table

ROWS = 400
RANDOM = np.random.default_rng(0)
BUGS = RANDOM.poisson(0.4, ROWS)
LOC = RANDOM.integers(5, 900, ROWS)


def table_with(columns, **options):
    return read_table(pl.DataFrame({"loc": LOC, "defective": BUGS > 0} | columns), **options)


@pytest.mark.parametrize(
    ("name", "clean", "defective"),
    [
        ("defects", "false", "TRUE"),
        ("problems", "no", "Yes"),
        ("DEFECTIVE", "N", "Y"),
        ("isDefective", "clean", "buggy"),
        ("contains_bug", "0", "1"),
        ("Number of bugs", "0.0", "7"),
        ("class", "-1", "1"),
        ("label", "b'false'", "b'true'"),
        ("verdict", "non-defective", "defective"),
        ("post_release_defects", "0", "3"),
    ],
)
def test_labels(read, name, clean, defective):
    table = read(f"{name},loc\n{defective},1\n{clean},2\n{clean},3\n")
    assert (table.label_name, table.label.tolist(), table.columns) == (name, [True, False, False], ("loc",))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("loc,bug,defects\n1,0,1\n2,1,1\n", "several possible labels: bug, defects"),
        ("loc,majorBugs,minorBugs\n1,0,1\n2,1,1\n", "several possible labels: majorBugs, minorBugs"),
        ("loc,is_fix,tested\n1,0,yes\n2,1,no\n", r"label= \(candidates: is_fix, tested\)"),
        ("loc,bug_free\n1,0\n2,1\n", "choose one with label="),
        ("loc,bug\n1,yes\n2,maybe\n", "row 3, column 'bug': 'maybe' is not a label"),
        ("loc,bug\n1,0\n2,0.5\n", "row 3, column 'bug': '0.5' is not a label"),
        ("loc,bug\n1,\n2,?\n", "empty in every row"),
        ("name,bug\na,0\nb,1\n", "has no metrics"),
    ],
)
def test_unclear_labels_are_refused(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)


def test_rows_without_a_label_are_left_out_with_a_note(read):
    table = read("loc,bug\n1,0\n2,?\n3,0\n")
    assert table.metrics[:, 0].tolist() == [1, 3]
    assert table.notes == ("left out 1 row with no label, starting at row 3", "by 'bug', every row is clean")


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("majorBugs", LOC % 2),
        ("HEUBUGCOUNT", LOC % 3),
        ("ERROR_DENSITY", LOC % 5),
        ("future_fixes", LOC % 2),
        ("x", BUGS),
        ("x", BUGS == 0),
        ("x", BUGS + 1),
        ("x", BUGS / LOC),
        ("x", BUGS * (LOC % 2)),
        ("x", (BUGS > 0) ^ (np.arange(ROWS) == 7)),
        ("x", np.where(BUGS > 0, LOC, np.nan)),
        ("x", np.array(["fine", "minor", "major"])[BUGS.clip(0, 2)]),
        ("x", np.where(BUGS > 0, "reopened", "")),
        ("fixes", BUGS),
        ("recent_activity", BUGS),
        ("size", BUGS),
        ("x", np.where(BUGS > 0, np.nan, LOC)),
        ("x", np.where((BUGS > 0) & (LOC % 2 == 0), np.nan, LOC)),
        ("prior_bugs", np.where(BUGS > 0, np.nan, LOC)),
        ("x", np.where(np.arange(ROWS) % 40 == 0, BUGS == 0, BUGS)),
        ("x", BUGS + np.sin(LOC) / 50),
        ("x", np.where(BUGS > 0, BUGS + 1, LOC % 2)),
        ("x", np.array(list("abcdefgh"))[LOC % 4 + 4 * (BUGS > 0)]),
    ],
)
def test_columns_that_restate_the_label_are_left_out(name, values):
    table = table_with({name: values})
    assert (table.columns, table.left_out) == (("loc",), {name: "restates the label"})


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("fix", BUGS > 0),
        ("fixes_30d", BUGS),
        ("bug_fixes", BUGS * (LOC % 2)),
        ("numberOfBugsFoundUntil:", LOC % 4),
        ("halstead_bugs", LOC / 3000),
        ("debug_calls", LOC % 4),
        ("CountPath", LOC),
        ("OWN_COMMIT", LOC),
        ("HALSTEAD_PROG_TIME", LOC),
        ("NR", LOC),
        ("separating", RANDOM.random(ROWS) + (BUGS > 0)),
        ("loc_executable", np.where(BUGS > 0, 500 + LOC, 10 + LOC % 20)),
        ("rare", BUGS * (np.arange(ROWS) < 40)),
    ],
)
def test_honest_metrics_stay(name, values):
    assert table_with({name: values}).columns == ("loc", name)


def test_a_metric_that_separates_the_classes_is_pointed_out():
    (note,) = table_with({"score": LOC / 1000 + (BUGS > 0)}).notes
    assert "'score' alone separates" in note


@pytest.mark.parametrize(
    ("name", "values"),
    [("contact", ["a@example.com", "nobody"]), ("assignee", ["Ann", "Bo"]), ("reviewedBy", ["x1", "x2"])],
)
def test_people_are_identifiers_and_so_reach_no_model_file(name, values):
    table = table_with({name: np.array(values)[LOC % 2], "user_type": np.array(["new", "old"])[LOC % 2]})
    assert (list(table.identifiers), table.columns) == ([name], ("loc", "user_type"))


def test_numbers_among_many_unknowns_are_a_metric_and_among_another_word_an_error():
    def mostly(word):
        return table_with({"coverage": np.where(LOC % 4 == 0, LOC.astype(str), word)})

    assert_array_equal(mostly("Unknown").metrics[:, 1], np.where(LOC % 4 == 0, LOC, np.nan))
    with pytest.raises(InputError, match=r"'pending' is not a number; .* or ignore= the column"):
        mostly("pending")


@pytest.mark.parametrize("sizes", [LOC * 0, np.where(LOC % 9 == 0, LOC, np.nan)])
def test_a_column_without_sizes_is_no_size(sizes):
    table = table_with({"loc": sizes, "wmc": LOC})
    assert (table.size_column, table.effort) == (None, None)


def test_identifiers_keep_their_spelling(read):
    table = read(",name,version,name,sha,loc,bug\n0,ant,1.10,007,1e5,5,0\n1,ant,1.10,08,123,6,1\n")
    assert {name: values.tolist() for name, values in table.identifiers.items()} == {
        "unnamed": [0, 1],
        "name": ["ant", "ant"],
        "version": ["1.10", "1.10"],
        "name_2": ["007", "08"],
        "sha": ["1e5", "123"],
    }
    assert table.columns == ("loc",)


def test_identifiers_are_known_by_content_too():
    columns = {
        "seq": np.arange(ROWS),
        "where": [f"src/{row % 4}.c" for row in range(ROWS)],
        "what": [f"item {row}" for row in range(ROWS)],
        "when": ["2024-03-01", "2024-09-01"] * (ROWS // 2),
    }
    table = read_table(pl.DataFrame(columns | {"loc": LOC, "bug": BUGS}))
    assert (list(table.identifiers), table.columns) == (list(columns), ("loc",))


def test_a_few_repeated_values_are_a_nominal_metric():
    table = table_with({"team": ["web", "core", "Web", "?"] * (ROWS // 4)})
    assert table.categories == {"team": ("core", "web")}
    assert_array_equal(table.metrics[:4, 1], [1, 0, 1, np.nan])


def test_options_match_in_any_case(read):
    content = "Team,Cost,Noise,Cut,Known,Bad,loc\n1.10,5,1,1,2024-01-01,0,7\n1.1,6,2,2,2024-01-02,1,8\n"
    table = read(content, label="BAD", ignore=["noise"], effort="cost", time="cut", group="team", label_time="known")
    assert (table.columns, table.label_name, table.size_column) == (("Cost", "loc"), "Bad", "loc")
    assert (table.effort.tolist(), table.time.tolist(), table.group.tolist()) == ([5, 6], [1, 2], ["1.10", "1.1"])
    assert table.label_time.tolist() == [1704067200, 1704153600]
    with pytest.raises(InputError, match="no column 'Nois'; did you mean 'Noise'"):
        read(content, ignore=["Nois"])


def test_options_apply_to_a_table_already_read():
    table = table_with({"team": ["web", "core"] * (ROWS // 2), "x": LOC % 7, "path": LOC.astype(str)})
    assert read_table(table) is table
    again = read_table(table, ignore=["LOC"], group="path")
    assert (again.columns, again.categories, again.size_column) == (("team", "x"), table.categories, None)
    assert_array_equal(again.metrics, table.metrics[:, 1:])
    assert_array_equal(again.label, table.label)
    assert_array_equal(again.effort, LOC)
    assert_array_equal(again.group, LOC.astype(str))


@pytest.mark.parametrize(
    "labels", [("bug", "1", "?"), ("bug,defects", "1,0", "0,1"), ("bug", "x", "y"), ("z", "1", "2")]
)
def test_prediction_keeps_every_row_whatever_the_label(read, labels):
    table = read("loc,{}\n1,{}\n2,{}\n".format(*labels), need_label=False)
    assert (len(table), table.label) == (2, None)


def test_prediction_keeps_a_row_of_missing_values(read):
    assert len(read("loc,x\n1,2\n?,?\n\n3,4\n", need_label=False)) == 3
    assert len(read_table(pl.DataFrame({"loc": [1, None]}), need_label=False)) == 2


def test_a_models_columns_are_metrics_in_a_single_row(read):
    table = read("path,TEAM,x,build\na.c,web,,7\n", need_label=False, metrics=["team", "x", "build"])
    assert (table.columns, table.categories) == (("TEAM", "x", "build"), {"TEAM": ("web",)})
    assert_array_equal(table.metrics, [[0, np.nan, 7]])


def test_a_table_mined_from_a_repository(read):
    table = read(
        "path,name,start_line,end_line,date,label_date,lines,fixes_30d,is_fix,future_fixes,defective\n"
        "a.c,f,1,9,2024-01-01T00:00:00Z,2024-01-02T00:00:00Z,9,1,true,3,true\n"
        "a.c,g,10,14,2024-01-01T00:00:00Z,2024-01-03T00:00:00Z,5,0,false,0,false\n"
    )
    assert (table.columns, table.label_name, table.size_column) == (
        ("lines", "fixes_30d", "is_fix"),
        "defective",
        "lines",
    )
    assert table.metrics.tolist() == [[9, 1, 1], [5, 0, 0]]
    assert table.defect_counts.tolist() == [3, 0]
    assert (table.label_time - table.time).tolist() == [86_400, 172_800]
    assert table.identifiers["start_line"].tolist() == [1, 10]


def test_a_commits_effort_is_the_lines_it_changes(read):
    table = read("la,ld,bug\n1,2,0\n,5,1\n5,0,0\n")
    assert (table.size_column, table.effort.tolist()) == ("la", [3, 8, 5])


@pytest.mark.parametrize(
    ("spelling", "hour"),
    [
        *[(day, 0) for day in ("2024-03-25", "2024/3/25", "25/03/2024", "3/25/2024", "25.03.2024", "3/25/24")],
        *[(day, 0) for day in ("25 March 2024", "25-Mar-24", "Mar 25, 2024", "20240325", "45376", "1711324800")],
        ("1711324800000", 0),
        ("2024-03-25T14:00:00Z", 14),
        ("2024-03-25 16:30:00.000 +0230", 14),
        ("2024-03-24T23:00:00-05:00", 4),
        ("3/25/2024 2:00 PM", 14),
        ("3/25/2024 12:00:00 AM", 0),
        ("Mon, 25 Mar 2024 14:00:00 GMT", 14),
        ("Mon Mar 25 15:00:00 2024 +0100", 14),
    ],
)
def test_dates(read, spelling, hour):
    table = read(f"date\tloc\tbug\n{spelling}\t1\t0\n")
    assert table.time.tolist() == [datetime(2024, 3, 25, hour, tzinfo=UTC).timestamp()]


def test_ambiguous_dates_are_never_guessed(read):
    content = "date,loc,bug\n01/02/2024,1,0\n03/04/2024,2,1\n"
    assert read(content).time is None
    assert "day or the month first" in read(content).notes[0]
    with pytest.raises(InputError, match="row 2, column 'date': '01/02/2024' may have the day or the month first"):
        read(content, time="date")
    assert read(content + "13/04/2024,3,0\n").time[0] == datetime(2024, 2, 1, tzinfo=UTC).timestamp()
