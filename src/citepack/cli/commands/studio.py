"""`citepack studio`: serve the browser interface and the HTTP API."""

import sys

import click
from msgspec import Struct

from citepack.cli.options import current_project
from citepack.cli.output import emit
from citepack.core.extras import require_extra
from citepack.operations.roles import current_boundary


class StudioAddress(Struct, frozen=True):
    url: str
    port: int
    token: str


@click.command("studio")
@click.argument("directory", metavar="[DIR]", required=False)
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="By default, the last one.")
@click.option("--no-open", is_flag=True, help="Don't open a browser.")
def command(directory: str | None, port: int, no_open: bool) -> None:
    """Serve the studio and the HTTP API on this machine."""
    require_extra("studio")
    if directory is not None:
        click.get_current_context().meta["citepack.folder"] = directory
    project = current_project()

    from citepack.server.listener import Listener, listen_as_last_time  # needs the extra

    current_boundary(project)  # a misspelt role or a broken citepack.toml should fail here
    listener = Listener(port) if port else listen_as_last_time(project.state_dir)
    emit(StudioAddress(listener.url, listener.port, listener.token), lambda launch: launch.url)
    sys.stdout.flush()
    click.echo("Whoever has this URL can act as you in this project. Ctrl+C stops.", err=True)

    from citepack.studio.app import run_studio  # needs the `studio` extra

    run_studio(project, listener, open_browser=not no_open)
