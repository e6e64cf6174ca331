"""What holds a line."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from citepack.index.languages.parsing import outline
from citepack.index.languages.scopes.lookup import FileScopes


def scopes_of(path, text):
    return FileScopes(path, text.split("\n"), outline(path, text + "\n").definitions)


@pytest.mark.parametrize(
    ("path", "text", "line", "label", "state"),
    [
        ("a.py", "class A:\n  def f():\n    x()", 3, "A.f", "code"),
        ("a.py", 'def f():\n  """\n  x\n  """', 3, "f", "string"),
        ("a.py", "def f():\n  # x\n  y()", 2, "f", "comment"),
        ("a.py", "if False:\n  x()\nelse:\n  y()", 2, "", "disabled"),
        ("a.py", "if False:\n  x()\nelse:\n  y()", 4, "", "code"),
        ("a.c", "#if 0\nint a;\n#else\nint b;\n#endif", 2, "", "disabled"),
        ("a.c", "#if 0\nint a;\n#else\nint b;\n#endif", 4, "", "code"),
        ("a.c", "void f() {\n return;\nout:\n x();\n}", 4, "f", "code"),
        ("a.js", "it('adds', () => {\n  x() // y\n})", 2, 'it("adds")', "code"),
        ("a.yml", "a:\n- n: 1\n- name: b\n  n: 2", 2, "a[0].n", "code"),
        ("a.yml", "a:\n- n: 1\n- name: b\n  n: 2", 4, "a[name=b].n", "code"),
        ("a.yml", "a: |\n  # x\n  y", 2, "a", "string"),
        ("a.json", '{\n"a": {\n// x\n"b": 1}}', 3, "a", "comment"),
        ("a.toml", "[[a]]\n[[a]]\n[a.b]\nn = 1", 4, "a[1].b.n", "code"),
        ("a.md", "# A\n## B\n### C\n## D\nx", 5, "A > D", "code"),
        ("a.rst", "Aa\n==\n\nBb\n--\n\nx", 7, "Aa > Bb", "code"),
        ("a.service", "[Unit]\nx=1", 2, "Unit", "code"),
    ],
)
def test_the_owner_and_the_state_of_a_line(path, text, line, label, state):
    scopes = scopes_of(path, text)
    assert (scopes.label(line, line), scopes.state(line)) == (label, state)


def test_yaml_too_deep_for_its_grammar_falls_back_to_indentation():
    text = "\n".join(" " * depth + f"k{depth}:" for depth in range(600))
    assert [scope.name for scope in scopes_of("a.yml", text).at(2)][-2:] == ["k0:", "k1:"]


PIECES = [*"{}[]()#:-,\"'`=\n\n\n\t a", "/*", "*/", "if ", "#if 0", "#endif", "---", "def f", "é"]


@pytest.mark.slow
@pytest.mark.parametrize("suffix", "py c ts rb php vue yml json toml md rst sh".split())
@given(st.lists(st.sampled_from(PIECES), max_size=40).map("".join))
def test_any_text_has_scopes_that_hold_their_lines(suffix, text):
    scopes = scopes_of(f"a.{suffix}", text)
    for line in range(1, text.count("\n") + 2):
        for scope in scopes.at(line):
            assert scope.start_line <= line <= scope.end_line
            assert scopes.rank(scope).position >= 1
