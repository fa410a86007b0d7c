"""Values that were worked out on paper from the definitions in docs/metrics.md."""

import math
from pathlib import Path

import pytest

from faultcast.source.results import COLUMNS
from tests.helpers.sources import mccabe, measured

PROGRAMS = Path(__file__).with_name("programs")
# v(g), ev(g), iv(g), branches, nesting, cognitive, parameters
WORKED = {
    "add": (1, 1, 1, 1, 0, 0, 2),
    "sign": (3, 1, 1, 5, 1, 3, 1),  # Structured, and calls nothing.
    "guard": (2, 1, 2, 3, 1, 1, 1),  # The early return is an if-else in disguise, and decides whether log runs.
    "find": (3, 3, 1, 5, 2, 3, 2),  # The loop has two exits.
    "report": (5, 1, 4, 9, 2, 5, 2),  # The last if guards no call.
    "skip": (3, 1, 3, 5, 2, 3, 2),  # This continue is an if-else in disguise.
    "stop": (4, 4, 4, 7, 2, 5, 2),  # Nothing collapses around the break.
    "choose": (4, 1, 2, 5, 1, 1, 1),  # Three of the four cases are alike in calling nothing.
}


@pytest.mark.parametrize(
    "ending", ["py", "c", "cpp", "java", "js", "jsx", "ts", "tsx", "go", "rs", "cs", "kt", "php", "rb", "swift"]
)
def test_the_same_programs_measure_the_same_in_every_language(ending):
    file = measured(ending, (PROGRAMS / f"flow.{ending.removesuffix('x')}").read_bytes())
    found = {
        name.removeprefix("Flow."): (*mccabe(m), m.branches, m.nesting, m.cognitive, m.parameters)
        for name, *_, m in file.functions
    }
    assert found == WORKED
    assert mccabe(file.metrics) == (25, 13, 18)
    assert not file.skipped


@pytest.mark.parametrize(
    ("ending", "code", "expected"),
    [
        ("c", "void f() { do { a(); } while (x); }", (2, 1, 2)),
        ("c", "void f() { for (i = a(); i < n; i++) x++; }", (2, 1, 1)),
        ("c", "void f() { for (i = 0; i < n; a()) x++; }", (2, 1, 2)),
        ("c", "void f() { if (a()) x++; }", (2, 1, 1)),
        ("c", "void f() { x = y && a(); z = a() && y; }", (3, 1, 2)),
        ("c", "void f() { x = y ? a() : 0; }", (2, 1, 2)),
        ("c", "void f() { if (x) return; if (y) return; if (z) return; w++; }", (4, 1, 1)),
        ("c", "void f() { if (x) { if (y) return; z++; } a(); }", (3, 3, 3)),
        ("c", "void f() { if (x) goto out; a(); out: b(); }", (2, 1, 2)),
        ("c", "void f() { again: a(); if (x) goto again; }", (2, 1, 2)),
        ("c", "void f() { if (x) goto in; while (y) { z++; in: w++; } }", (3, 3, 1)),
        ("c", "void f() { while (x) { while (y) { if (z) goto out; } } out: ; }", (4, 4, 1)),
        ("c", "void f() { switch (x) { case 1: case 2: a(); break; case 3: b(); } }", (4, 1, 3)),
        ("c", "void f() { switch (x) { case 1: a(); case 2: b(); break; default: c(); } }", (3, 3, 3)),
        ("c", "void f() { while (x) { if (y) { a(); } if (z) break; } }", (4, 3, 4)),
        ("cpp", "void f() { try { a(); } catch (A&) { b(); } catch (...) { throw; } }", (3, 1, 3)),
        ("cpp", "void f(T&& t) { for (auto&& x : t) if (x and y) n++; }", (4, 1, 1)),
        ("java", "class A { void f() { o: while (x) { while (y) { if (z) continue o; a(); } b(); } } }", (4, 4, 4)),
        ("java", "class A { int f() { return switch (x) { case 1, 2 -> a(); case 3 -> 4; default -> 5; }; } }",
         (3, 1, 2)),
        ("js", "function f(a = 1) { return a?.b ?? c(); }", (2, 1, 2)),
        ("js", "async function f() { for await (const x of y) { try { a(); } finally { b(); } } }", (2, 1, 2)),
        ("jsx", "const F = () => <p>{x && <b/>}{y ? 1 : 2} if || else</p>;", (3, 1, 1)),
        ("ts", "function f<T>(a?: T extends U ? 1 : 2): void { a ||= b(); }", (2, 1, 2)),
        ("go", "func f() { switch x { case 1: a(); fallthrough; case 2: b(); default: c() } }", (3, 3, 3)),
        ("go", "func f() { if err := a(); err != nil { return }; for range x { y++ } }", (3, 1, 1)),
        ("go", "func f() { select { case <-x: a(); default: } }", (2, 1, 2)),
        ("rs", "fn f() -> R { let x = a()?; b(x) }", (2, 1, 2)),
        ("rs", "fn f() { let Some(x) = y else { return }; a(x); }", (2, 1, 2)),
        ("rs", "fn f() { match x { A if y => a(), A => 1, B => 2 } }", (4, 1, 3)),
        ("rs", "fn f() { assert!(x && y); }", (2, 1, 1)),
        ("cs", "class A { int F() => x switch { 1 => G(), > 1 when y => 2, _ => 3 }; }", (4, 1, 3)),
        ("py", "def f():\n  return [a(x) for x in y if x]", (3, 1, 3)),
        ("py", "def f():\n  return [x for x in a() if x]", (3, 1, 1)),
        ("py", "def f():\n  for x in y:\n    if x: break\n  else: a()", (3, 3, 3)),
        ("py", "def f():\n  try: a()\n  except A: x = 1\n  except B: x = 2\n  finally: b()", (3, 1, 2)),
        ("py", "def f():\n  match x:\n    case [a] if a: y = 1\n    case {'k': 1} | None: y = 2", (4, 1, 1)),
        ("py", "def f():\n  return f'{a() if x else 0} if or'", (2, 1, 2)),
        ("py", "def f():\n  match x:\n    case _ if y: a()\n    case other: z = 1", (2, 1, 2)),
        ("py", "def f():\n  match x:\n    case n if n and y: z = 1\n    case None: z = 2", (4, 1, 1)),
        ("rs", "fn f() { match x { _ if y => a(), n if n > 1 => 1, _ => 2 } }", (3, 1, 2)),
        ("cs", "class A { int F() => x switch { _ when y => 1, var n when n > 1 => 2, _ => 3 }; }", (3, 1, 1)),
        ("rb", "def f; case x; in _ if y then 1; in [a] unless a then 2; else 3; end; end", (4, 1, 1)),
        ("swift", "func f() { switch x { case _ where y: a()\n case .b where y: break\n default: break } }", (4, 1, 3)),
        ("kt", "fun f() { o@ while (x) { for (i in a()) { if (z) continue@o; a() }; b() } }", (4, 4, 4)),
        ("kt", "fun f() { for (i in a()) n++ }", (2, 1, 1)),
        ("kt", "fun f() { do a() while (x) }", (2, 1, 2)),
        ("kt", "fun f() { try { a() } catch (e: E) { b() } finally { x = y ?: 0 } }", (3, 1, 2)),
        ("kt", "fun f() = when (x) {\n is A if y -> 1\n else -> 2\n}", (3, 1, 1)),
        ("php", "<?php function f() { while ($x) { while ($y) { if ($z) continue 2; a(); } b(); } }", (4, 4, 4)),
        ("php", "<?php function f() { switch ($x) { case 1: a(); case 2: b(); break; default: c(); } }", (3, 3, 3)),
        ("php", "<?php function f() { return match ($x) { 1, 2 => a(), default => $y ?: 0 }; }", (3, 1, 2)),
        ("php", "<?php function f() { if ($x): ?> <p>if</p> <?php elseif ($y ?? 0): a(); endif; }", (4, 1, 4)),
        ("rb", "def f; return if x; a(1) unless y; end", (3, 1, 3)),
        ("rb", "def f; raise E if x; a(1); end", (2, 1, 2)),
        ("rb", "def f; a(1); rescue A; x = 1; rescue B; x = 2; ensure; b(1); end", (3, 1, 2)),
        ("rb", "def f; x += 1 until a(x); y ||= 1; end", (3, 1, 2)),
        ("swift", "func f() { guard let x = y, x > 0 else { return }\n a() }", (3, 1, 3)),
        ("swift", "func f() { switch x { case 1: a(); fallthrough\n case 2: b()\n default: c() } }", (3, 3, 3)),
        ("swift", "func f() { o: while x { for i in y { if z { continue o }\n a() }\n b() } }", (4, 4, 4)),
        ("swift", "func f() { if x { y = a[0] } }", (2, 1, 1)),
        ("swift", "func f() { do { try a() } catch E.b { throw c } catch { } }", (3, 1, 2)),
    ],
)  # fmt: skip
def test_constructs(ending, code, expected):
    file = measured(ending, code + "\n")
    assert ([mccabe(function.metrics) for function in file.functions], file.skipped) == ([expected], [])


