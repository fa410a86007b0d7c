import csv
import io
import math
import re
import shutil
from dataclasses import replace

import numpy as np
import polars as pl
import pytest

from faultcast import InputError, read_table, reproduce
from faultcast.evaluation.papers import bayes, undersampling
from faultcast.evaluation.papers.published import undersampling as published
from faultcast.evaluation.papers.reproduction import has_digits
from faultcast.report.render import render
from faultcast.report.views.reproduction.bayes import BayesView
from faultcast.workflows.reproduce import data_files
from tests.helpers.data import public_file


@pytest.fixture
def data(tmp_path, monkeypatch):
    """Small stand-ins for the five sets, and small stand-ins for the slowest models."""
    folder, rng = tmp_path / "data", np.random.default_rng(0)
    folder.mkdir()
    for name in undersampling.DATASETS:
        lines = rng.permutation(np.arange(1, 81))
        columns = {"loc": lines, "v(g)": rng.integers(1, 9, 80), "defects": lines + rng.normal(0, 12, 80) > 55}
        pl.DataFrame(columns).write_csv(folder / f"{name}.CSV")
    monkeypatch.setitem(bayes.MODELS, "random-forest", "random-forest:trees=2")
    monkeypatch.setitem(undersampling.RIVALS, "dnc", "dnc:trees=2")
    monkeypatch.setitem(undersampling.RIVALS, "abc-ann", "abc-ann:cycles=2")
    monkeypatch.setattr(undersampling, "METHOD", undersampling.METHOD + ",steps=30")
    monkeypatch.chdir(tmp_path)
    return folder


def test_undersampling_prints_every_table_and_writes_its_page(faultcast, data, tmp_path):
    run = faultcast("reproduce", "undersampling", "--data", data, "--repeats", 1, "--jobs", 1)
    assert set(re.findall(r"^Table (\d+):", run.out, re.MULTILINE)) == {"1", "3", "4", "5", "6"}
    assert re.search(r"CM1 +PD +0\.836 +0\.042 +\*?[01]\.\d{3}", run.out)
    assert "This CM1 is not the paper's: it has 80 rows, not 498." in run.err
    assert "The paper has 10 repeats and this run 1" in run.err
    folder = tmp_path / "faultcast-reproduce-undersampling"
    assert folder.name in run.err
    images = {f"undersampling-{name}.{kind}" for name in ("boxes", "sweep") for kind in ("svg", "png")}
    assert {path.name for path in folder.iterdir()} == images | {"undersampling.html"}
    page = (folder / "undersampling.html").read_text(encoding="utf-8")
    assert page.count("<figure") == 2
    assert not re.search(r'(src|href)="(?!#|data:)', page)


def test_bayes_writes_only_where_it_is_told(faultcast, data, tmp_path):
    options = ("--data", data, "--repeats", 1, "--jobs", 1, "--figures", "out", "--format", "json")
    result = faultcast("reproduce", "bayes", *options).json
    assert {item["table"] for item in result["items"]} == {3, *range(10, 22)}
    assert {path.name for path in tmp_path.iterdir()} == {"data", "out"}
    assert "Defect-class recall" in (tmp_path / "out" / "bayes.html").read_text(encoding="utf-8")
    for each in result["results"]:
        assert each["measures"]["clean_recall"]["mean"] == pytest.approx(1 - each["measures"]["pf"]["mean"])


def test_the_tables_take_the_right_k_from_shared_folds(data):
    found = reproduce("undersampling", data=data, repeats=1, jobs=1)
    assert len({id(result.trial) for result in found.results.values()}) == 5
    swept = [found.results["KC1", f"cbus-ann K={k}"].measures for k in range(-25, 26, 5)]
    cells = {(e.table, e.measure): e for e in found.entries if e.dataset == "KC1" and "K=" in str(e.model)}
    assert cells[3, "pd"].measured == swept[5]["pd"].mean
    assert cells[4, "pd"].measured == max(each["pd"].mean for each in swept)
    assert cells[4, "pf"].measured == min(each["pf"].mean for each in swept)
    assert (cells[6, "pd"].model, cells[6, "pd"].published) == ("cbus-ann K=20", 0.625)
    assert swept[0]["pd"].mean > swept[-1]["pd"].mean


