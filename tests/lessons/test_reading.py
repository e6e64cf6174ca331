import json

import nbformat
import pytest
from hypothesis import given
from hypothesis import strategies as st

from citepack.lessons.curriculum.parsing import read_lesson
from tests.lessons.learner import lesson, task


def read(text):
    return read_lesson("a.yaml", text.encode() if isinstance(text, str) else text)


def exercise_of(section):
    return read(lesson(section)).lesson.cells[-1].exercise


def test_a_section_expands_into_a_card_and_its_cells():
    reading = read("""
meta: {id: 06, category: tour, packages: "pandas>=2,<4, numpy", seo: {title: x}}
intro:
  direction: Go.
  diagram: {steps: [{label: One, detail: First}], runtime: [{label: Python}]}
sections:
  - title: Say no
    tips: [Note: be brief]
    snippet: print(1)
    predict: print(2)
    exercise: {prompt: Fill., starterCode: print(___)}
    check: {type: outputExact, outputExact: no}
    quiz: {question: Why, choices: [a, b], answer: b}
""")
    meta, cells = reading.lesson.meta, reading.lesson.cells
    assert reading.diagnostics == []
    assert (meta.id, meta.packages) == ("tour/06", ("pandas>=2,<4", "numpy"))
    assert reading.lesson.intro.steps[0].detail == "First"
    assert [(cell.id, cell.kind) for cell in cells] == [
        ("say-no", "card"),
        ("say-no.example", "code"),
        ("say-no.predict", "prediction"),
        ("say-no.exercise", "exercise"),
        ("say-no.quiz", "quiz"),
    ]
    assert cells[0].card.tips == ("Note: be brief",)
    assert (cells[3].exercise.stage, cells[3].exercise.check.expected_output) == ("fill", "no")


def test_absent_fields_and_repeated_ids_load():
    reading = read("sections:\n- snippet: x = 1\n- {id: a}\n- {id: a}\n- just words\n")
    cards = [cell for cell in reading.lesson.cells if cell.card]
    assert [cell.id for cell in cards] == ["section-1", "a", "a-4", "section-4"]
    assert (reading.lesson.meta.id, cards[3].text) == ("a", "just words")


def test_a_check_with_no_exercise_is_still_shown():
    sections = ({"check": "Say why."}, {"snippet": "1", "check": {"type": "noError"}})
    _, prose, _, _, real = read(lesson(*sections)).lesson.cells
    assert (prose.text, prose.is_self_check) == ("Say why.", True)
    assert (real.source, real.is_graded) == ("1", True)


def test_what_cannot_be_shown_is_named_with_its_line():
    reading = read("""\
assessment: {level: 2}
sections:
  - snipet: x = 1
    featured: true
    blocks:
      - {type: hologram, title: Spinning}
""")
    assert [(d.code, d.line) for d in reading.diagnostics] == [
        ("unknown_key", 1),
        ("unknown_key", 3),
        ("unknown_block", 6),
    ]
    assert "Did you mean `snippet`?" in reading.diagnostics[1].message
    assert "Spinning" in reading.lesson.cells[1].text


def test_older_blocks_convert():
    blocks = [
        {"type": "note", "title": "Mind", "content": "the gap"},
        {"type": "table", "headers": ["a", "b"], "rows": [["1|2"], ["3", "4"]]},
        {"type": "featureCards", "cards": [{"emoji": "x", "title": "Fast", "description": "Very"}]},
        {"type": "expansion", "title": "More", "blocks": [{"type": "code", "content": "x = 1"}]},
        {"type": "code", "language": "bash", "content": "ls"},
    ]
    reading = read(lesson({"id": "s", "blocks": blocks}))
    assert reading.diagnostics == []
    assert [cell.source or cell.text for cell in reading.lesson.cells[1:]] == [
        "> **Mind**\n> \n> the gap",
        "| a | b |\n| --- | --- |\n| 1\\|2 |  |\n| 3 | 4 |",
        "- **Fast**: Very",
        "**More**",
        "x = 1",
        "```\nls\n```",
    ]
    assert [cell.id for cell in reading.lesson.cells if cell.is_runnable] == ["s.block4-1"]


@pytest.mark.parametrize(
    ("check", "warns"),
    [
        ("It should print a greeting.", False),
        ({"noError": "It must run.", "resultCheck": "Look at it."}, False),
        ({"type": "screenshot"}, True),
        ({"kind": "behavior", "payload": {}}, True),
        ({"type": "outputExact"}, True),
        ({"type": "contains", "requiredPatterns": []}, True),
        ({"type": "variable", "variableName": "f()", "expectedValue": 1}, True),
        ({"type": "cases", "cases": [{"call": "x =", "expect": 1}]}, True),
    ],
)
def test_a_check_that_cannot_be_run_is_a_self_check(check, warns):
    reading = read(lesson(task("s", "x = 1", check)))
    assert reading.lesson.cells[-1].is_self_check
    assert not reading.lesson.cells[-1].is_graded
    assert [found.code for found in reading.diagnostics] == ["self_check"] * warns


