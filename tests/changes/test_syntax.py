import pytest

from citepack.index.languages.syntax_errors import syntax_faults
from tests.changes.kit import codes, create, move, proposed, replace, write

STEPS = "steps:\n  - run: first\n  - run: second\n  - run: third\n  - run: 4\n  - run: 5\n"


def syntax(view):
    return [found.code for found in view.diagnostics if found.code.startswith("syntax")]


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.tsx", 'const a = <a href="/?b=1&c=2">Q & A, isn\'t it :)</a>;\n'),
        ("a.ts", "interface A {\n  b: 1\n  in_use: 2\n}\nexport type * from './c'"),
        ("a.js", "function f(a: ?string, b: {| c: 1 |}): %checks { return (a: any); }\n"),
        ("a.h", "class API A final : B {\n  Q_OBJECT\npublic slots:\n  void f() NOEXCEPT;\n};\n"),
        ("a.c", "API int CALL f(void) {\n  each(a, b) { g(struct c); }\n}\n"),
        ("a.c", "#if A\nint f(int a) {\n#else\nint f(void) {\n#endif\n  return 1;\n}\n"),
        ("a.rs", "pub macro m($a:expr) { $a }\nfn f() { do yeet 1; }\n"),
        ("A.java", "import module java.base;\nvalue class A { String! a; }\n"),
        ("a.cs", "static class A { extension(string s) { public int B => 1; } }\n"),
        ("a.vue", '<script lang="tsx">const a = <b>it\'s</b></script>\n'),
        ("a.py", "class A[T = int, *U]:\n    def f[\n        V: (int, str),\n    ](self): ...\n"),
        ("a.py", "type A[T = int] = list[T]\nlazy import json\n"),
        ("a.py", 'a = f"{b["c"]} {"\\n".join(d)}" f"{\n  e\n}"\ng = t"{a}"\n'),
        ("a.py", "try:\n    pass\nexcept A, B:\n    pass\n"),
        ("a.py", "# %%\n%matplotlib inline\n!pip install a\n"),
        ("a.py", "print 'a'\n"),
        ("a.js", "{% if a %}\nf({\n{% else %}\ng({\n{% endif %}\n});\n"),
        ("de.ts", '<?xml version="1.0"?>\n<TS>It\'s</TS>\n'),
        ("a.svelte", "<div><span>a</div>\n"),
        ("a.yml", '{% set a = "5%" %}\nb: {{ a }}c\n'),
        ("a.py", "a = [*b for b in c]\n"),
        ("{{cookiecutter.name}}/a.py", "import {{ cookiecutter.name }}\n{% if a %}\n{% endif %}\n"),
        ("settings.json", '{\n  // why\n  "a": [1,],\n}\n'),
        ("rows.json", '{"a": 1}\n{"a": 2}\n'),
        ("a.json", '{"port": {{ port }}, "b": ${B}}\n'),
        ("chart/a.yaml", "{{- if .a }}\nb: {{ .b | quote }}\n{{- else }}\n- c\n{{- end }}\n"),
        ("database.yml", "a: <%= b ? c : d %>\nversion: @project.version@\n"),
        ("a.yaml", "a: &b.c 1\nd: *b.c\n"),
        ("a.toml", "a = {\n  b = 1,\n}\n"),
        ("tests/fixtures/broken.json", "{"),
    ],
)
def test_valid_work_is_not_blocked(repo, path, text):
    assert codes(proposed(repo, create(path, text))) == []


@pytest.mark.parametrize(
    ("path", "text", "line"),
    [
        ("a.tsx", "const a = <a>Q & A</a>;\nf(a;\n", 2),
        ("a.h", "API int f(void);\nAPI int g(void));\n", 2),
        ("a.rb", "a = 1\nb = <<~TEXT\n  c\n", 2),
        ("a.kt", "val a = 1\n/* b", 2),
        ("a.vue", "<script>f()</script>\n<template>\n  <p>a", 2),
        ("a.py", "type A = int\nif a\n    pass\n", 2),
        ("a.py", 'a = f"{b["c"]}"\ndef f():\n', 2),
        ("a.py", "a = f'{b}'\nf(a=1, 2)\n", 2),
        ("a.json", '{"a": "{{ b }} // c",\n}', 2),
        ("a.py", "a = 1\nb = f'{c d}'\n", 2),
        ("a.json", '{ // why\n"a" 1}', 2),
        ("package.json", '{\n// why\n"a": 1}', 2),
        ("a.yaml", "a: ${{ b }}\nc: d: e\n", 2),
        ("a.yaml", "a: '{{ b }}'\nc: [d", 3),
        ("a.toml", "a = 1\na = 2\n", 2),
    ],
)
def test_what_is_surely_broken_is_blocked(repo, path, text, line):
    found = proposed(repo, create(path, text)).diagnostics[0]
    assert (found.code, found.line) == ("syntax_error", line)


