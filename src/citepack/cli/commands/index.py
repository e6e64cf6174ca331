"""`citepack index`: update or rebuild the index."""

import click

from citepack.cli.options import current_project
from citepack.cli.output import emit
from citepack.core.text import pluralize
from citepack.operations.evidence.status import IndexReport, IndexRequest, index


@click.command("index")
@click.option("--rebuild", is_flag=True, help="Start again from nothing.")
def command(rebuild: bool) -> None:
    """Update the index now. Other commands do so as needed."""
    emit(index(current_project(), IndexRequest(rebuild)), _render)


def _render(report: IndexReport) -> str:
    return (
        f"The index holds {pluralize(report.files, 'file')} and "
        f"{pluralize(report.commits, 'commit')}. "
        f"{report.files_read:,} read just now, {len(report.skipped):,} skipped."
    )
