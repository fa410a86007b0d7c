"""How well and how quickly fixes are told from other commits: `uv run -m benchmarks.fixes FIX_LABELS_CSV CLONES`.

Everything here was set aside: no weight, word list or setting was chosen on it.
"""

import argparse
import re
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
from sklearn.metrics import precision_recall_fscore_support

from faultcast.history.fixes.detector import diff_scores, fix_detector
from training.corpus import open_clone
from training.fixes import HELD_OUT, LABELS, by_repository, read_rows, read_sample

SET_ASIDE = LABELS.with_name("model-labelled-fixes-set-aside.csv")
KEYWORDS = re.compile(r"\b(?:fix(?:e[sd]|ing)?|bugs?|defects?|patch)\b", re.IGNORECASE)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("public", type=Path, help="a CSV file with the columns set, message and is_fix")
    parser.add_argument("clones", type=Path, help="the folder that holds the repositories")
    arguments = parser.parse_args()
    detector = fix_detector()
    labels = by_repository(SET_ASIDE)
    samples = [read_sample(open_clone(arguments.clones, name), rows, unlabelled=0) for name, rows in labels.items()]

    judged = {"with lines": [], "without lines": [], "keywords": []}
    for name, sample in zip(labels, samples, strict=True):
        clues = sample.clues(detector)
        found = [
            detector.probabilities(each)[sample.chosen] for each in (clues, replace(clues, diffs=clues.diffs * np.nan))
        ]
        verdicts = [*map(detector.is_fix, found), [bool(KEYWORDS.search(sample.messages[at])) for at in sample.chosen]]
        for pairs, verdict in zip(judged.values(), verdicts, strict=True):
            pairs += zip(sample.labels, verdict, strict=True)
        report(name, clear(zip(sample.labels, verdicts[0], strict=True)))
    for name, pairs in judged.items():
        report(f"clear cases, {name}", clear(pairs))
        report(f"all cases, {name}", pairs)

    public = [row for row in read_rows(arguments.public) if row["set"] == HELD_OUT]
    messages = [row["message"] for row in public]
    shared = replace(detector, weights=replace(detector.weights, bare={}))
    for name, judge in ((HELD_OUT, detector), (f"{HELD_OUT}, without the weights for bare messages", shared)):
        report(name, list(zip(public, judge.is_fix(judge.message_probabilities(messages)), strict=True)))

    messages = [message for sample in samples for message in sample.messages]
    keywords = microseconds_each(lambda texts: list(map(KEYWORDS.findall, texts)), messages)
    print(
        f"a message: {microseconds_each(detector.message_scores, messages):.0f} µs; finding keywords: {keywords:.0f} µs"
    )
    print(f"a diff: {microseconds_each(diff_scores, [diff for sample in samples for diff in sample.diffs]):.0f} µs")


def clear(pairs):
    return [(row, verdict) for row, verdict in pairs if row["sure"] == "1"]


def report(name, pairs):
    labels, found = [row["is_fix"] == "1" for row, _ in pairs], [verdict for _, verdict in pairs]
    precision, recall, f1, _ = precision_recall_fscore_support(labels, found, average="binary")
    print(f"{name}: {sum(labels)} fixes of {len(labels)}, precision {precision:.3f}, recall {recall:.3f}, F1 {f1:.3f}")


def microseconds_each(function, items):
    started = time.process_time()
    function(items)
    return (time.process_time() - started) / len(items) * 1e6


if __name__ == "__main__":
    main()
