"""`citepack impact`: list what a change may affect."""

import click

from citepack.cli.commands.graph import describe_graph
from citepack.cli.options import current_project, read_words
from citepack.cli.output import emit
from citepack.core.text import one_line, pluralize, split_lines
from citepack.index.graph.impact import Affected
from citepack.operations.evidence.impact import KINDS, Impact, ImpactRequest, impact

_FEW = 5
_MAX_STEPS = 2


@click.command("impact")
@click.argument("paths", nargs=-1)
@click.option(
    "--diff",
    metavar="[REV]",
    is_flag=False,
    flag_value="HEAD",
    help="Start from the definitions that changed since REV, or in uncommitted work.",
)
@click.option(
    "--limit",
    type=click.IntRange(min=0),
    default=10,
    show_default=True,
    help="Files of each kind to print; 0 for all. --json always has all.",
)
@click.option("--exhaustive", is_flag=True, help="Follow every use, however long that takes.")
def command(paths: tuple[str, ...], diff: str | None, limit: int, exhaustive: bool) -> None:
    """List the modules, pages and tests that a change may affect.

    PATHS are files or folders; `-` reads them from standard input, one a line.
    """
    if paths == ("-",):
        paths = tuple(filter(None, split_lines(read_words(paths))))
        if not paths:
            raise click.UsageError("Standard input names no path.")
    result = impact(current_project(), ImpactRequest(paths, diff, exhaustive))
    emit(result, lambda result: _render(result, limit or None))


def _render(result: Impact, limit: int | None) -> str:
    if not result.changed:
        return "Nothing has changed."
    few = limit and min(limit, _FEW)
    changed = [_what_changed(result, path, few) for path in result.changed]
    lines = _section(f"Changed: {pluralize(len(changed), 'file')}", changed, limit)
    for kind in KINDS:
        if found := [one for one in result.resolved if one.kind == kind]:
            direct = sum(one.distance == 1 for one in found)
            count = ("at least " if result.stopped else "") + pluralize(len(found), kind)
            rows = [_chain(one, result, limit) for one in found]
            lines += _section(f"May affect {count}, {direct:,} directly", rows, limit)
    if not result.resolved:
        lines += ["Nothing was found that depends on this.", ""]
    if result.guesses:
        rows = [_chain(one, result, limit) for one in result.guesses]
        lines += _section("Guesses, neither counted nor followed", rows, few)
    if result.unresolved:
        lost = [f"{one.path}:{one.line}  {one.module}" for one in result.unresolved]
        lines += _section(f"Couldn't resolve {pluralize(len(lost), 'import')}", lost, few)
    return "\n".join([*map(one_line, [*lines, *result.notes]), describe_graph(result.graph)])


def _section(title: str, rows: list[str], limit: int | None) -> list[str]:
    shown = rows[:limit]
    if more := len(rows) - len(shown):
        shown.append(f"... and {more:,} more; --limit 0 lists them")
    return [title, *(f"  {row}" for row in shown), ""]


def _what_changed(result: Impact, path: str, limit: int | None) -> str:
    if path in result.deleted:
        return f"{path} (deleted)"
    if path in result.changed_whole:
        return path
    names = [
        one.symbol if one.change == "changed" else f"{one.symbol} ({one.change})"
        for one in result.changed_symbols
        if one.path == path
    ]
    more = f" and {len(names) - limit:,} more" if limit and names[limit:] else ""
    return f"{path}: {', '.join(names[:limit]) or 'no definition'}{more}"


def _chain(one: Affected, result: Impact, limit: int | None) -> str:
    """Format a chain in which each `path:line` uses the next. Omit a sole changed file."""
    steps = []
    for step in one.via:
        guessed = "guessed" if step.confidence == "guessed" else ""
        reasons = ": ".join(filter(None, (guessed, step.why)))
        words = (f"{step.path}:{step.line}", step.symbol, reasons and f"[{reasons}]")
        steps.append(" ".join(filter(None, words)))
    if limit and len(steps) > _MAX_STEPS:
        steps[1:-1] = ["..."]
    return " -> ".join([*steps, one.via[-1].target] if len(result.changed) > 1 else steps)
