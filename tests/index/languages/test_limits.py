import gc
import subprocess
import sys
import weakref

import pytest

from citepack.index.languages import syntax
from citepack.index.languages.parsing import ParseLimitError, outline


@pytest.mark.slow
@pytest.mark.parametrize(
    ("path", "text"),
    [("a.ts", "/* " * 100_000), ("a.cs", "a<" * 100_000)],
    ids=["comments that never close", "type arguments that never close"],
)
def test_a_file_that_stalls_the_parser_is_refused_without_the_clock(monkeypatch, path, text):
    monkeypatch.setattr(syntax, "_MAX_CPU_SECONDS", 1e9)
    with pytest.raises(ParseLimitError):
        outline(path, text)
    assert outline(path, "class A {}").definitions[0].name == "A"


def test_the_clock_stops_endless_error_recovery(monkeypatch):
    monkeypatch.setattr(syntax, "_MAX_CPU_SECONDS", 0.05)
    with pytest.raises(ParseLimitError):
        outline("a.rb", "a b ) " * 100_000)


def test_a_tree_is_freed_at_once(monkeypatch):
    budgets = []

    class Watched(syntax.ParseBudget):
        def __init__(self, size):
            super().__init__(size)
            budgets.append(weakref.ref(self))

    monkeypatch.setattr(syntax, "ParseBudget", Watched)
    gc.disable()
    try:
        outline("a.py", "def f():\n" + "    g()\n" * 200)
        assert [budget() for budget in budgets] == [None]
    finally:
        gc.enable()


def test_dense_data_is_no_stall():
    text = "TABLE = [\n" + "[0,1,2,3,4,5,6,7,8,9],\n" * 5000 + "]\n"
    assert outline("a.py", text).definitions[0].end_line == 5002


@pytest.mark.slow
@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.js", "describe('a', () => {\n" * 1500 + "});\n" * 1500),
        ("a.rs", "mod a {\n" * 1500 + "}\n" * 1500),
        ("a.py", "a" + ".b()" * 3000),
        ("a.cc", "template <class T>\n" * 1500 + "void f() {}"),
    ],
    ids=["blocks", "modules", "chain", "templates"],
)
def test_deep_nesting_is_cut_off(path, text):
    found = outline(path, text)
    assert found.chunks[-1].end_line == len(text.splitlines())
    assert len(found.definitions) < 20


def test_ctrl_c_during_a_parse_stays_ctrl_c(monkeypatch):
    read = syntax.ParseBudget.read

    def interrupted(budget, data, offset, point):
        if offset > 5000:
            raise KeyboardInterrupt
        return read(budget, data, offset, point)

    monkeypatch.setattr(syntax.ParseBudget, "read", interrupted)
    with pytest.raises(KeyboardInterrupt):
        outline("a.py", "x = 1\n" * 5000)


def test_a_character_split_between_two_reads_is_read_whole():
    for padding in range(3):
        text = "#" * padding + "\n" + "".join(f"def 함수이름{n}(): ...\n" for n in range(900))
        names = [one.name for one in outline("a.py", text).definitions]
        assert names == [f"함수이름{n}" for n in range(900)]


def test_naming_a_language_or_reading_a_document_loads_no_parser():
    script = (
        "import sys; from citepack.index.languages import parsing, registry;"
        "registry.language_of('a.py'); parsing.outline('a.md', '# A');"
        "sys.exit('tree_sitter' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


def test_a_module_that_is_mostly_commented_out_is_no_stall():
    text = "x = 1\n" + "# print('something that was here before')\n" * 5000 + "def f(): ...\n"
    assert outline("a.py", text).definitions[-1].name == "f"


@pytest.mark.timeout(60, method="thread")  # a signal can't interrupt the scanner
def test_a_kotlin_file_that_ends_inside_an_annotation_is_outlined():
    chunks = outline("a.kt", "class A {\n val a = 1\n\n  @Tes").chunks
    assert (chunks[0].start_line, chunks[-1].end_line) == (1, 4)


@pytest.mark.parametrize("path", ["a.lua", "a.sh", "a.swift"])
def test_a_language_that_keeps_to_text_is_still_chunked_when_the_parser_gives_up(monkeypatch, path):
    monkeypatch.setattr(syntax, "_MAX_STEPS", 1)
    found = outline(path, "a = 1\n" * 5000)
    assert (found.definitions, found.chunks[-1].end_line) == ([], 5000)
