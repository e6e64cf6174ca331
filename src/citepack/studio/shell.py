"""The frame around every page: navigation, the role, the theme."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import groupby
from time import monotonic

from nicegui import ui
from nicegui.events import ValueChangeEventArguments
from starlette.requests import Request

from citepack.core.errors import CitepackError
from citepack.operations.changes.held_roles import HeldRoles
from citepack.policy.roles import role_names
from citepack.studio.components import box, button, icon, link, notice, text
from citepack.studio.connection import connect
from citepack.studio.dialogs import confirm, filling
from citepack.studio.page import Launch, Page, Visit
from citepack.studio.remedies import act_as, reword_common_errors, roles_held

_ACTIVITY_SECONDS = 0.5
_NEWS_SECONDS = 20
_SEVERAL = "Several roles…"
_THEME_COOKIE = "citepack_theme"
_THEMES = {"system": None, "light": False, "dark": True}


async def show_page(page: Page, pages: Sequence[Page], launch: Launch, request: Request) -> None:
    query = {name: value for name, value in request.query_params.items() if name != "token"}
    visit = Visit(launch, query, launch.role)
    reword_common_errors(visit)
    link("Skip to the page", "#page", classes="skip")
    with box("frame"):
        with box("sidebar", tag="header"):
            with box("brand"):
                box("brand-mark")
                with box("brand-words"):
                    text("citepack", "brand-name")
                    text(visit.project.root.name, "brand-project")
            _navigation(page, pages)
            with box("sidebar-foot"):
                await _role_chooser(visit)
                _theme_switch(request.cookies.get(_THEME_COOKIE, ""))
        with box("page", id="page", tabindex="-1") as main:
            with box("page-head"):
                text(page.title, tag="h1")
                text(page.lead, "muted", tag="p")
            _activity(launch)
            cut_off, body = box("stack cut-off"), box("stack page-body")
    with cut_off:
        try:
            await connect(visit)
        except TimeoutError:  # the tab was closed or left at once
            return
    async with filling(body):
        await page.build(visit)
    main.props["data-ready"] = "true"


def _navigation(current: Page, pages: Sequence[Page]) -> None:
    with box("nav", tag="nav", aria_label="Pages"):
        for section, members in groupby(pages, key=lambda page: page.section):
            if section:
                text(section, "nav-section")
            for page in members:
                with box("nav-link", tag="a", href=page.path) as entry:
                    icon(page.icon)
                    text(page.title, tag="span")
                if page is current:
                    entry.props["aria-current"] = "page"


def _activity(launch: Launch) -> None:
    """Show indexing progress, and notices such as a recovered apply."""

    def update() -> None:
        progress = launch.projects.indexing
        indexing.set_visibility(progress is not None)
        if progress:
            indexing.text = "Indexing: {:,} of {:,} files".format(*progress)
        recent = [words for words, at in launch.projects.notices.items() if at > since]
        if recent != drawn:
            drawn[:] = recent
            news.clear()
            with news:
                for words in recent:
                    notice(words)

    since = monotonic() - _NEWS_SECONDS
    drawn: list[str] = []
    indexing, news = text("", "working small indexing"), box("stack news")
    indexing.set_visibility(False)
    ui.timer(_ACTIVITY_SECONDS, update)


async def _role_chooser(visit: Visit) -> None:
    async def choose(change: ValueChangeEventArguments[str]) -> None:
        if change.value == role.name:
            return
        if chosen := await _several_of(role) if change.value == _SEVERAL else change.value:
            act_as(visit, chosen)
        else:
            chooser.value = role.name

    with suppress(CitepackError):  # the page's own operations will say what is wrong
        role = await roles_held(visit)
        if role.available:
            choices = [*role.available, *([role.name] if role_names(role.name)[1:] else [])]
            choices += [_SEVERAL] if role.available[1:] else []
            chooser = ui.select(choices, label="Role", value=role.name, on_change=choose)
            chooser.props("outlined dense options-dense").classes("role-chooser")


async def _several_of(role: HeldRoles) -> str:
    """Ask which roles to hold together. Empty if cancelled."""
    boxes: dict[str, ui.checkbox] = {}

    def choices() -> None:
        for name in role.available:
            boxes[name] = ui.checkbox(name, value=name in role_names(role.name)).props("dense")

    words = "You get the rights of all that you tick. Each path is judged under one of them."
    agreed = await confirm("Act in several roles", words, "Act as these", details=choices)
    return ",".join(name for name, tick in boxes.items() if tick.value) if agreed else ""


def _theme_switch(saved: str) -> None:
    names = [*_THEMES]
    theme = saved if saved in _THEMES else names[0]
    dark = ui.dark_mode(_THEMES[theme])

    def switch() -> None:
        nonlocal theme
        theme = names[(names.index(theme) + 1) % len(names)]
        dark.value = _THEMES[theme]
        ui.run_javascript(f"citepack.setTheme('{theme}')")
        control.set_label(f"Theme: {theme}")

    control = button(f"Theme: {theme}", switch, kind="quiet", icon_name="contrast")
    control.classes("theme-switch")
