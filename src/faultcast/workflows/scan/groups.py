"""Sums by folder or by owner."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Literal, NamedTuple

from faultcast.workflows.scan.ranking import Ranking

Grouping = Literal["folder", "owner"]
ROOT, UNOWNED = ".", "(no owner)"


class Group(NamedTuple):
    name: str
    files: int
    lines: int
    expected_fixes: float
    untested_fixes: float | None
    """None if no coverage report knows any of its files."""
    expected_fixes_before: float | None
    """At the revision that the scan is compared with."""


def folder_namer(lines: Mapping[str, int]) -> Callable[[str], str]:
    """Files go by their top folder. One that holds most of the code, such as `src`, gives way to those within it."""
    sizes = Counter[str]()
    for path, count in lines.items():
        sizes.update(dict.fromkeys(_folders_of(path), count))
    half = sum(lines.values()) / 2

    def folder(path: str) -> str:
        folders = _folders_of(path) or [ROOT]
        return next((each for each in folders if sizes[each] <= half), folders[-1])

    return folder


def groups_of(
    ranking: Ranking, names: Callable[[str], Sequence[str]], fixes_before: Mapping[str, float] | None
) -> list[Group]:
    """By falling worth. A file with several owners counts for each."""
    forecast, rows, paths = ranking.forecast, defaultdict(list), ranking.forecast.identifiers["path"]
    known = {path: names(path) for path in {*paths, *(fixes_before or ())}}
    for row, path in enumerate(paths):
        for name in known[path]:
            rows[name].append(row)
    before: dict[str, float] = defaultdict(float)
    for path, fixes in (fixes_before or {}).items():
        for name in known[path]:
            before[name] += fixes
    groups = [
        Group(
            name,
            len(set(paths[rows[name]])),
            int(forecast.lines[rows[name]].sum()),
            float(forecast.expected_fixes[rows[name]].sum()),
            _total(ranking.extras["untested_fixes"][rows[name]].tolist()) if ranking.is_by_coverage else None,
            None if fixes_before is None else before[name],
        )
        for name in sorted({*rows, *before})
    ]
    return sorted(groups, key=lambda group: (-(group.untested_fixes or 0), -group.expected_fixes))


def _folders_of(path: str) -> list[str]:
    return [path[:place] for place, letter in enumerate(path) if letter == "/"]


def _total(values: Iterable[float]) -> float | None:
    known = [value for value in values if value == value]
    return sum(known) if known else None
