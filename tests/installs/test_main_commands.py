"""Each main command, and through them each library, at work. `.ci/versions` runs this on other releases of both."""

import random
from pathlib import Path

import numpy as np
import pytest
import xlsxwriter
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import cross_val_predict

from faultcast import ClusterSampledNetwork, read_table
from faultcast.cli.main import COMMANDS
from tests.helpers.pull_requests import function
from tests.helpers.repositories import RepositoryBuilder

BLACK = Path(__file__).parents[2] / "examples/black.csv"
FRAGILE = ["m0.py", "m1.py", "m2.py"]
MODELS = ["auto", "cbus-ann", "tan", "c45", "random-forest", "boosting", "logistic:sampler=smote-enn", "dnc"]
QUICKLY = ["--folds=2", "--repeats=1", "--format=json"]


def areas(run):
    return {result["model"]: result["measures"]["auc"]["mean"] for result in run.json["results"]}


@pytest.fixture(scope="module")
def repo(tmp_path_factory):
    """Three years of work, in which all fixes go to three files of twelve."""
    built, rng = RepositoryBuilder(tmp_path_factory.mktemp("installs") / "shop"), random.Random(0)
    branches = {f"m{number}.py": 3 for number in range(12)}
    built.commit("Start", {name: function("f", 3) for name in branches}, day=0)
    built.write({"faultcast.toml": "fix-pattern = '^Fix'\nexclude = ['legacy/']\n", "legacy/old.py": "x = 1\n"})
    for step in range(1, 56):
        names = [FRAGILE[step % 3]] if step % 2 else rng.sample(sorted(branches), 2)
        branches |= {name: branches[name] + 1 for name in names}
        files = {name: function("f", branches[name]).replace("+= 1\n", f"-= {step}\n") for name in names}
        built.commit("Fix a crash" if step % 2 else "Extend", files, day=20 * step)
    return built


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    """The larger a module, the likelier a bug. Excel would save it so on a French machine."""
    rng, path = np.random.default_rng(0), tmp_path_factory.mktemp("installs") / "modules.csv"
    sizes = rng.integers(1, 200, 150)
    rows = [f"créé_à_côté_{n};{size};{n % 7};{int(size + rng.normal(0, 10) > 140)}" for n, size in enumerate(sizes)]
    path.write_text("\r\n".join(["name;loc;cbo;bug", *rows]), "cp1252")
    return path


def test_help_names_every_command(faultcast):
    run = faultcast("--help")
    assert (run.code, [name for name in COMMANDS if name not in run.out]) == (0, [])
    assert "--output" in faultcast("scan", "--help").out
    assert "scan" in faultcast("completion", "bash").out
    assert faultcast("scan", "--tpo=3").code == 2


@pytest.mark.parametrize("level", ["file", "function"])
def test_scan(faultcast, repo, level):
    items = faultcast("scan", repo.path, f"--level={level}", "--format=json").json["items"]
    assert sorted(item["path"] for item in sorted(items, key=lambda item: -item["risk"])[:3]) == FRAGILE
    assert len(items) == 12


@pytest.mark.parametrize("format", ["table", "csv", "markdown", "html", "sarif"])
@pytest.mark.parametrize("command", [["scan"], ["review", "--repo"]], ids=lambda command: command[0])
def test_reports(faultcast, repo, command, format):
    run = faultcast(*command, repo.path, f"--format={format}")
    assert (run.code, "m1.py" in run.out or repo.head in run.out) == (0, True), run.err


def test_passages(faultcast, repo):
    first, *_ = faultcast("scan", repo.path, "--level=passage", "--format=json").json["items"]
    assert first["path"] in FRAGILE
    assert faultcast("why", "m1.py", "--repo", repo.path, "--format=json").json["fixes"][0]["commit"] == repo.head


def test_backtest(faultcast, repo):
    assert faultcast("backtest", repo.path, "--format=json").json["results"]
    assert "<svg" in faultcast("backtest", repo.path, "--format=html").out


def test_origins_and_metrics(faultcast, repo):
    assert faultcast("origins", "HEAD", "--repo", repo.path, "--format=json").json["items"][0]["fix"] == repo.head
    assert len(faultcast("metrics", repo.path, "--format=json").json["items"]) == 12


@pytest.mark.parametrize("ending", ["csv", "parquet", "arff"])
def test_a_dataset_can_be_evaluated(faultcast, repo, tmp_path, ending):
    rows = tmp_path / f"rows.{ending}"
    assert faultcast("dataset", repo.path, "--output", rows).code == 0
    assert areas(faultcast("evaluate", rows, "--model=logistic", *QUICKLY, "--jobs=1"))["logistic"] > 0.9


def test_evaluate(faultcast, table):
    found = areas(faultcast("evaluate", table, *(f"--model={name}" for name in MODELS), *QUICKLY, "--jobs=2"))
    assert [name for name in MODELS if found[name] < 0.8] == []
    page = faultcast("evaluate", BLACK, "--model=size", "--model=tan", "--protocol=time", "--jobs=1", "--format=html")
    assert "<svg" in page.out


@pytest.mark.parametrize("model", ["auto", "tan", "boosting", "random-forest"])
def test_train_predict_and_explain(faultcast, table, tmp_path, model):
    saved = tmp_path / "model.fcm"
    assert faultcast("train", table, f"--model={model}", "--jobs=1", "-o", saved).code == 0
    with xlsxwriter.Workbook(tmp_path / "new.xlsx") as book:
        sheet = book.add_worksheet()
        for number, row in enumerate([["name", "loc", "cbo"], ["small", 5, 1], ["large", 190, 1]]):
            sheet.write_row(number, 0, row)
    items = faultcast("predict", saved, tmp_path / "new.xlsx", "--format=json").json["items"]
    assert {item["name"]: item["defective"] for item in items} == {"small": False, "large": True}
    assert "<svg" in faultcast("explain", saved, table, "--format=html").out


def test_an_estimator_works_with_scikit_learn(table):
    read = read_table(table)
    risks = cross_val_predict(
        ClusterSampledNetwork(random_state=0), read.metrics, read.label, cv=2, method="predict_proba"
    )[:, 1]
    assert roc_auc_score(read.label, risks) > 0.8
