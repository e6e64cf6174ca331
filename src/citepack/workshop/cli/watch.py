"""`citepack watch`: define watchers, run them and list their suggestions."""

import time
from collections.abc import Collection
from contextlib import suppress

import click

from citepack.cli.groups import Group
from citepack.cli.options import current_project
from citepack.cli.output import emit
from citepack.core.text import one_line, pluralize, printable
from citepack.workshop.cli.views import indented
from citepack.workshop.operations import watchers as watching
from citepack.workshop.operations.common_types import EmptyRequest
from citepack.workshop.watchers import Suggestion, Trigger, Watcher


@click.group("watch", cls=Group)
def command() -> None:
    """Suggest a request when a file changes, a time comes or an MCP tool completes."""


@command.command()
@click.argument("name")
@click.argument("request")
@click.option("--file", metavar="PATH", help="A file, a folder or a glob.")
@click.option("--at", metavar="TIME", help="One ISO time, as 2030-01-31T09:00.")
@click.option("--tool", metavar="NAME", help="An exact name, as mcp_tracker_create_issue.")
def add(name: str, request: str, file: str | None, at: str | None, tool: str | None) -> None:
    """Define a watcher that suggests REQUEST."""
    targets: dict[Trigger, str | None] = {"file": file, "time": at, "tool": tool}
    given = [Watcher(name, on, one, request) for on, one in targets.items() if one is not None]
    if len(given) != 1:
        raise click.UsageError("Give exactly one of --file, --at and --tool.")
    added = watching.add_watcher(current_project(), given[0])
    _warn_of_idle([added.name])
    emit(added, _watcher)


@command.command("list")
def list_() -> None:
    """List the watchers."""
    found = watching.show_watching(current_project(), EmptyRequest())
    _warn_of_idle(found.idle)
    emit(found, lambda found: "\n".join(map(_watcher, found.watchers)) or "No watchers.")


@command.command()
@click.argument("name")
def remove(name: str) -> None:
    """Delete a watcher."""
    emit(
        watching.remove_watcher(current_project(), watching.WatcherName(name)),
        lambda gone: f"Removed {gone.name}.",
    )


@command.command()
def start() -> None:
    """Watch until Ctrl+C. Suggestions are shown and kept; none is sent."""
    project = current_project()
    told = watching.SwitchOn(lambda made: click.echo(printable(_suggestion(made)), err=True))
    on = watching.switch_on(project, told).on
    _warn_of_idle(on)
    with suppress(KeyboardInterrupt):
        click.echo(f"Watching with {pluralize(len(on), 'watcher')}. Ctrl+C stops.", err=True)
        while True:
            time.sleep(60)
    found = watching.switch_off(project, EmptyRequest())
    emit(found, lambda found: f"{pluralize(len(found.suggestions), 'suggestion')} kept.")


@command.command()
def suggestions() -> None:
    """List the last 50 suggestions, newest first."""
    emit(watching.show_watching(current_project(), EmptyRequest()), _suggestions)


@command.command()
@click.argument("id", metavar="ID|all")
def dismiss(id: str) -> None:
    """Drop a suggestion."""
    gone = watching.dismiss_suggestion(
        current_project(), watching.Dismiss(None if id == "all" else id)
    )
    emit(gone, lambda gone: f"Dismissed {pluralize(gone.removed, 'suggestion')}.")


def _warn_of_idle(names: Collection[str]) -> None:
    project = current_project()
    for name, reason in watching.show_watching(project, EmptyRequest()).idle.items():
        if name in names:
            project.notify(f"{name}: {reason}")


def _watcher(watcher: Watcher) -> str:
    return one_line(f"{watcher.name}  on {watcher.on} {watcher.target}: {watcher.request}")


def _suggestion(made: Suggestion) -> str:
    return "\n".join(
        [one_line(f"{made.id}  {made.watcher}: {made.cause}"), *indented(made.request)]
    )


def _suggestions(found: watching.Watching) -> str:
    return "\n".join(map(_suggestion, found.suggestions)) or "No suggestions."
