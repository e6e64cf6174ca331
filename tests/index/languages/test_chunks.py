import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from citepack.index.languages.chunking import MAX_CHARS, MAX_LINES
from citepack.index.languages.parsing import outline
from tests.index.languages.test_definitions import CASES


def chunks(path, text):
    return [(one.start_line, one.end_line, one.symbol) for one in outline(path, text).chunks]


def texts(path, text):
    lines = text.split("\n")
    return ["\n".join(lines[start - 1 : end]) for start, end, _ in chunks(path, text)]


def test_a_class_is_its_head_its_methods_and_what_lies_between():
    text = """import os
A = 1
B = 2

class Cart:
    size = 1

    class Meta:
        name = "x"

    def add(self):
        pass

    total = property(add)

class Empty(Exception):
    pass

LAST = 3
"""
    assert chunks("a.py", text) == [
        (1, 3, ""),
        (5, 9, "Cart"),
        (11, 12, "Cart.add"),
        (14, 14, "Cart"),
        (16, 17, "Empty"),
        (19, 19, "LAST"),
    ]


def test_brackets_and_bare_openers_get_no_chunk_of_their_own():
    text = "impl A for B {\n  fn f() {\n  }\n  fn g() {\n  }\n}\n"
    assert chunks("a.rs", text) == [(1, 3, "B.f"), (4, 6, "B.g")]
    text = "class A\n  def f\n  end\n\n  private\n\n  def g\n  end\nend\n"
    assert chunks("a.rb", text) == [(1, 1, "A"), (2, 3, "A.f"), (5, 9, "A.g")]


def test_an_interface_of_bare_declarations_is_one_chunk():
    assert chunks("a.ts", "interface A {\n  f(): void;\n  g(): void;\n}\n") == [(1, 4, "A")]


def test_a_long_function_is_cut_between_statements():
    steps = "".join(
        f"    # step {n}\n    x{n} = call(\n        {n},\n\n        2,\n    )\n" for n in range(50)
    )
    found = chunks("a.py", f"def long():\n{steps}")
    assert {symbol for _, _, symbol in found} == {"long"}
    assert all(25 <= end - start + 1 <= MAX_LINES for start, end, _ in found)
    assert all(part.startswith("    # step") for part in texts("a.py", f"def long():\n{steps}")[1:])


def test_a_function_that_is_really_a_module_is_cut_along_its_inner_functions():
    inner = "".join(f"  function part{n}() {{\n{'    go();' + chr(10)}  }}\n" for n in range(30))
    symbols = [symbol for _, _, symbol in chunks("a.js", f"function make() {{\n{inner}}}\n")]
    assert symbols == ["make", *(f"make.part{n}" for n in range(30))]


def test_a_small_helper_does_not_break_up_a_long_function():
    text = "def long():\n    def key(a):\n        return a\n" + "    go()\n" * 100
    assert {symbol for _, _, symbol in chunks("a.py", text)} == {"long"}


def test_long_lines_are_cut_by_characters():
    parts = texts("a.csv", "".join(f"{n},{'x' * 300}\n" for n in range(60)))
    assert len(parts) > 4
    assert max(map(len, parts)) <= MAX_CHARS


@pytest.mark.parametrize(
    ("path", "entry"),
    [("a.log", "line {}\n"), ("a.po", '#, flag\nmsgid "{}"\n\n'), ("a.py", "register({})\n")],
)
def test_an_insertion_leaves_distant_unnamed_chunks_alone(path, entry):
    entries = [entry.format(n) for n in range(1000)]
    before = set(texts(path, "".join(entries)))
    assert len(before) > 12
    for place in 0, 333, 700:
        for count in 1, 7, 40:
            added = [entry.format(f"9{n}999") for n in range(count)]
            after = texts(path, "".join(entries[:place] + added + entries[place:]))
            assert len(before - set(after)) <= 4


SAMPLES = [
    *((path, text) for path, (text, _) in CASES.items()),
    ("a.md", "---\na: 1\n---\n# A\n\n```\n# b\n```\nC\n===\n[d](e.md)\n"),
    ("a.rst", "===\nA\n===\n\n.. _b:\n\nB\n---\n.. toctree::\n\n   c\n"),
    ("a.vue", "<template>\n</template>\n<script>\nexport default {\n a() {}\n}\n</script>\n"),
    ("a.txt", "one\n\n \n\x0c\ntwo\n"),
]


@pytest.mark.slow
@settings(max_examples=400, deadline=None, derandomize=True, database=None)
@given(st.sampled_from(SAMPLES), st.sampled_from([1, 1, 12]), st.data())
def test_chunks_cover_every_line_once_however_the_file_is_damaged(sample, copies, data):
    path, text = sample
    text *= copies
    for _ in range(data.draw(st.integers(0, 4))):
        place, removed = data.draw(st.integers(0, len(text))), data.draw(st.integers(0, 30))
        added = data.draw(st.sampled_from(["", "\n", "\n" * 90, "{", "}", '"', "한", "/*", "\0"]))
        text = text[:place] + added + text[place + removed :]
    lines = text.split("\n")
    found = outline(path, text)
    covered = [n for one in found.chunks for n in range(one.start_line, one.end_line + 1)]
    assert covered == sorted(set(covered))
    assert {n for n, line in enumerate(lines, 1) if line.strip()} <= set(covered)
    assert all(lines[one.end_line - 1].strip() for one in found.chunks)
    for one in found.definitions:
        assert 1 <= one.start_line <= one.signature_start <= one.signature_end <= one.end_line
        assert one.end_line <= len(lines)


@pytest.mark.parametrize("path", [*CASES, "a.md", "a.rst", "a.ipynb", "a.vue", "a"])
@pytest.mark.parametrize("text", ["", "\n \n"])
def test_an_empty_file_has_no_chunks(path, text):
    assert chunks(path, text) == []
