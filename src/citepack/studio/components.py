"""The studio's building blocks. Whatever text they are given stays text.

Never put a project's or a model's words into `ui.html`, `ui.markdown`, `.props("...")` or a
script. Attributes go through `box(..., title=words)` or `element.props[name] = words`.
"""

from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from inspect import iscoroutine
from typing import Literal, TypeVar
from urllib.parse import urlencode

from nicegui import ui
from nicegui.elements.mixins.text_element import TextElement

from citepack.core.errors import CitepackError, Diagnostic
from citepack.core.text import printable, well_formed
from citepack.studio.wording import advice_for, message_for, rewording_of

Tone = Literal["neutral", "good", "warn", "bad", "accent"]
ButtonKind = Literal["plain", "primary", "danger", "quiet"]
Action = Callable[[], Awaitable[object] | object]
Item = TypeVar("Item")
_ICONS = {"good": "check_circle", "warn": "warning_amber", "bad": "error_outline"}


def shown(words: str) -> str:
    """Make text safe to show: replace undecodable bytes, and escape reordering characters."""
    return printable(well_formed(words))


def box(classes: str = "", *, tag: str = "div", **attributes: str) -> ui.element:
    """A container. `stack`, `cluster`, `spread` and `grid` are the layouts."""
    element = ui.element(tag).classes(classes)
    for name, value in attributes.items():
        element.props[name.replace("_", "-")] = shown(value)
    return element


def text(words: str, classes: str = "", *, tag: str = "div") -> TextElement:
    """Draw text. Useful classes: `muted`, `small`, `mono`, `strong`; `lines` keeps breaks."""
    return TextElement(tag=tag, text=shown(words)).classes(classes)


def icon(name: str) -> ui.icon:
    return ui.icon(f"o_{name}")


def link(words: str, path: str, /, *, classes: str = "", **query: str) -> TextElement:
    """Draw a link to a page of the studio."""
    element = text(words, classes, tag="a")
    element.props["href"] = address(path, **query)
    return element


def address(path: str, /, **query: str) -> str:
    return f"{path}?{urlencode(query, errors='replace')}" if query else path


def badge(words: str, tone: Tone = "neutral") -> TextElement:
    return text(words, f"badge tone-{tone}", tag="span")


def freshness_badge(freshness: str) -> TextElement:
    tones: dict[str, Tone] = {"fresh": "good", "stale": "warn", "unknown": "neutral"}
    return badge(freshness, tones.get(freshness, "bad"))


@contextmanager
def panel(title: str = "", note: str = "", *, flush: bool = False) -> Iterator[ui.element]:
    """A card. It yields the right-hand side of its heading, as a place for buttons."""
    with box("panel", tag="section"):
        with box("panel-head") as head:
            with box("panel-title"):
                text(title, tag="h2")
                text(note, "muted small")
            actions = box("cluster")
        head.set_visibility(bool(title))
        with box("panel-body flush" if flush else "panel-body stack"):
            yield actions


def folded(summary: str, *, opened: bool = False) -> ui.element:
    """A container that is folded away under one line."""
    with box("fold", tag="details") as details:
        text(summary, tag="summary")
        details.props["open"] = opened
        return box("stack fold-body")


def figure(value: str, caption: str, tone: Tone = "neutral") -> None:
    """A large number over its caption. Put several in a `figures` box."""
    with box(f"figure tone-{tone}"):
        text(value, "figure-value")
        text(caption, "muted small")


def meter(label: str, parts: Sequence[tuple[int, Tone]], whole: int) -> None:
    """A bar, filled by each part's share of the whole."""
    used = str(sum(size for size, _ in parts))
    bounds = {"aria_valuemin": "0", "aria_valuemax": str(whole), "aria_valuenow": used}
    with box("meter", tag="div", role="meter", aria_label=label, **bounds):
        for size, tone in parts:
            if size:
                box(f"tone-{tone}").style(f"width: {100 * size / max(whole, 1):.2f}%")


