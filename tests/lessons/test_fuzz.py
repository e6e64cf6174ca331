"""A spoilt lesson loads and can be shown, or says on which line it is broken."""

import yaml
from hypothesis import given

from citepack.lessons.catalog import summarise
from citepack.lessons.curriculum.parsing import read_lesson
from citepack.lessons.export import to_ipynb
from citepack.lessons.notebook import Notebook
from citepack.lessons.running.dependencies import CellGraph
from citepack.lessons.running.grading import blank_lines
from citepack.lessons.tutor_prompt import learning_spec
from tests.damage import damaged_bytes, damaged_json

EXAMPLE = learning_spec().example


@given(damaged_bytes(EXAMPLE.encode()) | damaged_json(yaml.safe_load(EXAMPLE)).map(str.encode))
def test_a_spoilt_lesson(data):
    reading = read_lesson("a.yaml", data)
    assert all(found.line >= 1 for found in reading.diagnostics)
    if lesson := reading.lesson:
        summarise(lesson)
        for cell in CellGraph(lesson.cells).cells.values():
            blank_lines(cell)
        notebook = Notebook(meta=lesson.meta, intro=lesson.intro, cells=[*lesson.cells])
        assert to_ipynb(notebook, {}, with_solutions=True).encode()
    else:
        assert [found.severity for found in reading.diagnostics] == ["error"]
