"""`citepack mcp`: start the MCP server."""

import click

from citepack.cli.options import current_project
from citepack.mcp.toolsets import TOOLSET_NAMES, load_toolset


@click.command("mcp")
@click.option(
    "--approve-writes",
    is_flag=True,
    help="Let `apply` write within the role's boundary without asking.",
)
@click.option(
    "--tools",
    type=click.Choice(TOOLSET_NAMES),
    default="code",
    show_default=True,
    help="Which set of tools to serve.",
)
def command(approve_writes: bool, tools: str) -> None:
    """Serve an agent over MCP, on standard input and output."""
    from citepack.mcp.server import ToolServer  # the MCP library is slow to import

    project = current_project()
    toolset = load_toolset(tools)
    ToolServer(toolset, project.location, role=project.role, approve_writes=approve_writes).serve()
