"""`citepack init`: suggest and write a first `citepack.toml`."""

import click
from msgspec import structs

from citepack.cli.options import current_project
from citepack.cli.output import emit
from citepack.cli.prompts import confirm, yes_option
from citepack.operations.setup.init import (
    SuggestedSettings,
    SuggestSettings,
    WriteSettings,
    suggest_settings,
    write_settings,
)


@click.command("init")
@yes_option
def command(yes: bool) -> None:
    """Suggest roles from CODEOWNERS and the workspace's layout.

    Writes citepack.toml once you agree, and never over an existing one.
    """
    project = current_project()
    found = suggest_settings(project, SuggestSettings())
    asking = yes or not found.exists
    if asking and (channel := confirm(yes, lambda: found.text, "Write this as citepack.toml?")):
        write_settings(project, WriteSettings(found.text, channel))
        found = structs.replace(found, written=True)
    else:
        why = "citepack.toml exists" if found.exists else "add --yes to write it"
        project.notify(f"This is only a suggestion: {why}.")
    emit(found, _render)


def _render(found: SuggestedSettings) -> str:
    if not found.written:
        return found.text
    if not found.roles:
        return "Wrote citepack.toml, with no roles."
    roles = ", ".join(found.roles)
    return f"Wrote citepack.toml with the roles {roles}. Commit it, then `citepack role use NAME`."
