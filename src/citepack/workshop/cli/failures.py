"""`citepack failures`: list failed tools and browser errors in groups."""

import click

from citepack.cli.options import current_project
from citepack.cli.output import emit
from citepack.cli.views.changes import paragraphs
from citepack.core.text import one_line, pluralize
from citepack.workshop.cli.views import indented
from citepack.workshop.failures import TITLES, FailureGroup
from citepack.workshop.operations.impact_and_failures import Failures, FindFailures, find_failures

_LINES = 12
_RECORDS = 5


@click.command("failures")
@click.argument("groups", metavar="[GROUP_ID]...", nargs=-1)
@click.option("--task", metavar="ID", help="Only this task's failed tools.")
@click.option("--draft", is_flag=True, help="Print a follow-up request. It isn't sent.")
def command(groups: tuple[str, ...], task: str | None, draft: bool) -> None:
    """Group failed tools and browser errors, with candidate causes."""
    found = find_failures(current_project(), FindFailures(groups, task))
    emit(found, lambda found: found.draft if draft else _render(found))


def _render(found: Failures) -> str:
    return paragraphs(*map(_group, found.groups), [found.caution]) if found.groups else "None."


def _group(group: FailureGroup) -> list[str]:
    lines = group.text.strip().split("\n")
    quoted = ["...", *lines[-_LINES:]] if len(lines) > _LINES else lines
    quoted += group.place_lines[:_LINES]
    more = f" and {group.count - _RECORDS:,} more" if group.count > _RECORDS else ""
    facts = [
        f"Records: {', '.join(group.records[:_RECORDS])}{more}",
        *(f"Candidate cause: {cause}" for cause in group.causes),
        *(f"Source: {s.path}:{s.start_line}-{s.end_line}" for s in group.sources or ()),
    ]
    return [
        f"{TITLES[group.kind]}, {pluralize(group.count, 'time')}  [{group.id}]",
        *(f"  | {line}" for line in quoted),
        *indented("\n".join(map(one_line, facts))),
    ]
