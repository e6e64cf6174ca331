"""`citepack impact`: list what a change may affect."""

import click

from citepack.cli.commands.graph import describe_graph
from citepack.cli.options import current_project, read_words
from citepack.cli.output import emit
from citepack.core.text import one_line, pluralize, split_lines
from citepack.index.graph.impact import Affected
from citepack.operations.evidence.impact import Impact, ImpactRequest, impact

_FEW = 5


@click.command("impact")
@click.argument("paths", nargs=-1)
@click.option(
    "--diff",
    metavar="[REV]",
    is_flag=False,
    flag_value="HEAD",
    help="Take the paths from what changed since REV, or from uncommitted work.",
)
@click.option(
    "--limit",
    type=click.IntRange(min=0),
    default=15,
    show_default=True,
    help="Files of each kind to print; 0 for all. --json always has all.",
)
def command(paths: tuple[str, ...], diff: str | None, limit: int) -> None:
    """List the modules, pages and tests that a change may affect.

    PATHS are files or folders; `-` reads them from standard input, one a line.
    """
    if paths == ("-",):
        paths = tuple(filter(None, split_lines(read_words(paths))))
        if not paths:
            raise click.UsageError("Standard input names no path.")
    result = impact(current_project(), ImpactRequest(paths, diff))
    emit(result, lambda result: _render(result, limit or None))


def _render(result: Impact, limit: int | None) -> str:
    if not result.changed:
        return "Nothing has changed."
    few = limit and _FEW
    changed = [f"{path} (deleted)" if path in result.deleted else path for path in result.changed]
    lines = _section(f"Changed: {pluralize(len(changed), 'file')}", changed, limit)
    for kind in ("module", "page", "test"):
        if found := [one for one in result.affected if one.kind == kind]:
            direct = sum(one.distance == 1 for one in found)
            title = f"May affect {pluralize(len(found), kind)}, {direct:,} directly"
            lines += _section(title, [_chain(one, result) for one in found], limit)
    if not result.affected:
        lines += ["Nothing was found that depends on this.", ""]
    if result.unresolved:
        lost = [f"{one.path}:{one.line}  {one.module}" for one in result.unresolved]
        lines += _section(f"Couldn't resolve {pluralize(len(lost), 'import')}", lost, few)
    return "\n".join([*map(one_line, [*lines, *result.notes]), describe_graph(result.graph)])


def _section(title: str, rows: list[str], limit: int | None) -> list[str]:
    shown = rows[:limit]
    if more := len(rows) - len(shown):
        shown.append(f"... and {more:,} more; --limit 0 lists them")
    return [title, *(f"  {row}" for row in shown), ""]


def _chain(one: Affected, result: Impact) -> str:
    """Format a chain in which each `path:line` uses the next. Omit a sole changed file."""
    steps = []
    for step in one.via:
        guessed = "guessed" if step.confidence == "guessed" else ""
        reasons = ": ".join(filter(None, (guessed, step.why)))
        steps.append(f"{step.path}:{step.line}" + (f" [{reasons}]" if reasons else ""))
    return " -> ".join([*steps, one.via[-1].target] if len(result.changed) > 1 else steps)
