"""How well C and C++ are understood: files parsed in part, functions beside Universal Ctags', and v(g) beside lizard's
on the output of the preprocessor.

uv run -m benchmarks.source_macros FOLDER... [--show]
"""

import argparse
import json
import re
import subprocess
from pathlib import Path

import lizard

from faultcast import metrics

DIRECTIVE = re.compile(r"^[ \t]*#(?:.*\\\n)*.*", re.MULTILINE)
DEFINITION = re.compile(r"\s*#\s*define\s+(\w+)\([^()]*\)(.*)", re.DOTALL)
LINES_BEFORE_NAME = 6
"""Ctags starts a function at its name; we do at its template, attributes or type."""


def ctags_verdicts(folder, files):
    """For each function of Ctags, whether we have one of that name and extent."""
    command = "ctags --output-format=json --fields=+ne --kinds-C=f --kinds-C++=f --languages=C,C++ -f - --sort=no"
    output = subprocess.run([*command.split(), *files], cwd=folder, capture_output=True, check=True).stdout
    for tag in map(json.loads, output.decode(errors="replace").splitlines()):
        if "end" in tag and not tag["name"].startswith("__anon"):
            name = "operator" if tag["name"].startswith("operator ") else tag["name"]
            agrees = any(
                function.end_line == tag["end"]
                and 0 <= tag["line"] - function.start_line <= LINES_BEFORE_NAME
                and re.search(rf"(^|\.){re.escape(name)}\b", function.name)
                for function in files[tag["path"]].functions
            )
            yield agrees, f"{tag['path']}:{tag['line']} {tag['name']}"


def loop_macros(folder):
    """Those that any header of the project defines as the heading of a loop, directly or through another."""
    texts = (path.read_text(errors="replace") for path in folder.rglob("*.[ch]"))
    definitions = [DEFINITION.match(line) for text in texts for line in DIRECTIVE.findall(text)]
    bodies = [(found[1], found[2].replace("\\", " ").strip()) for found in definitions if found]
    loops = {"for", "while"}
    for _ in range(4):
        loops |= {name for name, body in bodies if re.match(r"\w*", body)[0] in loops and body.endswith(")")}
    return loops - {"for", "while"}


def cyclomatic_verdicts(folder, files):
    """Each loop macro is expanded to one `for`, and no other macro. Functions that hold directives are set aside."""
    prelude = "".join(f"#define {name}(...) for (;;)\n" for name in loop_macros(folder))
    for path in (path for path in files if path.endswith(".c")):
        text = (folder / path).read_text(errors="replace")
        source = prelude + DIRECTIVE.sub("", text)
        expanded = subprocess.run(["cpp", "-P", "-w", "-undef"], input=source, capture_output=True, text=True).stdout
        theirs = {f.name: f for f in lizard.analyze_file.analyze_source_code(path, expanded).function_list}
        lines = text.split("\n")
        for ours in files[path].functions:
            if ours.name in theirs and not any(map(DIRECTIVE.match, lines[ours.start_line : ours.end_line])):
                values = ours.metrics.cyclomatic, theirs[ours.name].cyclomatic_complexity
                yield values[0] == values[1], f"{path}:{ours.start_line} {ours.name} {values}"


def share(verdicts, show):
    verdicts = list(verdicts)
    wrong = [place for agrees, place in verdicts if not agrees]
    if show:
        print("".join(f"  {place}\n" for place in wrong), end="")
    return f"{1 - len(wrong) / len(verdicts):.2%} of {len(verdicts):,}" if verdicts else ""


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path, help="roots of checked-out repositories")
    parser.add_argument("--show", action="store_true", help="list each disagreement")
    options = parser.parse_args()
    print("| repository | files | parsed in part | as Ctags | v(g) as preprocessed |")
    for folder in options.folders:
        measured = metrics(folder, cache=False, jobs=1).files
        files = {path: file for path, file in measured.items() if file.language in ("c", "cpp")}
        in_part = sum(bool(file.skipped) for file in files.values()) / len(files)
        shares = [share(verdicts(folder, files), options.show) for verdicts in (ctags_verdicts, cyclomatic_verdicts)]
        print(f"| {folder.name} | {len(files):,} | {in_part:.1%} | {' | '.join(shares)} |")


if __name__ == "__main__":
    main()
