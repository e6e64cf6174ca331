"""Equal text counts as the cited text only under the same owner, and only while it is live.

In each case, `@@` marks the cited lines before the change and where they are reported after it.
"""

import pytest

from citepack.knowledge.anchoring import anchor_in, find_in
from citepack.knowledge.source_version import SourceVersion
from tests.knowledge.pages import CLOUD_KEY, add_fact, all_facts

STALE = {
    "another function": (
        "a.py",
        "def read():\n    wait = 1@@\n    go(wait)",
        "def write():\n    wait = 1\n    go(wait)\ndef read():\n    wait = 2@@\n    go(wait)",
    ),
    "another class": (
        "a.rb",
        "class A\n  def ok?@@\n    true@@\n  end@@\nend\nclass B\nend",
        "class A\nend\nclass B\n  def ok?@@\n    true@@\n  end@@\nend",
    ),
    "a renamed function": (
        "a.js",
        "function a() {\n  go(1);@@\n}",
        "function b() {\n  go(1);@@\n}",
    ),
    "a nested function": (
        "a.py",
        "def f():\n    def a():\n        return 1@@\n    def b():\n        return 2",
        "def f():\n    def a():\n        return 2@@\n    def b():\n        return 1",
    ),
    "another branch": (
        "a.py",
        "def f(x):\n    if x:\n        n = 1@@\n    else:\n        n = 2",
        "def f(x):\n    if x:\n        n = 2@@\n    else:\n        n = 1",
    ),
    "another key of a dict": (
        "a.py",
        "C = {\n  'a': {\n    'n': 1,@@\n  },\n  'b': {\n    'n': 2,\n  },\n}",
        "C = {\n  'a': {\n    'n': 2,\n  },\n  'b': {\n    'n': 1,@@\n  },\n}",
    ),
    "another overload": (
        "A.java",
        "class A {\n int f(int x) {\n  return 1;@@\n }\n}",
        "class A {\n int f(int x) {\n  return 2;@@\n }\n int f(long x) {\n  return 1;\n }\n}",
    ),
    "a redefinition below": (
        "a.py",
        "def f():@@\n    return 1@@",
        "def f():@@\n    return 1@@\ndef f():\n    return 2",
    ),
    "another receiver": (
        "a.go",
        "package a\nfunc (a A) N() int {\n\treturn 1@@\n}",
        "package a\nfunc (b B) N() int {\n\treturn 1@@\n}",
    ),
    "another extension": ("a.kt", "fun A.n() {\n  go()@@\n}", "fun B.n() {\n  go()@@\n}"),
    "another switch": (
        "a.go",
        "package a\nfunc f() {\n\tswitch a {\n\tcase 1:\n\t\tx()@@\n\t}\n}",
        "package a\nfunc f() {\n\tswitch b {\n\tcase 1:\n\t\tx()@@\n\t}\n}",
    ),
    "another route": (
        "a.py",
        "@a\ndef h():\n  x(1)@@\n@b\ndef h():\n  x(2)",
        "@b\ndef h():\n  x(1)@@\n@a\ndef h():\n  x(2)",
    ),
    "a renamed record": (
        "a.js",
        "x([\n  {\n    id: 'a',\n    n: 1,@@\n  },\n])",
        "x([\n  {\n    id: 'b',\n    n: 1,@@\n  },\n])",
    ),
    "a statement's cfg": (
        "a.rs",
        "fn f() {\n  x();@@\n}",
        "fn f() {\n  #[cfg(any())]\n  x();@@\n}",
    ),
    "private in C++": (
        "a.cc",
        "class A {\npublic:\n  int n;@@\n};",
        "class A {\nprivate:\n  int n;@@\n};",
    ),
    "private in Ruby": (
        "a.rb",
        "class A\n  def f; end@@\nend",
        "class A\n  private\n  def f; end@@\nend",
    ),
    "another SQL table": (
        "a.sql",
        "CREATE TABLE a (\nn int@@\n);",
        "CREATE TABLE b (\nn int@@\n);",
    ),
    "another lead-in": ("a.md", "Kept:\n\n- x@@", "Dropped:\n\n- x@@"),
    "a copy beside the edit": (
        "a.py",
        "s()\nf(a, 1)@@\nb()",
        "s()\nf(a, 2)@@\nb()\ns()\nf(a, 1)\nc()",
    ),
    "another trait": (
        "a.rs",
        "impl X for A {\n    fn n() -> u8 {\n        1@@\n    }\n}",
        "impl Y for A {\n    fn n() -> u8 {\n        1@@\n    }\n}",
    ),
    "another namespace": (
        "a.cc",
        "namespace a {\nint f() { return 1; }@@\n}",
        "namespace b {\nint f() { return 1; }@@\n}",
    ),
    "another test": (
        "a.ts",
        "it('a', () => {\n  ok(1);@@\n});",
        "it('a', () => {\n  ok(2);@@\n});\nit('b', () => {\n  ok(1);\n});",
    ),
    "a skipped test": (
        "a.js",
        "it('a', () => {\n ok();@@\n})",
        "it.skip('a', () => {\n ok();@@\n})",
    ),
    "a block comment": ("a.c", "void f() {\n  go();@@\n}", "void f() {\n/*\n  go();@@\n*/\n}"),
    "a whole function in a comment": (
        "a.kt",
        "fun f() {@@\n  go()@@\n}@@",
        "/*\nfun f() {@@\n  go()@@\n}@@\n*/",
    ),
    "a docstring": ("a.py", "def f():\n    go()@@", 'def f():\n    """\n    go()@@\n    """'),
    "a template string": ("a.js", "a();\ngo();@@", "a();\nx = `\ngo();@@\n`;"),
    "a PHP heredoc": ("a.php", "<?php\ngo();@@", "<?php\n$x = <<<A\ngo();@@\nA;"),
    "Ruby's =begin": ("a.rb", "a\ngo 1@@", "a\n=begin\ngo 1@@\n=end"),
    "Ruby's __END__": ("a.rb", "a\ngo 1@@", "a\n__END__\ngo 1@@"),
    "#if 0": ("a.h", "#define N 1@@", "#if 0\n#define N 1@@\n#endif"),
    "#if false": ("a.cs", "class A {\n int n;@@\n}", "class A {\n#if false\n int n;@@\n#endif\n}"),
    "#else": ("a.c", "#ifdef A\nint n = 1;@@\n#endif", "#ifdef A\n#else\nint n = 1;@@\n#endif"),
    "if False": ("a.py", "if x:\n    go()@@", "if False:\n    go()@@"),
    "an unindented if": ("a.js", "a();\ngo();@@", "a();\nif (false) {\ngo();@@\n}"),
    "an early return": ("a.py", "def f():\n    go()@@", "def f():\n    return\n    go()@@"),
    "a build tag": (
        "a.go",
        "package a\nvar N = 1@@",
        "//go:build ignore\n\npackage a\nvar N = 1@@",
    ),
    "a cfg": ("a.rs", "fn f() {\n    go();@@\n}", "#[cfg(any())]\nfn f() {\n    go();@@\n}"),
    "a comment in Vue": ("a.vue", "<p>\n <a/>@@\n</p>", "<p>\n <!--\n <a/>@@\n -->\n</p>"),
    "a renamed key": ("a.yml", "a:\n  n: 1@@", "b:\n  n: 1@@"),
    "a named item": (
        "a.yml",
        "- n: 1@@\n  name: a\n- n: 2\n  name: b",
        "- n: 2@@\n  name: a\n- n: 1\n  name: b",
    ),
    "an item of numbers": (
        "a.json",
        '[\n{\n"n": 1,@@\n"port": 80\n},\n{\n"n": 2,\n"port": 81\n}\n]',
        '[\n{\n"n": 2,@@\n"port": 80\n},\n{\n"n": 1,\n"port": 81\n}\n]',
    ),
    "another list": ("a.yml", "allow:\n- x@@\ndeny:\n- y", "allow:\n- y@@\ndeny:\n- x"),
    "another document": (
        "a.yml",
        "kind: A\nmetadata:\n  name: a\nn: 1@@",
        "kind: A\nmetadata:\n  name: b\nn: 1@@\n---\nkind: A\nmetadata:\n  name: a",
    ),
    "a plain document": ("a.yml", "n: 1@@\nat: a", "n: 2@@\nat: a\n---\nn: 1\nat: b"),
    "a block scalar": ("a.yml", "a:\n  n: 1@@", "a: |\n  n: 1@@"),
    "a template": ("a.yml", "a: {{ x }} y\nn: 1@@", "a: {{ x }} y\n{{ if y }}\nn: 1@@\n{{ end }}"),
    "a comment in JSON": ("a.json", '{\n"n": 1,@@\n"m": 2\n}', '{\n/*\n"n": 1,@@\n*/\n"m": 2\n}'),
    "another table": ("a.toml", "[a]\nn = 1@@", "[b]\nn = 1\n[a]\nn = 2@@"),
    "a table of another element": (
        "a.toml",
        '[[a]]\nname = "x"\n[a.b]\nn = 1@@\n[[a]]\nname = "y"\n[a.b]\nn = 2',
        '[[a]]\nname = "x"\n[a.b]\nn = 2@@\n[[a]]\nname = "y"\n[a.b]\nn = 1',
    ),
    "another INI section": ("a.ini", "[a]\nn = 1@@\n[b]", "[a]\n[b]\nn = 1@@"),
    "another parent heading": ("a.md", "# A\n## C\nx y@@\n# B", "# A\n# B\n## C\nx y@@"),
    "another reST section": ("a.rst", "A\n===\n\nx y@@\n\nB\n===", "A\n===\n\nB\n===\n\nx y@@"),
    "an HTML comment": ("a.md", "# A\nb\nx y@@", "# A\nb <!--\nx y@@\n-->"),
    "a fence": ("a.md", "# A\nx y@@", "# A\n```\nx y@@\n```"),
    "another function in Swift": (
        "a.swift",
        "func a() {\n  go(1)@@\n}",
        "func a() {\n  go(2)@@\n}\nfunc b() {\n  go(1)\n}",
    ),
    "a comment in Lua": ("a.lua", "a()\ngo()@@", "a()\n--[[\ngo()@@\n]]"),
    "a comment in SQL": ("a.sql", "DROP TABLE a;@@", "/*\nDROP TABLE a;@@\n*/"),
    "a here-document": ("a.sh", "a\ngo 1@@", "a\n: <<'X'\ngo 1@@\nX"),
    "an unindented shell if": ("a.sh", "a\ngo 1@@", "a\nif false; then\ngo 1@@\nfi"),
    "another stage": (
        "Dockerfile",
        "FROM x AS a\nUSER app@@",
        "FROM x AS b\nUSER app@@\nFROM x AS a",
    ),
    "another XML element": (
        "a.xml",
        "<d>\n <a>x</a>\n <v>1</v>@@\n</d>\n<d>\n <a>y</a>\n <v>2</v>\n</d>",
        "<d>\n <a>x</a>\n <v>2</v>@@\n</d>\n<d>\n <a>y</a>\n <v>1</v>\n</d>",
    ),
    "a span across two methods": (
        "a.py",
        "class A:\n  def a():\n    x()@@\n  def b():@@\n    y()",
        "class A:\n  def c():\n    x()@@\n  def b():@@\n    y()",
    ),
}

