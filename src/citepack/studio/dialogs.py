"""Confirmation and text dialogs, the offer to undo, and redrawing a container."""

from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from inspect import iscoroutine

from nicegui import ui

from citepack.core.errors import CitepackError
from citepack.server.errors import UNEXPECTED
from citepack.studio.components import (
    Action,
    box,
    button,
    dialog,
    error_notice,
    field,
    sentence,
    text,
)
from citepack.studio.unsaved import Unsaved


@asynccontextmanager
async def filling(container: ui.element) -> AsyncIterator[None]:
    """Redraw a container. Its old content stays until then; a `CitepackError` is drawn too.

    Of two drawings that overlap, the one that was asked for last remains.
    """
    container.props["aria-busy"] = "true"
    with container:
        fresh = box("filling pending")
    try:
        with fresh:
            try:
                yield
            except CitepackError as error:
                error_notice(error)
            except Exception:
                error_notice(UNEXPECTED)
                raise
    finally:
        if not container.is_deleted and fresh in (children := [*container]):
            for older in children[: children.index(fresh)]:
                if "pending" not in older.classes:
                    older.delete()
                else:  # still being drawn into
                    older.classes("superseded")
            if "superseded" in fresh.classes:
                fresh.delete()
            else:
                fresh.classes(remove="pending")
            is_busy = any("pending" in child.classes for child in container)
            container.props["aria-busy"] = str(is_busy).lower()


async def confirm(
    title: str,
    words: str,
    yes: str,
    *,
    danger: bool = False,
    details: Callable[[], object] | None = None,
    wide: bool = False,
) -> bool:
    """Ask yes or no. `details` draws what is agreed to. Escape, or leaving the page, is a no."""
    with dialog(title, wide=wide) as window:
        sentence(words, "muted")
        if details:
            with box("dialog-details stack"):
                details()
        with box("dialog-actions"):
            button("Cancel", window.close).props("autofocus")
            button(yes, lambda: window.submit(True), kind="danger" if danger else "primary")
    return bool(await window)


async def confirm_discard(what: str) -> bool:
    """Ask before something unsaved is replaced. `what` is such as "the last recording"."""
    return await confirm(f"Discard {what}?", "It hasn't been saved.", "Discard", danger=True)


def offer_undo(done: str, undo: Action) -> None:
    """Say what was just deleted or replaced, with an Undo that stays until it is dismissed."""

    async def take_back() -> None:
        if iscoroutine(outcome := undo()):
            await outcome
        offer.delete()

    page = ui.context.client.content
    with page:
        offers = next((one for one in page if "undo-offers" in one.classes), None)
        with offers or box("undo-offers stack tight"), box("card cluster", role="status") as offer:
            text(done, "grows")
            button("Undo", take_back, icon_name="undo")
            button("Dismiss", offer.delete, kind="quiet")


async def prompt(
    title: str,
    label: str,
    yes: str,
    value: str = "",
    *,
    is_code: bool = False,
    use: Callable[[str], Awaitable[object]] | None = None,
    unsaved: Unsaved | None = None,
) -> str | None:
    """Ask for text; return None if cancelled. If `use` raises, the dialog stays open.

    With `unsaved`, text that wasn't submitted is there again the next time.
    """

    async def submit() -> None:
        words = entry.value or ""
        if use:
            await use(words)
        if unsaved is not None:
            unsaved.forget(label)
        window.submit(words)

    with dialog(title, wide=is_code) as window:
        entry = field(label, value, lines=True).props("autofocus")
        entry.classes("code-field" if is_code else "")
        if unsaved is not None:
            unsaved.keep(entry, label)
        with box("dialog-actions"):
            button("Cancel", window.close)
            button(yes, submit, kind="primary")
    answer: str | None = await window
    return answer
