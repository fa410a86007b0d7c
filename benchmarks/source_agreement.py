"""Compare the functions found, and their v(g), with lizard's.

uv run -m benchmarks.source_agreement FOLDER... [--show]
"""

import argparse
import re
from collections import Counter
from pathlib import Path

import lizard

from faultcast import metrics

# lizard counts the decisions of a lambda in the function around it, except in these languages.
SEPARATE_LAMBDAS = {"javascript", "typescript", "tsx", "go"}
# What lizard defines otherwise than docs/metrics.md. A function that holds any is set aside.
PREPROCESSOR = r"^\s*#\s*(if|elif)"
SCRIPT = r"\?\?|\?\.|\?:|\|\|=|&&=|\.catch\b"
DEFINED_OTHERWISE = {
    "python": r"^\s*finally\s*:",
    "c": PREPROCESSOR,
    "cpp": PREPROCESSOR,
    "csharp": rf"{PREPROCESSOR}|\?\.|\?\[|[\w>\]]\?[\s>,)]|\bswitch\s*{{|\bwhen\b",
    "javascript": SCRIPT,
    "typescript": SCRIPT,
    "tsx": SCRIPT,
    "kotlin": r"\bwhen\b",
    "php": r"\?[\w\\?-]|\bmatch ?\(",
    "ruby": r"\bensure\b|\|\|=|&&=",
    "swift": r"\?|\b(if|guard|while|for)\b[^{]*(,|\b(case|where)\b)|\bswitch\b",
    "rust": r"\b(match|loop|where)\b|\blet\b[^;{}]*\belse\b|\w!\s*[({\[][^;]*(&&|\|\||\bif\b|\?)",
}


def has_default_value(code, language):
    """lizard counts a decision for each parameter with a default value, in JavaScript and TypeScript."""
    if language not in ("javascript", "typescript", "tsx"):
        return False
    depth = 0
    for token in re.findall(r"[()]|(?<![=!<>])=(?![=>])", code[code.find("(") :]):
        depth += (token == "(") - (token == ")")
        if token == "=" or not depth:
            return token == "="
    return False


def counterpart(theirs, functions):
    """Our function that starts at about the same line, preferably with the same name and end."""
    name = re.split(r"::|\.", theirs.name)[-1].strip()
    scored = [
        (name in ours.name, ours.end_line == theirs.end_line, -abs(ours.start_line - theirs.start_line), position)
        for position, ours in enumerate(functions)
        if ours.start_line - 1 <= theirs.start_line <= ours.end_line
        and (
            abs(ours.start_line - theirs.start_line) <= 1
            or ours.end_line == theirs.end_line
            or re.search(rf"(^|\.){re.escape(name)}($|[(#])", ours.name)
        )
    ]
    return max(scored)[-1] if scored else None


def with_lambdas(position, file, reported):
    """v(g) with the decisions of those inner functions that lizard does not report."""
    total, folded = file.functions[position].metrics.cyclomatic, {position}
    for inner, function in enumerate(file.functions[position:], position):
        if file.language not in SEPARATE_LAMBDAS and function.parent in folded and inner not in reported:
            folded.add(inner)
            total += function.metrics.cyclomatic - 1
    return total


def compare(folder, show):
    tally = Counter()
    for path, file in metrics(folder, cache=False, jobs=1).files.items():
        location = folder / path
        lines = location.read_text(errors="replace").split("\n")
        pairs = [(f, counterpart(f, file.functions)) for f in lizard.analyze_file(str(location)).function_list]
        reported = {position for _, position in pairs}
        tally["ours"] += len(file.functions)
        for theirs, position in pairs:
            verdict = "missed" if position is None else judge(theirs, position, file, reported, lines, tally)
            tally.update(["lizard", verdict])
            if show and verdict not in ("equal", "set aside"):
                print(f"  {verdict}: {location}:{theirs.start_line}-{theirs.end_line} {theirs.name}")
    return tally


def judge(theirs, position, file, reported, lines, tally):
    ours = file.functions[position]
    tally["equal as is"] += ours.metrics.cyclomatic == theirs.cyclomatic_complexity
    text = "\n".join(lines[ours.start_line - 1 : ours.end_line])
    pattern = DEFINED_OTHERWISE.get(file.language)
    if (pattern and re.search(pattern, text, re.MULTILINE)) or has_default_value(text, file.language):
        return "set aside"
    value = with_lambdas(position, file, reported)
    if value == theirs.cyclomatic_complexity:
        return "equal"
    return f"{value} against {theirs.cyclomatic_complexity}, ours ends at {ours.end_line}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path, help="roots of checked-out repositories")
    parser.add_argument("--show", action="store_true", help="list each disagreement")
    options = parser.parse_args()
    print("| repository | ours | lizard's | of those found | equal v(g), as is | set aside | equal v(g), the rest |")
    for folder in options.folders:
        tally = compare(folder, options.show)
        found = tally["lizard"] - tally["missed"]
        print(
            f"| {folder.name} | {tally['ours']:,} | {tally['lizard']:,} | {found / tally['lizard']:.2%}"
            f" | {tally['equal as is'] / found:.1%} | {tally['set aside'] / found:.1%}"
            f" | {tally['equal'] / (found - tally['set aside']):.1%} |"
        )


if __name__ == "__main__":
    main()