def table(headings: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    with box("scrolls", tabindex="0"), box("table", tag="table"):
        with box(tag="thead"), box(tag="tr"):
            for heading in headings:
                text(heading, tag="th")
        with box(tag="tbody"):
            for cells in rows:
                with box(tag="tr"):
                    for cell in cells:
                        text(cell, tag="td")


def listing(items: Sequence[Item], draw: Callable[[Item], object], at_once: int = 25) -> None:
    """Draw the first items, and the rest as they are asked for."""

    def more() -> None:
        rest.clear()
        with rest:
            listing(items[at_once:], draw, 2 * at_once)

    for item in items[:at_once]:
        draw(item)
    if left := len(items[at_once:]):
        with box("listing-rest") as rest:
            button(f"Show more ({left:,} left)", more, kind="quiet").classes("listing-more")


def moment(iso: str) -> None:
    """Draw a stored ISO time in the machine's time zone."""
    try:
        local = datetime.fromisoformat(iso).astimezone()
    except (ValueError, OverflowError):  # an imported record may say anything
        text(iso, tag="time")
    else:
        is_today = local.date() == datetime.now().date()
        text(f"{local:%H:%M}" if is_today else f"{local:%Y-%m-%d %H:%M}", tag="time")


def field(label: str, value: str = "", *, placeholder: str = "", lines: bool = False) -> ui.input:
    made = (ui.textarea if lines else ui.input)(label, value=value, placeholder=placeholder)
    return made.props("outlined dense stack-label" + (" autogrow" if lines else ""))


def empty_state(icon_name: str, title: str, advice: str = "") -> ui.element:
    with box("empty") as element:
        icon(icon_name)
        text(title, "strong")
        sentence(advice, "muted")
    return element


def sentence(words: str, classes: str = "") -> None:
    """Draw one of citepack's own messages, in which backticks mark code."""
    parts = words.split("`")
    with box(classes, tag="p"):
        for number, part in enumerate(parts if len(parts) % 2 else [words]):
            text(part, tag="code" if number % 2 else "span")


def notice(words: str, tone: Tone = "neutral", advice: str = "") -> ui.element:
    """Draw a message box, and return its body so that more can be added."""
    with box(f"notice tone-{tone}", role="alert" if tone == "bad" else "status"):
        icon(_ICONS.get(tone, "info"))
        with box("notice-body") as body:
            sentence(words)
            if advice:
                sentence(advice, "muted")
    return body


def error_notice(error: CitepackError, *, on_control: Action | None = None) -> ui.element:
    """Draw an error in the page's own words, with the control that mends it, if it has one."""
    with notice(message_for(error.code, error.message), "bad", advice_for(error)) as body:
        diagnostics(error.diagnostics)
        if control := rewording_of(error.code).control:
            with box("cluster") as controls:
                control(error)
            if on_control:
                controls.on("click", on_control, args=[])
    return body


def diagnostics(found: Sequence[Diagnostic]) -> None:
    if not found:
        return
    with box("findings", tag="ul"):
        for one in found:
            with box(tag="li"):
                badge(one.severity, "bad" if one.severity == "error" else "warn")
                with box():
                    if one.path:
                        text(f"{one.path}:{one.line}" if one.line else one.path, "mono muted")
                    sentence(message_for(one.code, one.message), "lines")


def toast(words: str, tone: Tone = "good") -> None:
    """Show a brief notification. Anything that must be read belongs in a `notice`."""
    ui.notify(shown(words), position="bottom-right", classes=f"toast tone-{tone}", group=False)


def show_error(error: CitepackError) -> None:
    with dialog("That didn't work") as window:
        error_notice(error, on_control=window.close)
        with box("dialog-actions"):
            button("Close", window.close).props("autofocus")


@contextmanager
def dialog(title: str, *, wide: bool = False) -> Iterator[ui.dialog]:
    """Open a dialog, outside whatever may be redrawn meanwhile. It is deleted when closed."""
    with ui.context.client.content, ui.dialog(value=True) as window:
        window.props["aria-label"] = shown(title)
        window.props("transition-show=fade transition-hide=fade transition-duration=100")
        window.on("hide", window.delete)
        with box("dialog stack dialog-wide" if wide else "dialog stack"):
            text(title, tag="h2")
            yield window


class Button(ui.element):
    """Ignores clicks while its action runs, and shows the action's `CitepackError`."""

    def __init__(self, label: str, action: Action, icon_name: str | None) -> None:
        super().__init__("button")
        self.props["type"] = "button"
        self._action = action
        self._busy = False
        with self:
            if icon_name:
                icon(icon_name)
            self._label = text(label, tag="span")
        self.on("click", self.press, args=[])

    def set_label(self, label: str) -> None:
        self._label.text = shown(label)

    async def press(self) -> None:
        if self._busy or self.props.get("disabled"):
            return
        self._set_busy(True)
        # The action may well redraw the part of the page that holds this button.
        with self.client.content:
            try:
                # Not any awaitable: `dialog.close` returns the dialog, and awaiting that opens it.
                if iscoroutine(outcome := self._action()):
                    await outcome
            except CitepackError as error:
                show_error(error)
            finally:
                self._set_busy(False)

    def _set_busy(self, busy: bool) -> None:
        self._busy = busy
        if not self.is_deleted:
            self.props["aria-busy"] = str(busy).lower()


def button(
    label: str, action: Action, *, kind: ButtonKind = "plain", icon_name: str | None = None
) -> Button:
    return Button(label, action, icon_name).classes(f"button button-{kind}")