@pytest.mark.parametrize(
    ("hints", "solution", "levels"),
    [
        (["a"], "", {"concept": "a"}),
        (["a", "b"], "", {"concept": "a", "structure": "b"}),
        (["a", "b"], "x", {"concept": "a", "structure": "b", "answer": "x"}),
        (["a", "b", "c", "d"], "", {"concept": "a", "structure": "b\n\nc", "answer": "d"}),
        ({"structure": "b"}, "x", {"structure": "b", "answer": "x"}),
    ],
)
def test_any_number_of_hints_become_three_levels(hints, solution, levels):
    found = exercise_of(task("s", "", None, hints=hints, solution=solution)).hints
    assert {hint.level: hint.text or hint.code for hint in found} == levels


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        ("meta:\n  title: a: b\n", 2, "quotes"),
        ('meta:\n  id: "open\nsections:\n  - a\n', 2, "quoted scalar"),
        ("meta:\n\tid: a\n", 2, "not tabs"),
        ("meta:\n  tags: [a, b\nsections: []\n", 2, "flow"),
        ("meta: {}\n<<<<<<< ours\na: 1\n=======\n", 2, "merge markers"),
        ("meta: {}\nintro: *bold*\n", 2, "YAML"),
        ("meta: {}\n\nintro: a\x07\n" + "# padding\n" * 9, 3, "control character"),
        ("meta:\n  id:\xa0a\n  title: b\n", 2, "no-break space"),
        ("```yaml\nmeta: {}\n```\n", 1, "fence"),
        ("- a\n- b\n", 1, "has `meta`"),
        ("", 1, "has `meta`"),
        ("meta: {}\nformat: 2\n", 2, "format 2"),
        ("sections:\n" + "- a\n" * 2_001, 2_002, "2,000 cells"),
        ("meta: " + "[" * 100 + "]" * 100, 1, "nests"),
        (
            "meta: &a0 [x]\n"
            + "".join(f"a{n}: &a{n} [{f'*a{n - 1},' * 9}]\n" for n in range(1, 9)),
            7,
            "aliases",
        ),
    ],
    ids=lambda value: str(value)[:20],
)
def test_broken_yaml_names_its_line(text, line, words):
    reading = read(text)
    (found,) = reading.diagnostics
    assert (reading.lesson, found.severity, found.line) == (None, "error", line)
    assert words in found.message


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp949"])
def test_files_saved_on_windows_read_the_same(encoding):
    text = lesson({"title": "변수와 함수 기초", "snippet": "if x:\n    y = 1\n"})
    assert read(text.replace("\n", "\r\n").encode(encoding)) == read(text)


_KEYS = st.sampled_from(
    """meta intro sections blocks exercise check quiz predict cites type hints choices cases rows
    headers items lines left id snippet diagram steps order expectedValue variableName""".split()
)
_VALUES = st.recursive(
    st.sampled_from([None, "", 3, True, "table", "code", "variable", "cases", "terminal", "a:1-2"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(_KEYS, inner, max_size=5),
    max_leaves=25,
)


@given(_VALUES, _VALUES)
def test_any_shape_loads(meta, section):
    sections = [section, {"blocks": [section]}, {"exercise": section, "check": section}]
    cells = read(json.dumps({"meta": meta, "intro": meta, "sections": sections})).lesson.cells
    assert len({cell.id for cell in cells}) == len(cells)


def test_validate_reports_each_file_and_fails_only_when_one_does_not_load(repo):
    repo.write({"l/odd.yaml": "sections: [{colour: red}]", "l/bad.yml": "meta:\n  a: b: c"})
    odd = repo.cli("learn", "validate", "odd.yaml", "--json", cwd="l")
    assert (odd.status, odd.json["files"][0]["path"]) == (0, "odd.yaml")
    assert odd.json["files"][0]["diagnostics"][0]["severity"] == "warning"
    both = repo.cli("learn", "validate", "l", "gone.yaml")
    assert both.status == 1
    piped = repo.cli("learn", "validate", "-", stdin="meta:\n  a: b: c")
    assert (piped.status, "Standard input:2: error" in piped.out) == (1, True)
    assert "bad.yml:2: error" in both.out
    assert "1 of 3 files loaded" in both.out


def test_export_is_a_valid_notebook_and_overwrites_nothing(repo):
    assert repo.cli("learn", "export", "values", "-o", "v.ipynb").status == 0
    notebook = nbformat.read(repo.root / "v.ipynb", 4)
    nbformat.validate(notebook)
    code = [cell.source for cell in notebook.cells if cell.cell_type == "code"]
    assert code[2].startswith("minutes = eta ___ 60")
    assert any("<summary>Hint: answer" in cell.source for cell in notebook.cells)
    assert repo.cli("learn", "export", "values", "-o", "v.ipynb").status == 2
    solved = nbformat.reads(repo.cli("learn", "export", "values", "--solutions").out, 4)
    assert not any("___" in cell.source for cell in solved.cells)
