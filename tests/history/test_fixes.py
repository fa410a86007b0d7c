import csv
import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import f1_score

from faultcast.history.fixes.detector import CommitClues, fix_detector
from faultcast.history.fixes.footprint import footprints
from faultcast.history.fixes.references import References, references
from faultcast.history.fixes.tracker import mentioned_ids, read_bug_ids
from faultcast.support.errors import InputError
from tests.helpers.data import public_file


def is_fix(message, paths=None, detector=None):
    detector = detector or fix_detector()
    numbers = np.arange(len(paths or ()))
    files = paths and footprints(paths, path=numbers, commit=numbers * 0, is_new=numbers < 0, count=1)
    if files is None:
        return bool(detector.is_fix(detector.message_probabilities([message]))[0])
    clues = CommitClues(detector.message_scores([message]), np.full((1, 1), np.nan), files, np.array([-1]), np.ones(1))
    return bool(detector.is_fix(detector.probabilities(clues))[0])


@pytest.mark.parametrize(
    "message",
    [
        "Fix crash when the header is empty",
        "fix(parser): accept a trailing comma",
        "fix(build): keep the hash of CSS chunks",
        "Fixed #123 -- wrong total on the last page",
        "Prevent use-after-free in the connection pool",
        "Avoid deadlock when closing twice",
        "http: don't leak the socket if the handshake fails",
        "Handle NullPointerException in the router",
        "Correct off-by-one in slice bounds",
        "Fix comment handling in the tokenizer",
        "Fix test discovery crashing on symlinks",
        'lib: Use the other table\n\nFixes: 1a2b3c4d5e6f ("lib: Add a table")',
    ],
)
def test_fixes_are_found(message):
    assert is_fix(message, ["src/a.py"])


@pytest.mark.parametrize(
    "message",
    [
        "",
        "Add a JSON exporter",
        "Refactor the parser",
        "Add prefix and suffix options",
        "Use fixtures in the tests",
        "Add debug logging",
        "Fix typo",
        "Fix a typo in the error message",
        "fix: typos",
        "Fix lint errors",
        "Fix flaky test",
        "Fix the build on Windows",
        "core: fix docs (#12)",
        "Fix formatting",
        "clippy fixes",
        "docs: fix broken link to the bug tracker",
        "fix(deps): update rollup",
        "feat: retry when the request fails\n\nFixes #12",
    ],
)
def test_other_changes_are_not(message):
    assert not is_fix(message, ["src/a.py"])


@pytest.mark.parametrize(
    ("paths", "expected"),
    [
        (["src/a.py", "tests/test_a.py"], True),
        (["templates/page.html"], True),
        (["tests/test_a.py"], False),
        (["README.md", "docs/conf.py"], False),
        (["Makefile", ".github/workflows/ci.yml"], False),
    ],
)
def test_a_fix_must_change_the_product(paths, expected):
    assert is_fix("fix: crash on start", paths) is expected


def test_beats_keywords_on_the_set_left_out_of_fitting():
    with public_file("commits/fix-labels.csv").open(newline="", encoding="utf-8") as stream:
        rows = [row for row in csv.DictReader(stream) if row["set"] == "amit_validation"]
    messages, labels = [row["message"] for row in rows], [row["is_fix"] == "1" for row in rows]
    detector = fix_detector()
    found = detector.is_fix(detector.message_probabilities(messages))
    keywords = [bool(re.search(r"\b(fix(e[sd]|ing)?|bugs?|defects?|patch)\b", text, re.I)) for text in messages]
    assert f1_score(labels, found) > max(0.78, f1_score(labels, keywords) + 0.05)


@given(st.lists(st.text() | st.text("fix bug#\0\n'é", max_size=30), max_size=6))
def test_a_score_does_not_depend_on_the_other_messages(messages):
    detector = fix_detector()
    alone = [detector.message_scores([message])[0] for message in messages]
    assert detector.message_scores(messages).tolist() == alone


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        ('x\n\nFixes: 1A2B3C4D5E6F ("a")\nFixes: abcdef0\nFixes: abcdef0', References(("1a2b3c4d5e6f", "abcdef0"))),
        ("x\r\n\r\nFixes: https://example.com/a/b/commit/abcdef012\r\n", References(("abcdef012",))),
        ('x\n\nFixes: 1234567 ("only digits")', References(("1234567",))),
        ("x\n\nFixes: 1234567\nFixes: #abcdef0\nIt fixes: abcdef0", References()),
        ("x\n\nFixes defaced pages", References()),
        ('Revert "x"\n\nThis reverts commit\nabcdef012, reversing', References(reverts=("abcdef012",))),
        ("x\n\n(cherry picked from commit abcdef012)", References()),
    ],
)
def test_references(message, expected):
    assert references(message) == expected


def test_a_pattern_replaces_the_weights():
    detector = fix_detector(r"^\[bug\]")
    assert is_fix("[BUG] wording", ["README.md"], detector)
    assert not is_fix("Fix crash", ["a.py"], detector)
    assert detector.fingerprint != fix_detector().fingerprint
    with pytest.raises(InputError, match="not a regular expression"):
        fix_detector("(")


def test_bug_ids_replace_the_weights(tmp_path):
    (tmp_path / "bugs.csv").write_text("id\nAB-1\n25\n")
    detector = fix_detector(bug_ids=tmp_path / "bugs.csv")
    verdicts = [is_fix(text, None, detector) for text in ("ab-1: x", "x (#25)", "Fix AB-12", "Fix 25% of it", "x #250")]
    assert verdicts == [True, True, False, False, False]


def test_mentions():
    assert mentioned_ids("AB-1_x #2 gh-3 Bug 4 /issues/5 show_bug.cgi?id=6 in 7 ways") == {"ab-1", *"23456"}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('Summary,Issue key,Issue id,Issue Type\n"a,\nb",AB-1,9,Bug\nc,AB-2,10,Story\n', {"ab-1"}),
        ("\ufeffOpen bugs, May\r\n\r\nBug ID;Summary\r\n12;a, b\r\n;\r\n13.0;c\r\n", {"12", "13"}),
        ("number\tlabels\tlabels\n1\tui\ttype: bug\n2\tdebugger\t\n", {"1"}),
        ("URL,Title\nhttps://example.com/a/b/issues/7,x\n", {"7"}),
        ("#1\n2, AB-3\n", {"1", "2", "ab-3"}),
    ],
)
def test_tracker_exports(tmp_path, text, expected):
    (tmp_path / "bugs.csv").write_bytes(text.encode())
    assert read_bug_ids(tmp_path / "bugs.csv") == expected


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "lists no bugs"),
        ("title,owner\na,b\n", "no column of bug ids"),
        ("id,type\n1,story\n", "no issue's type"),
        ("id\n1.2E+07\n", "not a bug id"),
    ],
)
def test_unusable_exports_say_why(tmp_path, text, cause):
    (tmp_path / "bugs.csv").write_text(text)
    with pytest.raises(InputError, match=cause):
        read_bug_ids(tmp_path / "bugs.csv")
