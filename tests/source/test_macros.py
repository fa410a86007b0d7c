"""C and C++ with macros measure as they do with the macros written out."""

import pytest

from tests.helpers.sources import cyclomatic_by_name, mccabe, measured

BODY = "{\n    if (x) return 1;\n    return 0;\n}\n"


def flow(ending, code):
    file = measured(ending, code)
    assert file.skipped == []
    return [(*mccabe(function.metrics), function.metrics.nesting) for function in file.functions]


@pytest.mark.parametrize("ending", ["c", "cpp"])
@pytest.mark.parametrize("body", [" {\n        if (j) break;\n        g(j);\n    }", "\n        g(j);", " g(j);"])
@pytest.mark.parametrize(
    ("macro", "written_out"),
    [
        ("TAILQ_FOREACH(j, &jobs, entry)", "while (j)"),
        ("list_for_each_entry (j,\n        &jobs, entry)", "while (j)"),
        ("foreach (const Job &j, jobs)", "while (j)"),
        ("if (x) HASH_ITER(hh, jobs, j, next)", "if (x) while (j)"),
        ("FOR_EACH_JOB()", "while (j)"),
        ("EVERY(j)", "while (j)"),
        ("WHEN(j)", "if (j)"),
        ("FOR_REAL(j)", "g(j);"),
        ("WITH_LOCK(j, mutex)", "g(j);"),
    ],
)
def test_macros_with_a_body(ending, body, macro, written_out):
    defines = "#define EVERY(j) \\\n  for (j = 0; j < n; j++)\n#define WHEN(j) if (j)\n#define FOR_REAL(j) g(j);\n"
    ours, plain = (f"{defines}void f(void) {{\n    {heading}{body}\n}}\n" for heading in (macro, written_out))
    assert flow(ending, ours) == flow(ending, plain)


@pytest.mark.parametrize(
    ("ending", "heading", "name"),
    [
        ("c", "static void printflike(3, 4)\nf(const char *text, ...)\n", "f"),
        ("c", 'API DEPRECATED(1.2.0, "no") int f(int x) ', "f"),
        ("c", "EXTERN(const char *)\nf(int x)\n", "f"),
        ("c", "BOOL\nf(int x)\n", "f"),
        ("c", "local int CALLBACK f(IN int x, my_const char *y UNUSED) ", "f"),
        ("c", "int f(int x) __acquires(lock) NOTHROW\n", "f"),
        ("c", "int PREFIXED(open)(int x) ", "PREFIXED(open)"),
        ("c", "PHP_FUNCTION(strlen)\n", "PHP_FUNCTION(strlen)"),
        ("c", "SYSCALL_DEFINE1(close, int, x)\n", "SYSCALL_DEFINE1(close, int, x)"),
        ("cpp", "BOOL WINAPI A::f(int x, B b = {}) const LOCKS(mutex) ", "A.f"),
        ("cpp", "template <class T, ENABLE_IF(sizeof(T) > 1)> CONSTEXPR int f(T x) ", "f"),
    ],
)
@pytest.mark.parametrize(
    "before",
    [
        "",
        "DEFINE_LIST(items)\n\n",
        "IMPLEMENT(a, struct b *)\nIMPLEMENT(c, <)\n\n",
        "BEGIN_DECLS\n\nstatic LIST_HEAD(, job) jobs = INIT(jobs);\n",
        "BEGIN_MESSAGE_MAP(A, B)\n\tON_WM_PAINT()\n\tON_COMMAND(ID_OPEN, &A::Open)\nEND_MESSAGE_MAP()\n\n",
    ],
)
def test_a_function_keeps_its_name_and_lines(ending, heading, name, before):
    code = before + heading + BODY
    file = measured(ending, code)
    found = [(f.name, f.start_line, f.end_line, f.metrics.cyclomatic) for f in file.functions]
    assert (found, file.skipped) == ([(name, before.count("\n") + 1, code.count("\n"), 2)], [])


@pytest.mark.parametrize(
    "statement",
    [
        "p = va_arg(list, const char *);",
        "y = timercmp(&a, &b, <);",
        "VERBOSE(char text[9] = {0});",
        "ROUND(a, b)\n    ROUND(b, a)",
        'log("%" FORMAT(x) "s" PRIu64, x);',
        "TRY {\n        g();\n    }",
        "int a[] = { ITEM(a) ITEM(b) 0 };",
    ],
)
@pytest.mark.parametrize("ending", ["c", "cpp"])
def test_statements_that_only_a_macro_allows(ending, statement):
    assert flow(ending, f"int f(int x) {{\n    {statement}\n{BODY[2:]}") == [(2, 1, 1, 1)]


def test_no_decision_is_lost_in_mending():
    assert flow("c", "void f() { while (c && timercmp(&a, &b, <)) x++; }") == [(3, 1, 3, 1)]


def test_members_after_macros_without_semicolons():
    file = measured("cpp", f"class API DB {{\n    Q_OBJECT\n    NO_COPY(A)\npublic slots:\n    int f() {BODY}}};\n")
    assert (cyclomatic_by_name(file), file.skipped) == ({"DB.f": 2}, [])


def test_directives_in_raw_strings_are_text():
    file = measured("cpp", f'auto a = R"x(\n#if 0\n)")x";\nint f(int x) {BODY}auto b = R"(\n#endif\n)";\n')
    assert (cyclomatic_by_name(file), file.skipped) == ({"f": 2}, [])


def test_lines_of_macros_are_code():
    file = measured("c", "BEGIN_DECLS\n\n/* One. */\n#define A 1 /* Two. */\nint f(void) NOTHROW;\n")
    assert file.metrics[:4] == (2, 1, 1, 1)
