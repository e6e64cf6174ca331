"""`citepack login`: choose a model provider and store its credential."""

import click

from citepack.cli.options import current_project, read_input
from citepack.cli.output import emit
from citepack.cli.prompts import can_ask
from citepack.operations.assistant import providers
from citepack.operations.assistant.providers import ProviderStatus

_KEY_BYTES = 16_384
_PLACES = {"keyring": "the system's keyring", "file": "a file that only you can read"}


@click.command("login")
@click.argument("provider", required=False)
@click.option("--model", metavar="NAME", help="The model to use.")
@click.option("--url", metavar="URL", help="The server, if not the provider's own.")
@click.option("--with-key", is_flag=True, help="Read a new API key, typed or piped in.")
@click.option("--no-open", is_flag=True, help="Only print the sign-in page's address.")
@click.option("--logout", "leaving", is_flag=True, help="Forget the provider's key or sign-in.")
def command(
    provider: str | None,
    model: str | None,
    url: str | None,
    with_key: bool,
    no_open: bool,
    leaving: bool,
) -> None:
    """Choose the model that `ask` uses.

    PROVIDER is ollama, claude, openai, chatgpt, compatible or none. Without it, show the choice.
    """

    def read_key(is_needed: bool) -> str:
        if can_ask() and (is_needed or with_key):
            return str(click.prompt("API key", hide_input=True, err=True))
        return read_input("-", _KEY_BYTES) if with_key else ""

    def show_url(address: str) -> None:
        click.echo(f"Sign in at:\n{address}", err=True)
        if not no_open:
            click.launch(address)

    project = current_project()
    if provider is None and (model or url or with_key or leaving):
        raise click.UsageError("Name the provider.")
    if provider is None:
        status = providers.provider_status(project, providers.ShowProvider())
    elif leaving:
        status = providers.logout(project, providers.Logout(provider, url))
    else:
        status = providers.login(project, providers.Login(provider, model, url, read_key, show_url))
    emit(status, _render)


def _render(status: "ProviderStatus") -> str:
    place = status.credential and _PLACES.get(status.credential, status.credential)
    lines = [
        status.model and f"Provider: {status.provider}, model {status.model}, at {status.url}",
        place and f"Credential: in {place}",
        status.problem,
        status.hint,
    ]
    return "\n".join(filter(None, lines))
