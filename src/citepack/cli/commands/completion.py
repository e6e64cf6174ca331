"""`citepack completion`: print a shell's completion script."""

import click
from click.shell_completion import get_completion_class

from citepack.cli.output import emit


@click.command("completion")
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
@click.pass_context
def command(context: click.Context, shell: str) -> None:
    """Print the script that gives a shell tab completion.

    \b
    bash, in ~/.bashrc:            eval "$(citepack completion bash)"
    zsh, after compinit:           eval "$(citepack completion zsh)"
    fish, in its config.fish:      citepack completion fish | source
    """
    completer = get_completion_class(shell)
    assert completer
    script = completer(context.find_root().command, {}, "citepack", "_CITEPACK_COMPLETE").source()
    emit({"shell": shell, "script": script}, lambda _: script)
