"""`citepack gc`: remove old local records."""

import click

from citepack.cli.options import current_project
from citepack.cli.output import emit
from citepack.core.text import pluralize
from citepack.operations.setup.gc import GcReport, GcRequest, collect_garbage

_NOUNS = {"applies": "undo records", "unsaved": "unsaved forms", "versions": "saved file versions"}


@click.command("gc")
@click.option(
    "--older-than",
    "days",
    default=30,
    metavar="DAYS",
    show_default=True,
    help="Keep whatever is newer.",
)
@click.option("--dry-run", is_flag=True, help="Only say what would be removed.")
def command(days: int, dry_run: bool) -> None:
    """Remove old packs, proposals, tasks and undo data."""
    emit(collect_garbage(current_project(), GcRequest(days, dry_run)), _render)


def _render(report: GcReport) -> str:
    kinds = {_NOUNS.get(key, key): count for key, count in report.removed.items() if count}
    counts = ", ".join(pluralize(n, nouns.removesuffix("s")) for nouns, n in kinds.items())
    verb = "Would remove" if report.dry_run else "Removed"
    return f"{verb} {counts} ({report.bytes_freed:,} bytes)." if counts else "Nothing is that old."
