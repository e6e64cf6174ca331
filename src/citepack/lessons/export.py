"""Exports a lesson as a Jupyter notebook."""

import re
from collections.abc import Iterator
from typing import Any

from nbformat import v4, validate, writes

from citepack.core.identity import sha256_hex
from citepack.core.markdown import fenced
from citepack.lessons.citations import LessonExcerpt
from citepack.lessons.model import Cell, CellOutput
from citepack.lessons.notebook import Notebook
from citepack.lessons.views import cell_markdown, intro_markdown, view_cell

_KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}


def to_ipynb(
    notebook: Notebook, excerpts: dict[str, LessonExcerpt], *, with_solutions: bool
) -> str:
    """Return the notebook's JSON, with hints and answers collapsed. Checks aren't exported."""
    intro = intro_markdown(notebook.meta, notebook.intro)
    if packages := notebook.meta.packages:
        intro += f"\n\nPackages: {', '.join(packages)}"
    cells = [v4.new_markdown_cell(intro, id="lesson_intro")]
    for cell in notebook.cells:
        cells += _cells(cell, excerpts.get(cell.id), with_solutions)
    about = {"kernelspec": _KERNEL, "citepack": {"lesson": notebook.meta.id}}
    document = v4.new_notebook(cells=cells, metadata=about)
    validate(document)
    return f"{writes(document)}\n"


def _cells(cell: Cell, excerpt: LessonExcerpt | None, with_solutions: bool) -> Iterator[Any]:
    def id(part: str) -> str:
        plain = re.sub("[^A-Za-z0-9_]+", "-", cell.id)[:40]
        return f"{plain}-{sha256_hex(f'{cell.id} {part}'.encode())[:8]}"

    if text := cell_markdown(view_cell(cell, excerpt)):
        yield v4.new_markdown_cell(text, id=id("text"))
    if cell.is_runnable:
        solution = cell.exercise.solution if cell.exercise and with_solutions else ""
        run = None if solution or cell.work.is_outdated else cell.work.run
        outputs = [_output(one) for one in run.outputs] if run else []
        about = {"citepack": {"cell": cell.id, "kind": cell.kind}}
        yield v4.new_code_cell(
            solution or cell.source, id=id("code"), outputs=outputs, metadata=about
        )
    if folded := "\n\n".join(_folds(cell)):
        yield v4.new_markdown_cell(folded, id=id("help"))


def _folds(cell: Cell) -> Iterator[str]:
    right = [f"**{choice.text}**" for choice in cell.choices if choice.correct]
    folds = [("Answer", [*right, cell.explanation])]
    for hint in cell.exercise.hints if cell.exercise else ():
        folds.append(
            (f"Hint: {hint.level}", [hint.text, hint.code and fenced(hint.code, "python")])
        )
    for title, parts in folds:
        if body := "\n\n".join(filter(None, parts)):
            yield f"<details><summary>{title}</summary>\n\n{body}\n\n</details>"


def _output(output: CellOutput) -> Any:
    if output.kind in ("stdout", "stderr"):
        return v4.new_output("stream", name=output.kind, text=output.text)
    if output.kind == "error":
        lines = output.text.split("\n")
        name, _, value = lines[-1].partition(": ")
        return v4.new_output("error", ename=name, evalue=value, traceback=lines)
    image = {output.media_type: output.image} if output.image else {}
    return v4.new_output("display_data", data={"text/plain": output.text, **image})
