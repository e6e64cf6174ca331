"""Runs a lesson interactively at a terminal, asking before any run or install."""

import re

import click
from msgspec import structs

from citepack.changes.records import Channel
from citepack.cli.prompts import confirm
from citepack.core.text import printable
from citepack.lessons.cli import views
from citepack.lessons.operations import consent, learning, notebooks, packages, runs
from citepack.lessons.views import CellView, NotebookView, intro_markdown
from citepack.operations.project import Project

_MOVES = "[e]dit and run, [h]int, [s]kip, [q]uit"


def approval_of(code: consent.Unapproved, yes: bool) -> Channel | None:
    question = f"This code is from {code.origin}, and runs with your rights. Run it?"
    return confirm(yes, lambda: code.code, question) if code.code else None


def run_approved(project: Project, request: runs.RunCell, yes: bool) -> runs.Ran:
    code = runs.preview_run(project, request)
    asked = structs.replace(request, confirmed=approval_of(code, yes), shown=code.digest)
    return runs.run_cell(project, asked)


def install_approved(
    project: Project, request: packages.CheckPackages, yes: bool
) -> packages.PackageReport:
    report = packages.check_packages(project, request)
    if not report.missing:
        return report
    shown = f"uv will install {', '.join(report.missing)} into {report.environment}."
    channel = confirm(yes, lambda: shown, "Install?")
    wanted = tuple(package.requirement for package in report.packages)
    return packages.install_packages(project, packages.InstallPackages(wanted, channel))


class InteractiveLesson:
    def __init__(self, project: Project, lesson: NotebookView) -> None:
        self._project = project
        self._lesson = lesson

    def go(self) -> None:
        """Run the lesson, from the first section that has something left to do."""
        lesson, id = self._lesson, self._lesson.id
        _say(intro_markdown(lesson.meta, lesson.intro))
        install_approved(self._project, packages.CheckPackages(notebook=id), yes=False)
        cells = lesson.cells
        first = next((n for n, cell in enumerate(cells) if _is_open(cell)), 0)
        start = max((n for n in range(first + 1) if cells[n : n + 1] and cells[n].card), default=0)
        for cell in cells[start if lesson.progress.state == "started" else 0 :]:
            _say(views.cell_text(cell))
            if not self._step(cell):
                break
        view = notebooks.read_cells(self._project, notebooks.InNotebook(notebook=id))
        _say(views.progress_line(view.progress))

    def _step(self, cell: CellView) -> bool:
        """Work through one cell. Return False when the learner quits."""
        if cell.kind == "code":
            self._run(cell)
        elif cell.kind == "prediction" and cell.state == "new":
            self._run(cell, prediction=click.prompt("Your prediction"))
        elif cell.kind == "quiz" and _is_open(cell):
            self._quiz(cell)
        elif cell.kind == "exercise" and _is_open(cell):
            return self._exercise(cell)
        return True

    def _run(
        self, cell: CellView, source: str | None = None, prediction: str | None = None
    ) -> CellView:
        request = runs.RunCell(cell.id, source, prediction, notebook=self._lesson.id)
        ran = run_approved(self._project, request, yes=False).cell
        _say(views.result_text(ran))
        return ran

    def _quiz(self, cell: CellView) -> None:
        while cell.choices and cell.state != "passed":
            choice = click.prompt("Your answer", type=click.IntRange(1, len(cell.choices)))
            request = learning.AnswerQuiz(cell.id, choice, notebook=self._lesson.id)
            cell = learning.answer_quiz(self._project, request)
            _say(views.result_text(cell))
            if cell.check == "self":
                break
        self._self_check(cell)

    def _exercise(self, cell: CellView) -> bool:
        while _is_open(cell):
            template = cell.source if "___" in cell.source else cell.starter or ""
            blanks = "___" in template
            moves = f"[f]ill in, {_MOVES}" if blanks else _MOVES
            keys = click.Choice([*("f" if blanks else ""), *"ehsq"], case_sensitive=False)
            move: str = click.prompt(moves, "f" if blanks else "e", type=keys, show_choices=False)
            if move in "sq":
                return move == "s"
            if move == "h":
                cell = self._hint(cell)
                continue
            cell = self._run(cell, _filled(template) if move == "f" else _edited(cell.source))
            if cell.verdict and cell.verdict.outcome == "self_check":
                cell = self._self_check(cell)
            elif cell.is_struggling and cell.next_hint:
                _say("This one is stubborn. Press h for a hint.")
        return True

    def _hint(self, cell: CellView) -> CellView:
        if cell.next_hint:
            request = notebooks.InCell(cell.id, notebook=self._lesson.id)
            cell = learning.show_hint(self._project, request)
        _say(views.hints_text(cell) or "This exercise has no hints.")
        return cell

    def _self_check(self, cell: CellView) -> CellView:
        if cell.check != "self" or not click.confirm("Are you satisfied with your answer?"):
            return cell
        request = learning.MarkSelfCheck(cell.id, notebook=self._lesson.id)
        cell = learning.mark_self_check(self._project, request)
        _say(cell.explanation)
        return cell


def _is_open(cell: CellView) -> bool:
    return cell.kind in ("exercise", "quiz") and cell.state not in ("passed", "self_checked")


def _filled(source: str) -> str:
    first, *rest = re.split("_{3,}", source)
    return first + "".join(click.prompt(f"Blank {n}") + part for n, part in enumerate(rest, 1))


def _edited(source: str) -> str:
    return (click.edit(f"{source}\n", extension=".py") or source).rstrip()


def _say(text: str) -> None:
    if text:
        click.echo(f"{printable(text)}\n")