def test_every_column_of_the_example_in_the_manual():
    code = """
        int find(int *a, int n) {
            /* The first negative. */
            for (int i = 0; i < n; i++)

                if (a[i] < 0) return i;  // Found.
            return fail(n);
        }
    """
    (function,) = measured("c", code).functions
    # Operators: ( 4, ; 4, < 2, return 2, and * , { for = ++ if [ once each.
    # Operands: int 4, i 5, n 3, a 2, 0 2, and find and fail once each.
    volume, difficulty = 38 * math.log2(12 + 7), 12 / 2 * 18 / 7
    assert dict(zip(COLUMNS, function.metrics.row(), strict=True)) == pytest.approx(
        {
            "loc": 7, "lOCode": 4, "lOComment": 1, "lOBlank": 1, "locCodeAndComment": 1,
            "v(g)": 3, "ev(g)": 3, "iv(g)": 3, "branchCount": 5,
            "uniq_Op": 12, "uniq_Opnd": 7, "total_Op": 20, "total_Opnd": 18,
            "n": 38, "v": volume, "d": difficulty, "l": 1 / difficulty, "i": volume / difficulty,
            "e": volume * difficulty, "b": volume / 3000, "t": volume * difficulty / 18,
            "nesting": 2, "cognitive": 3, "parameters": 2,
        }
    )  # fmt: skip


def test_a_file_adds_its_top_level_code_and_an_inner_function_counts_once():
    code = '''
        """A docstring is a comment."""
        def outer(a):
            def inner(b):
                return 1 if b else 2

            return inner

        if x and y:
            outer(1)
    '''
    file = measured("py", code)
    assert [(f.name, f.start_line, f.end_line, f.parent, f.metrics.loc) for f in file.functions] == [
        ("outer", 2, 6, None, 4),
        ("outer.inner", 3, 4, 0, 2),
    ]
    assert file.metrics.cyclomatic == 1 + 2 + 3
    assert file.metrics[:4] == (6, 1, 2, 0)