FRESH = {
    "a new parameter": ("a.py", "def f(a):\n    go()@@", "def f(\n    a,\n    b,\n):\n    go()@@"),
    "a new base class": (
        "a.py",
        "class A:\n    n = 1@@",
        "@x\nclass A(B):\n    m = 2\n    n = 1@@",
    ),
    "a nested function's parameter": (
        "a.py",
        "def f():\n    def g(a):\n        go()@@",
        "def f():\n    def g(a, b):\n        go()@@",
    ),
    "braces on their own lines": (
        "a.cs",
        "class A\n{\n  void F(int a)\n  {\n    Go();@@\n  }\n}",
        "class A : B\n{\n  void F(long a)\n  {\n    Go();@@\n  }\n}",
    ),
    "a twin in a new function": (
        "a.go",
        "package a\nfunc A() {\n\tgo1()@@\n}",
        "package a\nfunc B() {\n\tgo1()\n}\nfunc A() {\n\tgo1()@@\n}",
    ),
    "a new overload": (
        "A.java",
        "class A {\n int f(int x) {\n  return 1;@@\n }\n}",
        "class A {\n int f() {\n  return 1;\n }\n int f(int x) {\n  return 1;@@\n }\n}",
    ),
    "a commented copy above": ("a.c", "int n = 1;@@", "/*\nint n = 1;\n*/\nint n = 1;@@"),
    "a renamed include guard": (
        "a.h",
        "#ifndef A\n#define A\nint f();@@\n#endif",
        "#ifndef B\n#define B\nint f();@@\n#endif",
    ),
    "a comment on the condition": ("a.py", "if x:\n    go()@@", "if x:  # why\n    go()@@"),
    "an edited docstring": (
        "a.py",
        'def f():\n    """A.\n\n    B.@@\n    """',
        'def f():\n    """C.\n\n    B.@@\n    """',
    ),
    "reordered keys": ("a.yml", "a:\n  n: 1@@\nb:\n  n: 1", "b:\n  n: 1\na:\n  m: 2\n  n: 1@@"),
    "a new first item": (
        "a.yml",
        "- name: a\n  n: 1@@\n  s: x",
        "- name: b\n  n: 1\n- name: a\n  n: 1@@\n  s: y",
    ),
    "a new first document": (
        "a.yml",
        "kind: A\nmetadata:\n  name: a\nn: 1@@",
        "kind: A\nmetadata:\n  name: b\nn: 1\n---\nkind: A\nmetadata:\n  name: a\nn: 1@@",
    ),
    "a new first element": (
        "a.toml",
        '[[a]]\nname = "x"\nn = 1@@',
        '[[a]]\nname = "y"\nn = 1\n[[a]]\nname = "x"\nn = 1@@',
    ),
    "a second impl": (
        "a.rs",
        "impl A {\n  fn f() {}@@\n}",
        "impl A {\n  fn g() {}\n}\nimpl A {\n  fn h() {}\n  fn f() {}@@\n}",
    ),
    "a group of constants": (
        "a.go",
        "package a\nconst N = 1\nconst (\n\tM = 2@@\n)",
        "package a\nconst (\n\tN = 1\n)\nconst (\n\tL = 0\n\tM = 2@@\n)",
    ),
    "an action's version": ("a.yml", "- uses: a@1\n  n: 1@@", "- uses: a@2\n  n: 1@@"),
    "typing overloads": (
        "a.py",
        "def f(a):\n  go()@@",
        "@overload\ndef f(a: A): ...\ndef f(a: A | B):\n  go()@@",
    ),
    "a step's title": ("a.yml", "- name: x\n  uses: a\n  n: 1@@", "- name: y\n  uses: a\n  n: 1@@"),
    "a quoted key": ("a.yml", "a:\n  n: 1@@", '"a": &anchor\n  n: 1@@'),
    "reordered sections": ("a.md", "# A\nx@@\n# B\nx", "# B\nx\n\nA\n===\nx@@"),
    "a heading in a fence": ("a.md", "# A\nx@@", "# A\n```\n# B\n```\nx@@"),
    "a glob": ("a.sh", "a\ngo 1@@", "rm build/*\ngo 1@@\nls */"),
}


