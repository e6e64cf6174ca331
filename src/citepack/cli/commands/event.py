"""`citepack event`: record and list events."""

import click

from citepack.cli.groups import Group
from citepack.cli.options import current_project
from citepack.cli.output import emit
from citepack.cli.views.knowledge import typed_text
from citepack.core.text import one_line, pluralize
from citepack.knowledge.events import Event
from citepack.operations.knowledge.events import AddEvent, ListEvents, add_event, list_events


@click.group("event", cls=Group)
def command() -> None:
    """Record what happened, and look back at it."""


@command.command()
@click.argument("text")
@click.option("--kind", default="note", help="One word, such as decision or incident.")
@click.option("--path", "paths", multiple=True, metavar="PATH", help="A file that it concerns.")
@click.option("--at", metavar="TIME", help="When it happened, if not now.")
def add(text: str, kind: str, paths: tuple[str, ...], at: str | None) -> None:
    """Record an event. `-` reads TEXT from standard input."""
    event = add_event(current_project(), AddEvent(typed_text(text), kind, paths, at))
    emit(event, lambda added: f"Recorded {added.id}.")


@command.command("list")
@click.option("--kind", help="Only events of this kind.")
@click.option("--path", metavar="PATH", help="Only events about this file or folder.")
@click.option("--since", metavar="TIME", help="Only events from this time on.")
@click.option("--limit", default=50, show_default=True, help="How many to list.")
def list_(kind: str | None, path: str | None, since: str | None, limit: int) -> None:
    """List events, newest first."""
    found = list_events(current_project(), ListEvents(kind, path, since, limit))
    emit(found, lambda _: "\n".join(map(_line, found.events)) or "No events.")


def _line(event: Event) -> str:
    files = ", ".join(event.paths) if len(event.paths) <= 3 else pluralize(len(event.paths), "file")
    return one_line(f"{event.at}  {event.kind}  {event.text}" + (f"  ({files})" if files else ""))