def test_an_error_that_only_the_grammar_sees_is_a_short_warning(repo):
    view = proposed(repo, create("A.java", "class A {\nint x = 1 }\n"))
    found = view.diagnostics[0]
    assert (view.status, found.code, found.line) == ("ready", "syntax_doubt", 2)
    assert found.message == "`;` may be missing; the parser may be wrong."


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.c", "API int CALL f(void);\nint x = 1;\n"),
        ("a.py", "type A = int\nx = 1\n"),
        ("a.json", '{ // why\n"x = 1": 0}\n'),
        ("a.toml", "a = {b = 1,}\nx = 1\n"),
    ],
)
def test_an_old_gap_in_a_parser_is_not_mentioned_again(repo, path, text):
    assert syntax(proposed(repo.write({path: text}), replace(path, "x = 1", "x = 2"))) == []


def test_a_file_that_was_unbalanced_can_be_edited_and_moved(repo):
    repo.write({"a.go": "package a\nfunc f() {\nx := 1\n"})
    for edit in (replace("a.go", "1", "2"), move("a.go", "b.go")):
        view = proposed(repo, edit)
        assert (view.status, syntax(view)) == ("ready", ["syntax_unchecked"])


def test_python_2_in_a_python_3_file_blocks(repo):
    repo.write({"a.py": "print(1)\n"})
    assert codes(proposed(repo, replace("a.py", "(1)", " 1"))) == ["syntax_error"]


def test_dropping_the_coding_line_that_a_file_needs_blocks(repo):
    repo.write({"a.py": "# coding: latin-1\na = f'{b}\\n' + 'café crème'\n".encode("latin-1")})
    assert codes(proposed(repo, replace("a.py", "# coding: latin-1\n", ""))) == ["syntax_error"]


def test_breaking_a_fixture_that_parsed_blocks(repo):
    repo.write({"fixtures/a.json": "[1]\n"})
    assert codes(proposed(repo, replace("fixtures/a.json", "]", ""))) == ["syntax_error"]


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("path", "last", "expected"),
    [
        ("a.yaml", "  - run: sec", ["syntax_error"]),
        ("a.yaml", "  - run:", ["syntax_doubt"]),
        ("a.yaml", "  - run: second", []),
        ("a.yaml", "  - run: sec\n", []),
        ("a.txt", "  - run: sec", []),
    ],
)
def test_a_file_cut_off_where_it_still_parses(repo, newline, path, last, expected):
    repo.write({path: STEPS.replace("\n", newline).encode()})
    assert syntax(proposed(repo, write(path, f"steps:\n  - run: first\n{last}"))) == expected


def test_line_ends_and_a_byte_order_mark_change_nothing(repo):
    text = '\ufeff#if A\r\n#define B \\\r\n  1\r\nAPI int CALL f() { g("\\\r\n"); }\r\n#endif\r\n'
    repo.write({"a.c": text.encode()})
    assert codes(proposed(repo, replace("a.c", "f()", "f(void)"))) == []
    assert codes(proposed(repo, replace("a.c", "f()", "f(void"))) == ["syntax_error"]


def test_kotlin_that_stops_within_an_annotation_is_an_error():
    faults = syntax_faults("a.kt", "class A {\n  val a = 1\n\n  @Tes")
    assert [fault.message for fault in faults if fault.is_certain] == ["`{` is never closed"]


def test_a_grammar_without_a_delimiter_scanner_only_doubts():
    assert [fault.is_certain for fault in syntax_faults("a.lua", "if a then\n")] == [False]
    zsh = "for a (b c) { print ${(j:,:)a} }\n"
    assert syntax_faults("a.sh", zsh)
    assert syntax_faults("a.zsh", zsh) == []
