"""Measure models on the examples of repositories that they were not fitted on, for `training.models --validate`."""

import numpy as np

from faultcast.evaluation.measures import calibration_error, effort_measures, ranking_measures
from faultcast.features.cutting import SHORTEST
from faultcast.features.snapshot import Evidence
from faultcast.prediction.logic_first import reading_priority
from faultcast.prediction.predictor import LevelScorer

FEWEST_DEFECTIVE = 5
"""A snapshot, or a repository's commits, needs this many defective rows to be measured."""


def validate(name, trials):
    """Measure the model `name`. A trial is a repository's examples, with a function that gives models by name."""
    if name == "commit":
        figures = means(list(measure_commits(trials)))
    elif name == "changed-passage":
        figures = means(list(measure_changes(trials)))
    else:
        level, evidence = name.split("-")
        figures = measure_scans(level, Evidence(evidence), trials)
    return {measure: round(float(figure), 3) for measure, figure in figures.items()}


def measure_commits(trials):
    for examples, model_named in trials:
        table = examples["commits"][0]
        if table.label.sum() >= FEWEST_DEFECTIVE:
            columns = dict(zip(table.columns, table.metrics.T, strict=True))
            rankings = {
                "auc": model_named("commit").risk(table),
                "auc_of_lines_added": columns["lines_added"],
                "auc_of_code_added": columns["code_written"],
            }
            yield {name: ranking_measures(scores, table.label)["auc"] for name, scores in rankings.items()}


def measure_changes(trials):
    for examples, model_named in trials:
        for table in examples["changes"]:
            priority = reading_priority(table, model_named("changed-passage").risk(table))
            yield effort_measures(priority, table.defect_counts, table.effort)


def measure_scans(level, evidence, trials):
    """Take means over each repository's snapshots, and then over the repositories."""
    by_repository = []
    for examples, model_named in trials:
        snapshots = [snapshot for snapshot in examples["snapshots"] if is_measurable(snapshot, level)]
        if snapshots:
            by_repository.append([measure_scan(snapshot, level, evidence, model_named) for snapshot in snapshots])
    figures = means([means(scans) for scans in by_repository])
    totals = means([scan for scans in by_repository for scan in scans])
    del figures["expected"], figures["fixed"]
    return figures | {"ratio_of_sums": totals["expected"] / totals["fixed"]}


def is_measurable(snapshot, level):
    is_fixed = snapshot[level]["fixes"] > 0
    return not snapshot["is_young"] and min(is_fixed.sum(), (~is_fixed).sum()) >= FEWEST_DEFECTIVE


def measure_scan(snapshot, level, evidence, model_named):
    """Measure what a scan would show. The `ratio` is the sum of the risks over the number of rows that were fixed."""
    scorer = LevelScorer(
        model_of=lambda level: model_named(f"{level}-{evidence}"),
        columns_of=lambda level: known_columns(snapshot, level, evidence),
        nesting=snapshot["nesting"],
        evidence=evidence,
    )
    rows, (risk, expected_fixes) = snapshot[level], scorer.scores(level)
    is_fixed = rows["fixes"] > 0
    effort = np.maximum(rows["lines"], SHORTEST) if level == "passage" else rows["lines"]
    return {
        **ranking_measures(risk, is_fixed),
        **effort_measures(expected_fixes / effort, rows["fixes"], effort),
        "calibration_error": calibration_error(risk, is_fixed),
        "expected": risk.sum(),
        "fixed": is_fixed.sum(),
        "ratio": risk.sum() / is_fixed.sum(),
    }


def known_columns(snapshot, level, evidence):
    """Hide the repository's own rate of fixes where a scan with this evidence could not count it."""
    is_counted = evidence is Evidence.FULL or (evidence is Evidence.NAMES and level == "file")
    return {name: values for name, values in snapshot[level].items() if is_counted or name != "fixes_last_half_year"}


def means(results):
    return {name: np.mean([result[name] for result in results]) for name in results[0]}