def marked(text):
    lines = text.split("\n")
    numbers = [number for number, line in enumerate(lines, 1) if line.endswith("@@")]
    return [line.removesuffix("@@") for line in lines], (numbers[0], numbers[-1])


def place_after(path, before, after):
    (old, cited), (new, expected) = marked(before), marked(after)
    place = find_in(anchor_in(SourceVersion(path, old), *cited, ""), SourceVersion(path, new))
    return place.freshness, (place.start_line, place.end_line) == expected


@pytest.mark.parametrize("case", STALE)
def test_equal_text_elsewhere_is_stale(case):
    assert place_after(*STALE[case]) == ("stale", True)


@pytest.mark.parametrize("case", FRESH)
def test_a_change_around_the_lines_leaves_them_fresh(case):
    assert place_after(*FRESH[case]) == ("fresh", True)


WAIT = "def wait():\n    n = 1\n    return n\n"
REST = "def one():\n    return 1\n\n\ndef two():\n    return 2\n"
SERVICE = "web:\n  image: registry.example/shop/web\n  command: serve --port 8000 --workers 4\n"
OTHERS = "a: 1\nb: 2\nc: 3\nd: 4\n"


@pytest.mark.parametrize(
    ("source", "before", "files", "expected"),
    [
        ("a.py:2", WAIT + REST, {"a.py": REST, "b.py": "\n" + WAIT}, "fresh b.py:3-3 wait"),
        ("a.py:1-3", WAIT + REST, {"a.py": REST, "b.py": WAIT}, "fresh b.py:1-3 wait"),
        (
            "a.py:2",
            WAIT + REST,
            {"a.py": REST, "b.py": WAIT.replace("return", "yield")},
            "missing a.py:2-2 wait",
        ),
        (
            "a.py:1-3",
            WAIT + REST,
            {"a.py": REST, "b.py": f'"""\n{WAIT}"""\n'},
            "stale b.py:2-4 None",
        ),
        ("a.yml:1-3", SERVICE + OTHERS, {"a.yml": OTHERS, "b.yml": SERVICE}, "fresh b.yml:1-3 web"),
        ("a.yml:2-3", SERVICE + OTHERS, {"a.yml": OTHERS, "b.yml": SERVICE}, "stale b.yml:2-3 web"),
    ],
)
def test_moving_to_another_file(repo, source, before, files, expected):
    add_fact(repo.write({source.partition(":")[0]: before}), "So.", source)
    (fact,) = all_facts(repo.write(files))
    assert f"{fact.freshness} {fact.sources[0]} {fact.sources[0].symbol}" == expected


