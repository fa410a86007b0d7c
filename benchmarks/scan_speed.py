"""Time `scan` and `review` beside gitfault and bca, and on a generated history of two lengths.

uv run --with gitfault --with big-code-analysis-cli -m benchmarks.scan_speed REPOSITORY...
uv run -m benchmarks.scan_speed
"""

import random
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.timing import FAULTCAST, time_command

NEW_COMMITS, OLDER = 5, 500
GENERATED_COMMITS = (8_000, 80_000)
GENERATED_FILES, GENERATED_DAYS = 300, 3650


def git(folder, *arguments):
    return subprocess.run(["git", "-C", folder, *arguments], check=True, capture_output=True).stdout


def beside_peers(repository, scratch):
    clone, caches = scratch / "clone", {"FAULTCAST_CACHE": str(scratch / "cache")}
    git(scratch, "clone", "--shared", repository.resolve(), clone)
    first, *later = git(clone, "rev-list", "--first-parent", f"-{NEW_COMMITS + 1}", "HEAD").decode().split()[::-1]
    git(clone, "checkout", first)
    ours, theirs = (
        time_command([FAULTCAST, "scan"], cwd=clone, **caches),
        time_command(["gitfault", "hotspots"], cwd=clone),
    )
    print(f"{repository}\n  empty cache: {ours}; gitfault {theirs}; {theirs.seconds / ours.seconds:.1f}x", flush=True)

    commands = {"faultcast": [FAULTCAST, "scan"], "bca": ["bca", "vcs", "--full-history"]}
    timings = {name: [] for name in commands}
    for commit in [first, *later]:
        git(clone, "checkout", commit)
        for name, command in commands.items():
            timings[name].append(time_command(command, cwd=clone, **caches | {"XDG_CACHE_HOME": str(scratch / name)}))
    ours, theirs = (sorted(runs, key=lambda run: run.seconds)[len(runs) // 2] for _, *runs in timings.values())
    print(f"  one new commit: {ours}; bca {theirs}; {theirs.seconds / ours.seconds:.1f}x", flush=True)

    caches = {"FAULTCAST_CACHE": str(scratch / "cache of reviews")}
    latest, older = (
        git(clone, "rev-list", "-1", "--no-merges", start, "--", "*.c", "*.py").decode().strip()
        for start in ("HEAD", f"HEAD~{OLDER}")
    )
    for name, commit in (("empty cache", latest), ("again", latest), (f"{OLDER} landings earlier", older)):
        print(f"  review, {name}: {time_command([FAULTCAST, 'review', commit], cwd=clone, **caches)}", flush=True)


def generated_history(count, file_count):
    """A stream for `git fast-import`. Its years are the same for any count, so recent history grows in step."""
    rng = random.Random(0)
    files = [[0] * 20 for _ in range(file_count)]
    for number in range(count):
        message = rng.choice(["Fix a crash on empty input", "Add an option", "Refactor the parser"])
        author, time = rng.randrange(200), 1_400_000_000 + number * GENERATED_DAYS * 86_400 // count
        yield f"commit refs/heads/main\ncommitter A{author} <{author}@example.com> {time} +0000\n"
        yield f"data {len(message)}\n{message}\n"
        for file in rng.sample(range(file_count), 2) if number else range(file_count):
            files[file][rng.randrange(20)] = number
            text = "".join(f"def f{at}(x):\n    if x > {n}:\n        return x\n" for at, n in enumerate(files[file]))
            yield f"M 100644 inline src/part{file % 15}/module{file}.py\ndata {len(text)}\n{text}\n"


def generate_repository(folder, count, file_count=GENERATED_FILES):
    git(folder.parent, "init", "--initial-branch=main", folder)
    with subprocess.Popen(["git", "-C", folder, "fast-import", "--quiet"], stdin=subprocess.PIPE) as sink:
        sink.stdin.writelines(map(str.encode, generated_history(count, file_count)))
    git(folder, "reset", "--hard")


def on_generated_history(count, scratch):
    generate_repository(scratch / "history", count)
    timing = time_command([FAULTCAST, "scan", scratch / "history"], FAULTCAST_CACHE=str(scratch / "cache"))
    print(f"{count:,} generated commits, empty cache: {timing}", flush=True)


if __name__ == "__main__":
    jobs = [(beside_peers, Path(name)) for name in sys.argv[1:]]
    for job, subject in jobs or [(on_generated_history, count) for count in GENERATED_COMMITS]:
        with TemporaryDirectory() as scratch:
            job(subject, Path(scratch))
