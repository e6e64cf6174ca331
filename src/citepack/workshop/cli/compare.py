"""`citepack compare`: try two requests, each in its own copy of the project."""

import shlex
from typing import Literal

import click

from citepack.cli.groups import Group
from citepack.cli.options import current_project
from citepack.cli.output import colour_diff, emit, exit_if
from citepack.cli.prompts import confirm, yes_option
from citepack.cli.views.changes import paragraphs, proposal_text
from citepack.cli.views.tasks import terminal_control
from citepack.core.errors import CitepackError
from citepack.core.text import one_line, pluralize
from citepack.operations.project import Project
from citepack.workshop.cli.views import (
    check_lines,
    conditions_in,
    indented,
    pixels_text,
    state_option,
)
from citepack.workshop.operations import compare
from citepack.workshop.operations.common_types import EmptyRequest
from citepack.workshop.operations.pixels import ComparePixels, compare_pixels
from citepack.workshop.report import cost_text

SideName = Literal["a", "b"]
_SIDE = click.Choice(["a", "b"], case_sensitive=False)
_FEW = 20


@click.group("compare", cls=Group)
def command() -> None:
    """Try two implementations side by side, each in a copy of the project."""


@command.command()
@click.argument("a", metavar="REQUEST_A")
@click.argument("b", metavar="REQUEST_B")
@click.option("--no-run", is_flag=True, help="Only make the copies.")
def start(a: str, b: str, no_run: bool) -> None:
    """Make two copies, and send one request to the model in each."""
    project = current_project()
    id = compare.start_comparison(project, compare.StartComparison(a, b)).id
    _run(project, id, () if no_run else ("a", "b"))


@command.command()
@click.argument("id")
@click.argument("side", type=_SIDE)
@click.option("--answer", metavar="TEXT", help="Add this to the request first.")
def run(id: str, side: SideName, answer: str | None) -> None:
    """Send one side's request to the model."""
    project = current_project()
    compare.side_project(project, id, side)
    if answer is not None:
        compare.clarify_side(project, compare.ClarifySide(id, side, answer))
    _run(project, id, (side,))


@command.command("list")
def list_() -> None:
    """List the comparisons."""

    def row(view: compare.ComparisonView) -> str:
        sides = (f"{side.name.upper()}: {side.request[:40]} ({side.status})" for side in view.sides)
        return one_line("  ".join([view.id, *sides]))

    found = compare.list_comparisons(current_project(), EmptyRequest())
    emit(found, lambda found: "\n".join(map(row, found.comparisons)) or "No comparisons.")


@command.command()
@click.argument("id")
def show(id: str) -> None:
    """Show each side's status, changes, cost and conditions."""
    _run(current_project(), id, ())


@command.command()
@click.argument("id")
@click.argument("side", type=_SIDE)
@click.argument("url")
@click.argument("file", metavar="CONDITIONS_FILE|-")
@state_option
def check(id: str, side: SideName, url: str, file: str, state: str | None) -> None:
    """Check conditions on the URL at which you serve one side."""
    found = compare.check_side(
        current_project(), compare.CheckSide(id, side, url, conditions_in(file), state)
    )
    emit(found, lambda found: "\n".join(check_lines(found)))
    exit_if(not found.passed)


@command.command()
@click.argument("first")
@click.argument("second")
@click.option("--for", "id", metavar="ID", help="Keep the result with this comparison.")
@state_option
def pixels(first: str, second: str, id: str | None, state: str | None) -> None:
    """Compare two URLs, or baseline:NAME, pixel by pixel. Exits 1 when they differ."""
    if id:
        found = compare.compare_side_pixels(
            current_project(), compare.SidePixels(id, first, second, state)
        )
    else:
        found = compare_pixels(current_project(), ComparePixels(first, second, state))
    emit(found, pixels_text)
    exit_if(found.differ)


@command.command()
@click.argument("id")
@click.argument("side", type=_SIDE)
def take(id: str, side: SideName) -> None:
    """Turn one side's changes into an ordinary proposal."""
    taken = compare.take_side(current_project(), compare.SideRequest(id, side))
    emit(taken, _taken, colour_diff)
    exit_if(taken.proposal.status != "ready")


@command.command()
@click.argument("id")
@yes_option
def remove(id: str, yes: bool) -> None:
    """Delete both copies, with whatever was done in them."""
    project, which = current_project(), compare.ComparisonId(id)
    channel = confirm(yes, lambda: _view(compare.show_comparison(project, which)), "Delete both?")
    gone = compare.remove_comparison(project, compare.RemoveComparison(id, channel))
    emit(gone, lambda gone: f"Removed {gone.id}.")


def _run(project: Project, id: str, sides: tuple[SideName, ...]) -> None:
    """Run `sides`, then print the comparison. One side's failure doesn't stop the other."""
    failed = False
    for side in sides:
        project.notify(f"Side {side.upper()}")
        try:
            compare.run_side(project, compare.SideRequest(id, side, terminal_control()))
        except CitepackError as error:
            project.notify(error.message)
            failed = True
    emit(compare.show_comparison(project, compare.ComparisonId(id)), _view)
    exit_if(failed)


def _view(view: compare.ComparisonView) -> str:
    skipped = [one_line(f"  {one.path}  ({one.reason})") for one in view.not_copied]
    if len(skipped) > _FEW:
        skipped[_FEW:] = [f"  ... and {len(skipped) - _FEW:,} more; --json lists them"]
    return paragraphs(
        [view.id],
        *(_side(view.id, side) for side in view.sides),
        [pixels_text(view.pixels) if view.pixels else "The pixels haven't been compared."],
        ["The files changed since."] if view.pixels and not view.pixels_are_current else [],
        ["Not copied:", *skipped] if skipped else [],
    )


def _side(id: str, side: compare.ComparisonSide) -> list[str]:
    there = f"citepack -C {shlex.quote(side.path)}"
    conditions = "not checked"
    if side.check:
        conditions = side.check.summary
        if not side.check_is_current:
            conditions += " Its files changed since."
    changes = (f"  {one.path}  {one.described(10, '->')}" for one in side.changes)
    lines = [
        f"Copy:       {side.path}",
        f"Its studio: {there} studio",
        f"Status:     {side.status.replace('_', ' ')}. {side.answer[:200]}".rstrip(),
        *(f"Question:   {question}" for question in side.questions),
        *(
            [f"To answer:  citepack compare run {id} {side.name} --answer TEXT"]
            if side.questions
            else []
        ),
        *([f"Task:       {side.task}"] if side.task else []),
        *([f"To apply:   {there} apply {side.proposal}"] if side.proposal else []),
        f"Cost:       {cost_text(side.cost)}",
        f"Conditions: {conditions}",
        f"Changed:    {pluralize(len(side.changes), 'file')}",
        *changes,
    ]
    title = one_line(f"{side.name.upper()}: {side.request}")
    return [title, *indented("\n".join(map(one_line, lines)))]


def _taken(taken: compare.Taken) -> str:
    left = [one_line(f"Left out: {one.path} ({one.reason})") for one in taken.left_out]
    return paragraphs([proposal_text(taken.proposal)], left)
