"""Edits that change only layout, and edits that look as if they did.

Each is a file's ending, and the cited lines before and after. They are put into a function, among
a seeded number of other statements. Half of the time the rest of the file is respaced as well.
"""

import tempfile
from pathlib import Path

from bench.tasks import git
from citepack.operations.knowledge.facts import AddFact, ShowFact, add_fact, show_fact
from citepack.operations.project import Project
from citepack.repo.location import locate

LAYOUT = [
    ("py", "f(a, b)", "f(\n    a,\n    b,\n)"),
    ("py", "x = 'it\\'s'", 'x = "it\'s"'),
    ("py", "x = a and b or c", "x = (\n    (a and b)\n    or c\n)"),
    ("py", "x = a + \\\n    b", "x = a + b"),
    ("py", "x = a, b;", "x = (\n    a,\n    b,\n)"),
    ("py", "x = (\n    'a {'\n    f'{b}'\n)", 'x = f"a {{{b}"'),
    ("py", "from m import a", "from m import (\n    a,\n)"),
    ("py", "with a as b, c as d:\n  e()", "with (\n    a as b,\n    c as d,\n):\n    e()"),
    ("py", "a()\nb()", "a()\n\n# Why.\nb()  # And why."),
    ("py", "f(a,b) #cited", "f(a, b)  # cited"),
    ("py", "f(a,b) # type: ignore", "f(a, b)  # type: ignore"),
    ("js", "f('a', {'b': 1})", 'f("a", {\n  b: 1,\n});'),
    ("js", "f(x => x && y || z);", "f((x) => (x && y) || z)"),
    ("js", "g = <p>one <b>two</b></p>", 'g = (\n  <p>\n    one{" "}\n    <b>two</b>\n  </p>\n);'),
    ("js", "a.b().c()", "a\n  .b()\n  // Why.\n  .c();"),
    ("js", "x = `a ${f('b')}`", 'x = `a ${f(\n  "b",\n)}`;'),
    ("ts", "type A = 'a' | 'b'", 'type A =\n  | "a"\n  | "b";'),
    ("ts", "let a: { b: 1, c: 2 } = f(x => x)", "let a: {\n  b: 1;\n  c: 2;\n} = f((x) => x);"),
    ("go", "if (a) { f(b, c); }", "if a {\n\tf(\n\t\tb,\n\t\tc,\n\t)\n}"),
    ("rs", "let a = f(b, c);", "let a = f(\n    b,\n    c,\n);"),
    ("java", "if (a) { f(b); }", "if (a)\n{\n  f(\n    b);\n}"),
    ("c", "int *a=f(b);", "int* a =\n  f(b); /* Why. */"),
    ("cs", "if (a) { F(b); }", "if (a)\n{\n  F(b);\n}"),
    ("kt", "f(a, b);", "f(\n  a,\n  b,\n)"),
    ("rb", "f('a', b)", 'f(\n  "a",\n  b,\n)'),
    ("php", "f('a', [1, 2]);", 'f("a", [\n  1,\n  2,\n]);'),
]
LOOKALIKES = [
    ("py", "if a:\n    b()\nc()", "if a:\n    b()\n    c()"),
    ("py", "if a:\n    b()\n    c()", "if a:\n    b()\nc()"),
    ("py", "if a:\n    b( )", "if a:\n    b()\n    c()"),
    (
        "py",
        "for a in b:\n    if c:\n        d\nelse:\n    e",
        "for a in b:\n    if c:\n        d\n    else:\n        e",
    ),
    ("py", "a()\nb()", "a()\n  b()"),
    ("py", "x = (a +\n    b)", "x = a +\n    b"),
    ("py", "x = (a\n- b)", "x = a\n- b"),
    ("py", "x = (a,)", "x = (a)"),
    ("py", "x = a", "x = a,"),
    ("py", "x[a]", "x[a,]"),
    ("py", "(a,) = x", "(a) = x"),
    ("py", "x: list[a] = b", "x: list[a,] = b"),
    ("py", "f((a, b))", "f(a, b)"),
    ("py", "assert a, b", "assert (a, b)"),
    ("py", "x = (a + b) * c", "x = a + b * c"),
    ("py", "x = a - (b - c)", "x = a - b - c"),
    ("py", "x = (a ^ b) & c", "x = a ^ b & c"),
    ("py", "x = (a < b) < c", "x = a < b < c"),
    ("py", "x = (-a) ** b", "x = -a ** b"),
    ("py", "x = (not a) == b", "x = not a == b"),
    ("py", "f((x := a) if b else c)", "f(x := a if b else c)"),
    ("py", "x = ['a', 'b']", "x = ['a' 'b']"),
    ("py", "x = 'a b'", 'x = "a  b"'),
    ("py", "x = 'a\\n'", "x = r'a\\n'"),
    ("py", "x = r'a\\''", 'x = r"a\'"'),
    ("py", "x = r'a\\\\'", "x = r'a'"),
    ("py", "x = 'a'", "x = b'a'"),
    ("py", "x = '{a}'", "x = f'{a}'"),
    ("py", "x = f'{a=}'", "x = f'{a = }'"),
    ("py", "x = '\\1' '2'", "x = '\\12'"),
    ("py", "x = '''a\nb'''", "x = '''a\n b'''"),
    ("py", "x = '''a\n# b\n'''", "x = '''a\n# c\n'''"),
    ("py", "a()  # Once.", "a()  # Twice."),
    ("py", "a()  # Once.", "a()"),
    ("py", "# Once.\na()", "# Once.\n# Unless it fails.\na()"),
    ("py", "a()", "a()  # type: ignore"),
    ("py", "a()", "a()  # Why.  # noqa"),
    ("py", "a()", "a(); b()"),
    ("py", "a()\nb()", "a()\n# b()"),
    ("py", "a( )", "return\na()"),
    ("py", "a( )", "if b:\n    a()"),
    ("js", "return a", "return\na"),
    ("js", "return (\n[a])", "return\n[a]"),
    ("js", "a;\n[b].c()", "a\n[b].c()"),
    ("js", "a\n++b", "a++\nb"),
    ("js", "if (a) b()", "if (a); b()"),
    ("js", "for (a;;) b()", "for (;a;) b()"),
    ("js", "x = [a,]", "x = [a,,]"),
    ("js", "x = []", "x = [,]"),
    ("js", "x = (a?.b).c", "x = a?.b.c"),
    ("js", "x = new (a())()", "x = new a()()"),
    ("js", "x = (new A).b", "x = new A.b"),
    ("js", "x = (new A)()", "x = new A()"),
    ("js", "f((a, b))", "f(a, b)"),
    ("js", "f(() => ({}))", "f(() => {})"),
    ("js", "x = '${a}'", "x = `${a}`"),
    ("js", "x = `a\nb`", "x = `a\n  b`"),
    ("js", "x = `${a} ${b}`", "x = `${a}  ${b}`"),
    ("ts", "x = `\\n ${a}`", "x = `\\n${a}`"),
    ("js", "x = /a b/", "x = /a  b/"),
    ("js", "x = {a: b}", "x = {a: 'b'}"),
    ("js", "x = <p>a <b/></p>", "x = <p>a\n<b/></p>"),
    ("js", "x = <p><a/> <b/></p>", "x = <p><a/>\n<b/></p>"),
    ("js", "x = f()", "x = /* @__PURE__ */ f()"),
    ("ts", "a()\nb()", "a()\n// @ts-ignore\nb()"),
    ("ts", "let a: (b | c)[]", "let a: b | c[]"),
    ("go", "a()\nb()", "a()\n//go:generate c\nb()"),
    ("go", "return a", "return\na"),
    ("go", "x := 'a'", 'x := "a"'),
    ("go", "x := `a\nb`", "x := `a\n\tb`"),
    ("rs", "let a = (b,);", "let a = (b);"),
    ("rs", "let a: (B,) = c;", "let a: (B) = c;"),
    ("rs", "let a = { b };", "let a = { b; };"),
    ("rs", "m!((a,));", "m!((a));"),
    ("java", "f('a');", 'f("a");'),
    ("java", "while (a) b();", "while (a); b();"),
    ("c", "#define F(a) a", "#define F (a) a"),
    ("c", "#define F(a) (a)", "#define F(a) a"),
    ("c", "#define F \\\n  a();", "#define F\n  a();"),
    ("c", "a = b - -c;", "a = b-- - c;"),
    ("c", "a();\nb();", "a(); // Why. \\\nb();"),
    ("cs", 'F($"{a} b");', 'F($"{a}  b");'),
    ("kt", "x = a - b", "x = a\n- b"),
    ("kt", "if (a) b()", "if (a); b()"),
    ("kt", "a(b)", "a\n(b)"),
    ("kt", "return a", "return\na"),
    ("rb", "f('#{a}')", 'f("#{a}")'),
    ("rb", "a - 1", "a -1"),
    ("rb", "a[1]", "a [1]"),
    ("rb", "a b", "a\nb"),
    ("rb", "x = <<-A\n b\nA", "x = <<-A\n  b\nA"),
    ("php", "f('$a');", 'f("$a");'),
]
# The lines above and below the cited ones, and the template of another statement.
_FUNCTIONS = {
    "py": ("def run():", "", "step{}()"),
    "js": ("function run() {", "}", "step{}();"),
    "ts": ("function run() {", "}", "step{}();"),
    "go": ("package p\nfunc run() {", "}", "step{}()"),
    "rs": ("fn run() {", "}", "step{}();"),
    "java": ("class Job {\nvoid run() {", "}\n}", "step{}();"),
    "cs": ("class Job {\nvoid run() {", "}\n}", "step{}();"),
    "c": ("void run() {", "}", "step{}();"),
    "kt": ("fun run() {", "}", "step{}()"),
    "rb": ("def run()", "end", "step{}()"),
    "php": ("<?php\nfunction run() {", "}", "step{}();"),
}


