from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from faultcast.history import hunks, log
from faultcast.history.chunks import aligned_stretches
from faultcast.history.main_line import without_wrong_clocks
from tests.helpers.histories import history_of, numbered_lines
from tests.helpers.repositories import DAY, START, RepositoryBuilder


@pytest.fixture
def built(tmp_path):
    built = RepositoryBuilder(tmp_path / "project")
    built.commit("Start", {"a.py": numbered_lines(20), "b.py": numbered_lines(20, "other")})
    return built


def append(built, path, message, **options):
    return built.commit(message, {path: (built.path / path).read_text() + f"day = {built.day}\n"}, **options)


def days_of_work(history, path, *, fixes_only=False):
    (file,) = history.record.files_at([path], history.landing)
    commits = history.changes.commit[(history.changes.file == file) & history.changes.is_work]
    if fixes_only:
        commits = commits[history.commits.is_fix[commits]]
    return ((history.commits.time[commits] - START) // DAY).tolist()


def facts(history):
    paths = np.array(list(history.record.log.paths))
    rows = history.record.hunks.rows
    return [
        column.tolist()
        for column in (
            *vars(history.commits).values(),
            history.changes.file,
            paths[history.changes.path],
            history.record.hunk_files,
            rows[["landing", "old_start", "old_count", "new_start", "new_count"]],
        )
    ]


def test_a_moved_file_keeps_its_history_and_its_old_name_starts_afresh(built):
    append(built, "a.py", "Fix a crash")
    built.commit("Move and edit", {"a.py": None, "core/c.py": numbered_lines(21)})
    built.move("core/c.py", "core/d.py")
    built.commit("Add another", {"a.py": "new = 1\n"})
    history = history_of(built.path)
    assert days_of_work(history, "core/d.py") == [1, 2, 3]
    assert days_of_work(history, "a.py") == [5]


def test_merged_work_counts_once_from_when_it_landed_even_across_a_move(built):
    built.switch("topic", create=True)
    append(built, "a.py", "Fix a crash")
    built.switch("main")
    built.move("a.py", "c.py")
    built.merge("topic", "Fix a crash (merge)", day=50)
    assert days_of_work(history_of(built.path), "c.py", fixes_only=True) == [50]


def test_a_cherry_pick_and_its_merged_original_count_once(built):
    built.switch("stable", create=True)
    fix = append(built, "a.py", "Fix a crash")
    built.switch("main")
    append(built, "b.py", "Extend")
    built.git("cherry-pick", fix)
    built.merge("stable", day=9)
    assert days_of_work(history_of(built.path), "a.py", fixes_only=True) == [3]


def test_commits_made_in_one_second_with_one_message_all_count(built):
    for text in "xyz":
        built.commit("Fix a crash", {"a.py": text}, day=2)
    assert days_of_work(history_of(built.path), "a.py", fixes_only=True) == [2, 2, 2]


def test_a_reverted_fix_is_none_until_the_revert_is_reverted(built):
    append(built, "a.py", "Fix a crash")
    built.git("revert", "--no-edit", "HEAD")
    assert days_of_work(history_of(built.path), "a.py", fixes_only=True) == []
    built.git("revert", "--no-edit", "HEAD")
    assert days_of_work(history_of(built.path), "a.py", fixes_only=True) == [2]


def test_bots_and_reformatting_are_no_work(built):
    append(built, "a.py", "Fix a crash", author="pre-commit-ci[bot] <bot@example.com>")
    listed = append(built, "a.py", "Tidy")
    built.commit("List it", {".git-blame-ignore-revs": f"# Layout\n{listed}\n"})
    names = ["a.py", *(f"m{number}.py" for number in range(5))]
    built.commit("Add modules", dict.fromkeys(names[1:], "x=1\n"))
    built.commit("Fix formatting", dict.fromkeys(names, "x = 1\n"))
    assert days_of_work(history_of(built.path), "a.py") == [1]


def test_aliases_are_one_person(built):
    append(built, "a.py", "Edit", author="Author A <work@example.com>")
    append(built, "a.py", "Edit", author="Nickname <nick@example.com>")
    append(built, "a.py", "Edit", author="Author B <b@example.com>")
    built.commit("Map", {".mailmap": "Author A <a@example.com> <nick@example.com>\n"})
    people = history_of(built.path).commits.author
    assert (people == people[0]).tolist() == [True, True, True, False, True]


@pytest.mark.parametrize(
    ("stamps", "expected"),
    [
        ([10, 20, 9999, 30, 40], [10, 20, 20, 30, 40]),
        ([10, 20, 30, 1, 40], [10, 20, 30, 30, 40]),
        ([0, 20, 30], [20, 20, 30]),
        ([10, 20, 30, 2], [10, 20, 30, 30]),
        ([0, 0], [0, 0]),
    ],
)
def test_wrong_clocks(stamps, expected):
    assert without_wrong_clocks(np.array(stamps)).tolist() == expected


@given(st.lists(st.integers(1, 9), min_size=1, max_size=8))
def test_as_many_times_as_possible_are_kept(stamps):
    mended = without_wrong_clocks(np.array(stamps))
    runs = (run for size in range(len(stamps), 0, -1) for run in combinations(stamps, size))
    assert (np.diff(mended) >= 0).all()
    assert (mended == stamps).sum() == len(next(run for run in runs if list(run) == sorted(run)))


@given(st.integers(0, 200), st.integers(1, 200))
def test_stretches_cover_the_landings_without_a_gap(start, length):
    covered = [landing for stretch in aligned_stretches(start, start + length, (16, 4, 1)) for landing in stretch]
    assert covered == list(range(start // 16 * 16, start + length))


def test_the_cache_never_changes_the_facts(built, monkeypatch):
    monkeypatch.setattr(log, "STRETCHES", (4, 2, 1))
    monkeypatch.setattr(hunks, "STRETCHES", (4, 2, 1))
    for step in range(4):
        built.switch(f"topic{step}", create=True)
        append(built, "a.py", "Fix a crash", day=1000 - 300 * step)
        built.switch("main")
        append(built, "b.py", "Extend", day=5 - step)
        built.merge(f"topic{step}")
        assert facts(history_of(built.path)) == facts(history_of(built.path, cache=False))
    built.git("reset", "--hard", "HEAD~3")
    append(built, "b.py", "Fix it another way")
    assert facts(history_of(built.path)) == facts(history_of(built.path, cache=False))


def test_reading_in_short_runs_gives_the_same_facts(built, monkeypatch):
    built.switch("side", create=True)
    built.commit("Fix on a branch", {"side.py": "x = 1\n"})
    built.switch("main")
    for number in range(3):
        built.commit("Fix", {"main.py": numbered_lines(number + 1)})
    built.merge("side")
    whole = history_of(built.path, cache=False).record
    monkeypatch.setattr("faultcast.history.chunks.LONGEST_RUN", 2)
    pieces = history_of(built.path, cache=False).record
    assert pieces.log.commits.tobytes() == whole.log.commits.tobytes()
    assert pieces.hunks.rows.tolist() == whole.hunks.rows.tolist()


def test_only_new_commits_are_read(built, monkeypatch):
    append(built, "a.py", "Edit")
    history_of(built.path)
    newest, asked = append(built, "a.py", "Edit"), []
    by_name = log.list_changes_by_name
    monkeypatch.setattr(log, "list_changes_by_name", lambda *given: asked.extend(given[1]) or by_name(*given))
    assert days_of_work(history_of(built.path), "a.py") == [1, 2, 3]
    assert asked == [newest]


def test_a_shallow_cut_is_not_history_and_deepening_is_noticed(built, tmp_path):
    for _ in range(3):
        append(built, "a.py", "Fix a crash")
    clone = built.clone(tmp_path / "clone", "--depth=2")
    history = history_of(clone)
    assert (days_of_work(history, "a.py"), days_of_work(history, "b.py")) == ([4], [])
    assert history.record.hunks.rows["new_count"].tolist() == [1]
    built.git("-C", str(clone), "fetch", "--unshallow")
    assert days_of_work(history_of(clone), "a.py") == [1, 2, 3, 4]


def test_content_that_arrives_later_is_read(built, tmp_path):
    built.commit("Move and edit", {"a.py": None, "c.py": numbered_lines(21)})
    clone = built.clone(tmp_path / "clone", "--filter=blob:none")
    assert days_of_work(history_of(clone), "c.py") == [2]
    built.git("-C", str(clone), "checkout", "HEAD~")
    built.git("-C", str(clone), "checkout", "main")
    assert days_of_work(history_of(clone), "c.py") == [1, 2]
