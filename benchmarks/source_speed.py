"""Time the source metrics beside lizard's and, if it is given, big-code-analysis's, all on the same files.

uv run -m benchmarks.source_speed FOLDER... [--bca PROGRAM]
"""

import argparse
import os
import sys
import tempfile
import time
from pathlib import Path

import lizard

from benchmarks.timing import FAULTCAST, time_command
from faultcast import metrics
from faultcast.source.grammar import grammar_of
from faultcast.source.measure import measure

RUNS = 3


def per_core(files, languages):
    """CPU seconds of each. They take turns, so that all meet the same conditions."""
    with_halstead = lizard.FileAnalyzer(lizard.get_extensions(["halstead"]))
    contenders = {
        "faultcast": lambda file, _: measure(file.read_bytes(), file.name),
        "lizard with Halstead": lambda file, _: with_halstead(str(file)),
        "parsing alone": lambda file, language: grammar_of(language).parse(file.read_bytes()),
    }
    best = dict.fromkeys(contenders, float("inf"))
    for _ in range(RUNS):
        for name, work in contenders.items():
            started = time.process_time()
            for file, language in zip(files, languages, strict=True):
                work(file, language)
            best[name] = min(best[name], time.process_time() - started)
    return best


def whole_process(folder, files, bca):
    """CPU seconds of each, on one core and without the cache."""
    with tempfile.TemporaryDirectory() as scratch:
        listing = Path(scratch, "files.txt")
        listing.write_text("".join(f"{file}\n" for file in files))
        commands = {
            "faultcast": [FAULTCAST, "metrics", folder, "--jobs", "1", "--format", "json", "--no-cache"],
            "lizard with Halstead": [sys.executable, "-m", "lizard", "--csv", "-Ehalstead", "-i", "-1", "-f", listing],
        }
        if bca and not any(file.suffix == ".swift" for file in files):  # It has no Swift.
            commands["bca"] = [bca, "metrics", "--format", "json", "-j", "1", "--paths-from", listing]
        turns = [[time_command(command).cpu_seconds for command in commands.values()] for _ in range(RUNS)]
        return dict(zip(commands, map(min, zip(*turns, strict=True)), strict=True))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path, help="roots of checked-out repositories")
    parser.add_argument("--bca", help="the program of big-code-analysis-cli")
    parser.add_argument("--only", choices=["core", "process"], help="run one half")
    options = parser.parse_args()
    for folder in options.folders:
        found = metrics(folder, level="file", jobs=1, cache=False).files
        files = [Path(os.path.realpath(folder), path) for path in found]
        print(f"{folder.name}: {len(files):,} files, {sum(len(file.functions) for file in found.values()):,} functions")
        if options.only != "process":
            show("measuring alone", per_core(files, [file.language for file in found.values()]))
        if options.only != "core":
            show("whole process", whole_process(folder, files, options.bca))


def show(title, seconds):
    times = (f"{name} {taken:.2f} ({taken / seconds['faultcast']:.2f}x)" for name, taken in seconds.items())
    print(f"  {title}, CPU s: {', '.join(times)}")


if __name__ == "__main__":
    main()
