"""What the page's scripts read: a column for each fact, packed small enough to mail."""

import base64
import json
import zlib
from collections.abc import Sequence
from typing import Any

import numpy as np

from faultcast.support.arrays import Floats, Ints
from faultcast.support.text import printable
from faultcast.workflows.scan.result import Ranking, Scan

MOST_EXPLAINED = 5_000
"""Functions get reasons if they are among this many of the riskiest, or of the best buys."""


def page_data(scan: Scan) -> dict[str, Any]:
    """Files and functions come by falling risk. A path is any text with slashes: the map's folders follow from it."""
    paths, dates, plan = _column(scan.files, "path"), scan.fix_dates(), scan.plan()
    number_of = {path: number for number, path in enumerate(paths)}
    functions = scan.functions
    explained = np.union1d(functions.rows[:MOST_EXPLAINED], _by_priority(functions)[:MOST_EXPLAINED])
    return {
        "name": printable(scan.name),
        "level": scan.level,
        "today": scan.basis.date,
        "files": _scores(scan.files, scan.files.rows)
        | {"path": _shown(paths), "fixDates": [dates.get(path, []) for path in paths]},
        "functions": _scores(functions, explained)
        | {
            "file": [number_of[path] for path in _column(functions, "path")],
            "name": _shown(_column(functions, "name")),
            "line": _column(functions, "start_line"),
            "end": _column(functions, "end_line"),
        },
        "plan": {
            "level": plan.level,
            "budget": plan.budget_lines,
            "order": np.argsort(plan.whole.rows)[_by_priority(plan.whole)].tolist(),
        },
    }


def packed(data: dict[str, Any]) -> str:
    """Deflated JSON in Base64, which holds no character that could end its element."""
    return base64.b64encode(zlib.compress(json.dumps(data, separators=(",", ":")).encode())).decode()


def _scores(ranking: Ranking, explained: Ints) -> dict[str, Any]:
    forecast, rows = ranking.forecast, ranking.rows
    reasons = dict(zip(explained.tolist(), forecast.reasons(explained), strict=True))
    return {
        "risk": _rounded(forecast.risk[rows]),
        "fixes": _rounded(forecast.expected_fixes[rows]),
        "lines": forecast.lines[rows].astype(int).tolist(),
        "reasons": [_shown(reasons.get(row, ())) for row in rows.tolist()],
    }


def _column(ranking: Ranking, name: str) -> list[Any]:
    return list(ranking.forecast.identifiers[name][ranking.rows].tolist())


def _by_priority(ranking: Ranking) -> Ints:
    return np.argsort(-ranking.forecast.priority, kind="stable")


def _rounded(values: Floats) -> list[float]:
    return list(values.round(5).tolist())


def _shown(texts: Sequence[str]) -> list[str]:
    return [printable(text) for text in texts]
