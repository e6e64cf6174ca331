"""Options, input readers and text formatting that the workshop's commands share."""

import click

from citepack.cli.options import read_input
from citepack.core.text import one_line
from citepack.workshop.conditions import Check, Condition, read_conditions
from citepack.workshop.parsing import MAX_FORM_BYTES
from citepack.workshop.pixels import Pixels
from citepack.workshop.report import tree_text

state_option = click.option(
    "--state", metavar="FILE", help="Start logged in, from the file that `browser login` saved."
)


def read_form(name: str) -> tuple[str, str]:
    """Return a file's text, and its name for error messages."""
    return read_input(name, MAX_FORM_BYTES), "Standard input" if name == "-" else name


def conditions_in(name: str) -> tuple[Condition, ...]:
    return tuple(read_conditions(*read_form(name)))


def indented(text: str) -> list[str]:
    return [f"  {line}" for line in text.split("\n")] if text else []


def check_lines(check: Check) -> list[str]:
    lines = []
    for result in check.results:
        lines.append(one_line(f"{'passed' if result.passed else 'FAILED'}  {result.condition}"))
        lines.append(one_line(f"        {result.observed}"))
        if not result.passed and result.screenshot != check.screenshot:
            lines.append(one_line(f"        {result.screenshot}"))
    return [
        *lines,
        "",
        f"{check.summary} {check.scope}",
        one_line(f"Page:       {check.url} ({check.setting})"),
        *([one_line(f"Reloaded:   {check.reload_reason}")] if check.reload_reason else []),
        f"Tree:       {tree_text(check.tree)}",
        f"Screenshot: {check.screenshot}",
    ]


def pixels_text(pixels: Pixels) -> str:
    return f"{pixels.summary}\nDifference image: {pixels.difference}"