def test_the_reason_names_both_owners(repo):
    add_fact(repo.write({"a.yml": "live:\n  n: 1\n"}), "So.", "a.yml:2")
    (source,) = all_facts(repo.write({"a.yml": "test:\n  n: 1\n"}))[0].sources
    assert (source.reason, source.change) == ("the cited lines are in test.n, not in live.n", None)


def test_the_reason_says_that_the_lines_are_commented_out(repo):
    add_fact(repo.write({"a.c": "int n;\n"}), "So.", "a.c:1")
    (source,) = all_facts(repo.write({"a.c": "/*\nint n;\n*/\n"}))[0].sources
    assert source.reason == "the cited lines are now in a comment"


def test_a_secret_in_a_scope_is_not_stored(repo):
    fact = add_fact(repo.write({"a.yml": f"- id: {CLOUD_KEY}\n  n: 1\n"}), "So.", "a.yml:2")
    assert CLOUD_KEY not in (repo.root / f".citepack/facts/{fact.id}.json").read_text()


@pytest.mark.parametrize(
    ("path", "function"),
    [
        ("a.swift", "func NAME() {\n  BODY\n}"),
        ("a.sh", "NAME() {\n  BODY\n}"),
        ("a.lua", "function NAME()\n  BODY\nend"),
        ("a.ex", "def NAME do\n  BODY\nend"),
        ("a.sql", "CREATE VIEW NAME AS\n  BODY;"),
    ],
)
def test_a_citation_from_before_a_language_had_definitions_keeps_its_scope(path, function):
    def version(*functions):
        texts = (function.replace("NAME", name).replace("BODY", body) for name, body in functions)
        return SourceVersion(path, "\n".join(texts).split("\n"))

    old = version(("read", "wait=1"), ("write", "wait=2"))
    old.definitions = []
    anchor = anchor_in(old, 2, 2, "")
    below_another = version(("open", "a=0"), ("read", "wait=1"), ("write", "wait=2"))
    swapped = version(("read", "wait=2"), ("write", "wait=1"))
    assert [find_in(anchor, one).freshness for one in (below_another, swapped)] == [
        "fresh",
        "stale",
    ]
