"""`citepack browser`: check a page, record a test, save a login or a baseline."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import click

from citepack.cli.groups import Group
from citepack.cli.options import current_project
from citepack.cli.output import emit, exit_if
from citepack.cli.output_files import force_option, output_path
from citepack.cli.prompts import confirm, yes_option
from citepack.core.text import one_line, pluralize
from citepack.operations.project import Project
from citepack.workshop.cli.views import check_lines, conditions_in, state_option
from citepack.workshop.operations import browser as work
from citepack.workshop.operations.checks import (
    CheckList,
    CheckRequest,
    check_conditions,
    list_checks,
)
from citepack.workshop.operations.common_types import EmptyRequest
from citepack.workshop.operations.pixels import SaveBaseline, save_baseline
from citepack.workshop.recording import CONSENT


@click.group("browser", cls=Group)
def command() -> None:
    """Check a page in a real browser, or record a test."""


@command.command()
@click.argument("url")
@click.argument("file", metavar="CONDITIONS_FILE|-")
@state_option
@click.option("--wait", default=3.0, show_default=True, help="Seconds that the page has to comply.")
def check(url: str, file: str, state: str | None, wait: float) -> None:
    """Check up to 12 conditions on a fresh page. Exits 1 unless all pass.

    \b
    [{"kind": "visible", "selector": "#cart"},
     {"kind": "text", "selector": "#total", "value": "$42"},
     {"kind": "url", "value": "/checkout"},
     {"kind": "noErrors"}]
    """
    found = check_conditions(current_project(), CheckRequest(conditions_in(file), url, state, wait))
    emit(found, lambda found: "\n".join(check_lines(found)))
    exit_if(not found.passed)


@command.command()
@click.argument("url", required=False)
@click.option("--output", "-o", metavar="FILE", help="A .py file gets pytest-playwright.")
@click.option("--conditions", "file", metavar="FILE", help="Assert these at the end.")
@click.option("--python", "pytest", is_flag=True, help="Write for pytest-playwright.")
@state_option
@force_option
@yes_option
def record(
    url: str | None,
    output: str | None,
    file: str | None,
    pytest: bool,
    state: str | None,
    force: bool,
    yes: bool,
) -> None:
    """Record what you do in a window, as a Playwright test.

    Close the window, or press Ctrl+C here, to finish. The draft is never run.
    """
    project, conditions = current_project(), conditions_in(file) if file else ()
    path = output_path(output, force) if output else None
    channel = confirm(yes, lambda: CONSENT, "Record?")
    if channel is None:  # before a window opens
        raise work.no_consent()
    with _window(project, url or click.prompt("URL", err=True), state):
        work.start_recording(project, work.StartRecording(channel))
        _until_done(project, "Recording. Close the window, or press Ctrl+C here, to finish.")
        in_python = pytest or (output or "").endswith(".py")
        wanted = work.ExportDraft(conditions, "python" if in_python else "javascript")
        draft = work.export_draft(project, wanted)
    if path:
        path.write_bytes(draft.text.encode())
    saved = "\n".join([f"Wrote {pluralize(draft.actions, 'action')} to {output}.", *draft.notes])
    emit(draft, lambda draft: saved if path else draft.text)


@command.command()
@click.argument("url")
@click.argument("file")
@force_option
def login(url: str, file: str, force: bool) -> None:
    """Log in by hand in a window, and save the browser's state for --state."""
    project, path = current_project(), output_path(file, force)
    with _window(project, url, None):
        _until_done(project, "Log in, then close the window or press Ctrl+C here.")
        saved = work.save_browser_state(project, work.SaveState(str(path)))
    emit(saved, lambda saved: f"Saved {saved.path}. It holds your login: keep it out of git.")


@command.command()
@click.argument("name")
@click.argument("url")
@state_option
def baseline(name: str, url: str, state: str | None) -> None:
    """Save a page's screenshot, for `compare pixels baseline:NAME URL`."""
    saved = save_baseline(current_project(), SaveBaseline(name, url, state))
    emit(saved, lambda saved: f"Saved baseline:{saved.name} as {saved.picture}")


@command.command()
def checks() -> None:
    """List the checks that were made, newest first."""
    emit(list_checks(current_project(), EmptyRequest()), _checks)


@command.command()
@click.option("--clear", is_flag=True, help="Forget them.")
def errors(clear: bool) -> None:
    """List the last 100 browser errors, newest first."""
    if clear:
        cleared = work.clear_browser_errors(current_project(), EmptyRequest())
        emit(cleared, lambda cleared: f"Cleared {pluralize(cleared.removed, 'error')}.")
    else:
        emit(work.list_browser_errors(current_project(), EmptyRequest()), _errors)


@contextmanager
def _window(project: Project, url: str, state: str | None) -> Iterator[None]:
    try:
        work.open_browser(project, work.OpenBrowser(url, window=True, state=state))
        yield
    finally:
        work.close_browser(project, EmptyRequest())


def _until_done(project: Project, words: str) -> None:
    with suppress(KeyboardInterrupt):
        click.echo(words, err=True)
        while (status := work.browser_status(project, EmptyRequest())).open:
            if status.recording and status.full:
                break
            time.sleep(0.2)


def _checks(result: CheckList) -> str:
    rows = (f"{one.id}  {one.created_at}  {one.summary}  {one.url}" for one in result.checks)
    return "\n".join(map(one_line, rows)) or "No checks."


def _errors(result: work.BrowserErrors) -> str:
    rows = (f"{one.id}  {one.kind}  {one.text}" for one in result.errors)
    return "\n".join(map(one_line, rows)) or "No browser errors."
