"""The columns that each shipped model reads."""

from itertools import accumulate


def around(*names, reaches=("", "_near", "_wide", "_function")):
    return tuple(name + reach for name in names for reach in reaches)


TOKENS = ("lines", "lines_with_code", "vocabulary", "constructs")
REPOSITORY = ("repo_lines", "repo_files", "repo_changes_90", "repo_changes_365", "repo_fixes_90", "repo_fixes_365")
NEIGHBOURS = ("folder_fix_ratio", "area_change_ratio", "namesake_fix_ratio")
OF_FILE = ("file_lines", "file_changes_90", "file_change_rate_1500", "file_fixes_365", "file_fix_share")
SHARES = (
    "import", "branch", "loop", "exit", "failure", "null", "declaration", "comparison", "index", "arithmetic",
    "assignment", "string", "negation", "member", "error", "resource", "lock", "bound", "parsing", "in_branch",
    "in_loop", "on_error_path",
)  # fmt: skip
CONTENT = (
    "lines", "in_function", *(f"share_{name}" for name in SHARES), "mean_depth", "mean_length", "mean_names",
    "mean_calls", *around("branches", "comments"), "branches_file", "function_lines", "function_decisions",
    "function_vocabulary", "file_length", "place",
)  # fmt: skip
HEAT = (
    *around("change_heat_45", "change_heat_240", "change_heat_1200", "fix_heat_240", "fix_heat_1200", "written_45"),
    "fix_heat_45_near", "fix_heat_45_wide", "written_240", "written_240_function", "written_45_file",
    "change_heat_45_file", "change_heat_240_file", "fix_heat_240_file", "fix_heat_1200_file", "rewritten",
    "checks_removed", "idle_days",
)  # fmt: skip
NAMES = ("names_fix_ratio", "names_change_ratio", "names_uses", "twins_fixed", "share_repeated")

ADDED_BY_EVIDENCE = {
    "file": (
        (*TOKENS, "max_complexity", "imports"),
        (
            "age_days", "changes_90", "changes_365", "change_rate_365", "change_rate_1500", "fixes_365", "fix_share",
            "authors_365", "main_author_share", "partners_fixes", *NEIGHBOURS, *REPOSITORY,
        ),
        ("growth_20", "growth_90"),
    ),
    "function": (
        (*TOKENS, "decisions", "depth"),
        (*OF_FILE, "file_decisions", *NEIGHBOURS, *REPOSITORY),
        ("changes_90", "change_rate_365", "fixes_365", "added_last_quarter"),
    ),
    "passage": (CONTENT, (*OF_FILE, *NEIGHBOURS, *REPOSITORY), (*HEAT, *NAMES)),
}  # fmt: skip
"""The inputs that source code, the names in history, and its lines each add to the ones before."""

COMMIT = (
    "code_written", "code_deleted", "code_in_new_files", "code_moved", "code_files", "code_folders", "places",
    "branches_written", "branches_deleted", "checks_deleted", "calls_written", "file_fixes_last_year",
    "file_changes_last_year", "file_fix_share", "fix_exposure", "own_changes", "unfamiliar_files", "repo_fix_share",
)  # fmt: skip
"""Product code alone, so that no tests or docs that come with a change can raise its risk."""
CHANGED_PASSAGE = (
    *CONTENT, "lines_written", "lines_replacing", "lines_deleted", "checks_deleted", "edit_written_share",
    "edit_replacing_share", "edit_hunk_lines", "edit_of_function", "edit_of_file", "edit_in_file", "edit_lines",
    "edit_repeats", "edit_copies", "edit_new_names", "tests_changed", "tests_mention",
    *around("change_heat_240", "fix_heat_240", "fix_heat_1200"), "change_heat_240_file", "fix_heat_1200_file",
)  # fmt: skip

INPUTS = {
    f"{level}-{evidence}": (level, columns)
    for level, added in ADDED_BY_EVIDENCE.items()
    for evidence, columns in zip(("source", "names", "full"), accumulate(added), strict=True)
} | {"commit": ("commit", COMMIT), "changed-passage": ("changed-passage", CHANGED_PASSAGE)}
"""By the name of each model's file: its level and its columns."""