def test_the_bayes_paper_comes_out_digit_for_digit_on_cm1(monkeypatch):
    for tree in bayes.TREES:  # They are slow, and only the networks are checked.
        monkeypatch.setitem(bayes.MODELS, tree, "majority")
    cm1 = read_table(public_file("nasa/cm1.arff"))
    stand_ins = [replace(cm1.take(np.r_[:12, -12:0]), name=name) for name in ("JM1", "KC1")]
    found = bayes.rerun([replace(cm1, name="CM1"), *stand_ins], only=None, repeats=10, seed=0, jobs=1, resume=False)
    entries = [entry for number in (10, 14, 18) for entry in found.table(number)]
    wrong = {(e.table, e.model, e.statistic) for e in entries if e.model in bayes.NETWORKS and not e.agrees}
    assert wrong == {(14, "hill-climbing", "mean")}
    assert not any(e.agrees for e in entries if (e.model, e.statistic) == ("k2 (Table 8)", "mean"))
    assert found.results["CM1", "k2"].measures["pd"].mean == 0
    rows = list(csv.DictReader(io.StringIO(render(BayesView(found), "csv").decode())))
    assert len(rows) == len(found.entries)


@pytest.mark.parametrize(
    ("value", "printed", "expected"),
    [(0.91837, "0.9183", True), (0.91837, "0.9184", True), (0.9184, "0.9183", False), (0.9182, "0.9183", False)],
)
def test_digits_may_be_rounded_or_cut_off(value, printed, expected):
    assert has_digits(value, printed) is expected


def test_a_bare_one_is_not_a_wide_target():
    assert not has_digits(0.9, "1", least_decimals=2)


def test_the_balances_called_impossible_are_so():
    def impossible(cell):
        """Even with every printed figure rounded in the paper's favour."""

        def beyond(name):
            pd, pf, balance = (cell(name, measure) for measure in ("pd", "pf", "balance"))
            return float(balance) - 0.0005 > 1 - math.hypot(0.995 - float(pd), float(pf) - 0.005) / math.sqrt(2)

        return set(filter(beyond, undersampling.DATASETS))

    assert impossible(lambda name, measure: published.TABLE_3[name, measure]) == {"CM1", "KC2", "JM1"}
    assert impossible(lambda name, measure: published.TABLE_4[name, measure]) == {"CM1", "JM1"}
    assert impossible(lambda name, measure: published.TABLE_6[measure][name, "cbus-ann"]) == {"CM1", "PC1", "KC1"}


def test_without_a_folder_the_named_data_sets_are_used(monkeypatch, tmp_path):
    monkeypatch.setattr("faultcast.workflows.reproduce.dataset_path", lambda name: tmp_path / name)
    assert data_files("bayes", None) == {"CM1": tmp_path / "cm1", "JM1": tmp_path / "jm1", "KC1": tmp_path / "kc1"}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--figures", "data/CM1.CSV"], "is not a folder"),
        (["--output", "data/CM1.CSV"], "is also an input"),
        (["--output", "nowhere/result.json"], "no folder nowhere"),
        (["--repeats", "0"], "repeats"),
    ],
)
def test_bad_options_are_refused_before_any_work(faultcast, data, tmp_path, options, message):
    run = faultcast("reproduce", "bayes", "--data", data, *options)
    assert (run.code, run.out) == (2, "")
    assert message in run.err
    assert list(tmp_path.iterdir()) == [data]


def test_missing_or_unusable_data_is_named(data):
    with pytest.raises(InputError, match="did you mean 'bayes'"):
        reproduce("bays", data=data)
    pl.read_csv(data / "JM1.CSV").head(15).write_csv(data / "JM1.CSV")
    with pytest.raises(InputError, match=r"JM1 has \d defective rows?, too few"):
        reproduce("bayes", data=data)
    (data / "KC2.CSV").unlink()
    with pytest.raises(InputError, match=r"lacks kc2\.arff"):
        reproduce("undersampling", data=data)
    shutil.rmtree(data)
    with pytest.raises(InputError, match="is not a folder"):
        reproduce("bayes", data=data)


@pytest.mark.parametrize(("paper", "numbers"), [("undersampling", (1, 3, 5, 6)), ("bayes", (3, 11, 13))])
def test_one_table_equals_its_part_of_the_whole_and_fits_less(faultcast, data, tmp_path, paper, numbers):
    options = {"data": data, "repeats": 1, "jobs": 1}
    whole = reproduce(paper, **options)
    for number in numbers:
        part = reproduce(paper, table=number, **options)
        assert repr(part.entries) == repr(whole.table(number))
        assert len(part.results) < len(whole.results)
    for number in (numbers[0], numbers[1]):
        run = faultcast("reproduce", paper, "--data", data, "--repeats", 1, "--table", number)
        assert re.findall(r"^Table (\d+):", run.out, re.MULTILINE) == [str(number)]
    assert list(tmp_path.iterdir()) == [data]
    assert "must be one with figures" in faultcast("reproduce", paper, "--data", data, "--table", 2).err
