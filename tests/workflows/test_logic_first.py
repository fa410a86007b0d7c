"""Imports, text, declarations, data and renames never lead a list, however often they were fixed."""

import pytest

from faultcast import backtest, review, scan
from tests.helpers.repositories import RepositoryBuilder

LOGIC = "def rate(amount, limit):\n    if amount > limit:\n        return limit\n    return amount * 2\n"


def lines(template, count=8):
    return "".join(template.replace("N", str(number)) + "\n" for number in range(count))


WITHOUT_LOGIC = {
    "imports.py": lines("from tools import open_N_V"),
    "wrapped.py": "from tools import (\n" + lines("    open_N_V,") + ")\n",
    "guarded.py": "if TYPE_CHECKING:\n" + lines("    from tools import lock_N_V", 1),
    "names.py": "__all__ = [\n" + lines('    "name_N_V",') + "]\n",
    "block.go": "package a\n\nimport (\n" + lines('\t"example.org/partN/vV"') + ")\n",
    "exports.ts": "export {\n" + lines("  nameN_V,") + '} from "./names";\n',
    "uses.rs": "use crate::{\n" + lines("    name_N_V,") + "};\n",
    "usage.py": 'def usage():\n    print("""\n' + lines("    if (N > V) and more, call help(N)") + '    """)\n',
    "options.py": "def options(parser):\n"
    + lines('    parser.add("--oN", help="Wait for V seconds, or fail if late")'),
    "docstring.py": 'def f():\n    """Start.\n' + lines("    if N > V: call(N)") + '    """\n',
    "comments.c": lines("/* if (N > V) call(N); */"),
    "dialog.tsx": "const Help = () => (\n  <p>\n"
    + lines('    <Key label={t("kN")} keys={[keyOf("V")]} />\n    press it if you want more or less', 4)
    + "  </p>\n);\n",
    "prototypes.h": lines("int open_N(char *name, int vV);"),
    "Fields.java": "class Fields {\n" + lines("    private final List<String> aN = new ArrayList<>(V);") + "}\n",
    "table.py": "def table():\n    return {\n" + lines('        "kN": (N, V),') + "    }\n",
    "table.lua": "local sizes = {\n" + lines("  {N, V},") + "}\n",
}
"""`V` stands for a number that each commit changes."""


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    built = RepositoryBuilder(tmp_path_factory.mktemp("logic"))

    def version(number):
        return {path: text.replace("V", str(number)) for path, text in WITHOUT_LOGIC.items()}

    built.commit("Start", version(0) | {"rate.py": LOGIC}, day=0)
    for number in range(1, 4):
        for place, (path, text) in enumerate(version(number).items()):
            built.commit("Fix a crash", {path: text}, day=800 + 20 * number + place)
    built.commit("Extend", version(9) | {"rate.py": LOGIC.replace("* 2", "* 3")}, day=900)
    return built


def test_logic_leads_a_scan_and_a_plan(built):
    result = scan(built.path, level="passage", at="HEAD~1")
    assert {item.path for item in result.items} == {"rate.py", *WITHOUT_LOGIC}
    assert result.items[0].path == "rate.py"
    assert max(result.items, key=lambda item: item.priority).path == "rate.py"


def test_logic_leads_a_review(built):
    result = review("HEAD", built.path)
    assert {passage.path for passage in result.passages} == {"rate.py", *WITHOUT_LOGIC}
    assert result.passages[0].path == "rate.py"


def test_a_backtest_reads_a_change_in_the_order_of_its_review(built, tmp_path):
    copy = RepositoryBuilder(built.clone(tmp_path / "copy"))
    change = review("HEAD", copy.path)
    copy.commit("Fix a crash", {"rate.py": LOGIC.replace("* 2", "* 4")}, day=910)
    copy.commit("Describe", {"README.md": "Hello"}, day=1300)
    rows = backtest(copy.path, level="changed-passage", snapshots=1).predictions()
    tested = zip(rows["priority"], rows["path"], rows["start_line"], strict=True)
    assert [(path, line) for _, path, line in sorted(tested, reverse=True)] == [
        (passage.path, passage.start_line) for passage in change.passages
    ]


@pytest.mark.parametrize(("old", "new", "leader"), [("amount", "total", "other.py"), ("min(", "max(", "busy.py")])
def test_a_rename_comes_last_but_another_name_in_use_does_not(tmp_path, old, new, leader):
    busy = "def busy(amount):\n" + lines("    if amount > N and min(amount, N):\n        amount -= N", 4)
    busy += "\n\ndef bounds(items):\n    return min (items), max(items)\n"
    other = "def other():\n    start(1)\n" + "\n\nSIZE = 1\n"
    built = RepositoryBuilder(tmp_path)
    built.commit("Start", {"busy.py": busy, "other.py": other}, day=0)
    edit = other.replace("start(1)", "start(2)") if leader == "other.py" else other.replace("= 1", "= 2")
    built.commit("Change", {"busy.py": busy.replace(old, new), "other.py": edit}, day=1)
    assert review("HEAD", tmp_path).passages[0].path == leader
