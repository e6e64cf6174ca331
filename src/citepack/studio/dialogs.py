"""Waiting for a person, and waiting for an operation."""

from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager

from nicegui import ui

from citepack.core.errors import CitepackError
from citepack.server.errors import UNEXPECTED
from citepack.studio.components import box, button, dialog, error_notice, field, sentence


@asynccontextmanager
async def filling(container: ui.element) -> AsyncIterator[None]:
    """Draw a container anew. What it held stays until then; a `CitepackError` is drawn too.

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
            container.props["aria-busy"] = str(
                any("pending" in c.classes for c in container)
            ).lower()


async def confirm(
    title: str,
    words: str,
    yes: str,
    *,
    danger: bool = False,
    details: Callable[[], object] | None = None,
    wide: bool = False,
) -> bool:
    """Ask. `details` draws what is being agreed to. Escape, or leaving the page, is a no."""
    with dialog(title, wide=wide) as window:
        sentence(words, "muted")
        if details:
            with box("dialog-details stack"):
                details()
        with box("dialog-actions"):
            button("Cancel", window.close).props("autofocus")
            button(yes, lambda: window.submit(True), kind="danger" if danger else "primary")
    return bool(await window)


async def prompt(
    title: str,
    label: str,
    yes: str,
    value: str = "",
    *,
    is_code: bool = False,
    use: Callable[[str], Awaitable[object]] | None = None,
) -> str | None:
    """Ask for some words; None when cancelled. While `use` refuses them, they stay to be mended."""

    async def submit() -> None:
        words = entry.value or ""
        if use:
            await use(words)
        window.submit(words)

    with dialog(title, wide=is_code) as window:
        entry = field(label, value, lines=True).props("autofocus").classes("code-field" * is_code)
        with box("dialog-actions"):
            button("Cancel", window.close)
            button(yes, submit, kind="primary")
    answer: str | None = await window
    return answer