def render(ending, cited, above=1, below=1, indent="    "):
    """A file with the cited lines in a function, and their range."""
    head, tail, step = _FUNCTIONS[ending]
    steps = [step.format(number) for number in range(above + below)]
    body = [indent + line for line in (*steps[:above], *cited.split("\n"), *steps[above:])]
    start = head.count("\n") + 2 + above
    return "\n".join([head, *body, tail, ""]), f"{start}-{start + cited.count(chr(10))}"


def judge_layouts(rounds, chance):
    """Yields each edit, whether its fact should be fresh, whether it is, and if at its lines."""
    with tempfile.TemporaryDirectory() as folder:
        tree = Path(folder)
        git(tree, "init", "--quiet")
        project = Project(locate(tree))
        for number, edit in enumerate((LAYOUT + LOOKALIKES) * rounds):
            ending, before, after = edit
            file, around = tree / f"{number}.{ending}", (chance.randint(0, 3), chance.randint(0, 3))
            text, lines = render(ending, before, *around)
            file.write_text(text)
            fact = add_fact(project, AddFact(f"Claim {number}.", (f"{file.name}:{lines}",)))
            text, lines = render(ending, after, *around, chance.choice((" " * 4, " " * 8)))
            file.write_text(text)
            fact = show_fact(project, ShowFact(fact.id)).fact
            is_right_place = str(fact.sources[0]) == f"{file.name}:{lines}"
            yield repr(edit), edit in LAYOUT, fact.freshness == "fresh", is_right_place
            file.unlink()
            (tree / f".citepack/facts/{fact.id}.json").unlink()
