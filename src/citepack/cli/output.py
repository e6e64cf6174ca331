"""Printing results and errors, for a person or as JSON."""

import io
import json
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TextIO, TypeVar

import click
import msgspec

from citepack.cli.options import wants_json
from citepack.core.errors import CitepackError, Diagnostic
from citepack.core.text import one_line, printable, well_formed

Result = TypeVar("Result")


def prepare_streams() -> None:
    """Write UTF-8 to pipes. A console keeps its encoding, and escapes what that lacks."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            encoding = stream.encoding if stream.isatty() else "utf-8"
            stream.reconfigure(encoding=encoding, errors="backslashreplace", newline="\n")


def use_colour(stream: TextIO) -> bool:
    return stream.isatty() and not os.environ.get("NO_COLOR")


def emit(
    result: Result,
    render: Callable[[Result], str],
    colour: Callable[[str], str] | None = None,
) -> None:
    """Print `result` as JSON, or as the text that `render` returns.

    Control characters in the text are escaped first; only then may `colour` add its own.
    """
    if wants_json():
        print_json(result)
    elif text := printable(render(result)).removesuffix("\n"):
        with ignore_broken_pipe():
            sys.stdout.write(f"{colour(text) if colour and use_colour(sys.stdout) else text}\n")
            sys.stdout.flush()


def print_json(result: object) -> None:
    with ignore_broken_pipe():
        sys.stdout.flush()
        sys.stdout.buffer.write(msgspec.json.encode(result) + b"\n")
        sys.stdout.flush()


@contextmanager
def ignore_broken_pipe() -> Iterator[None]:
    """Keep the command's exit status when a reader such as `head` closes the pipe early."""
    try:
        yield
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def exit_if(found_something: bool) -> None:
    """End with status 1 when a check found something."""
    if found_something:
        click.get_current_context().exit(1)


def describe(diagnostic: Diagnostic) -> str:
    place = ":".join(str(part) for part in (diagnostic.path, diagnostic.line) if part)
    words = f"{diagnostic.severity}: {diagnostic.message} [{diagnostic.code}]"
    return f"{one_line(place)}: {words}" if place else words


def report_error(error: CitepackError, *, as_json: bool) -> None:
    if as_json:  # msgspec refuses the lone surrogates that an undecodable argument brings
        sys.stdout.write(
            well_formed(json.dumps(msgspec.to_builtins(error.report()), ensure_ascii=False)) + "\n"
        )
        return
    details = [found for found in error.diagnostics if found.message not in error.message]
    lines = [f"citepack: {error.message}", *map(describe, details)]
    sys.stderr.write(printable("\n".join([*lines, error.hint] if error.hint else lines)) + "\n")


def colour_diff(text: str) -> str:
    return "\n".join(map(_colour_line, text.split("\n")))


def _colour_line(line: str) -> str:
    if line.startswith(("diff --git ", "--- a/", "+++ b/", "--- /dev/null", "+++ /dev/null")):
        return click.style(line, bold=True)
    colour = {"+": "green", "-": "red", "@": "cyan"}.get(line[:1])
    return click.style(line, fg=colour) if colour else line
