"""Mounts the studio's pages on the HTTP API's application, and starts the server."""

import threading
import webbrowser
from collections.abc import Sequence
from pathlib import Path

from fastapi import FastAPI
from nicegui import app as pages_app
from nicegui import ui
from starlette.requests import Request
from starlette.staticfiles import StaticFiles

from citepack.areas import AREAS, load_parts
from citepack.operations.project import Project
from citepack.server.app import create_app, serve
from citepack.server.listener import Listener
from citepack.server.projects import Projects
from citepack.studio.connection import allow_large_messages
from citepack.studio.page import Launch, Page
from citepack.studio.pages import ask, knowledge, review
from citepack.studio.pages import map as project_map
from citepack.studio.shell import show_page

_STATIC = Path(__file__).with_name("static")
_LOADERS = {
    ".css": '<link rel="stylesheet" href="{}">',
    ".js": '<script src="{}"></script>',
}
_SECONDS_TO_RECONNECT = 60


def find_pages() -> list[Page]:
    pages = [ask.PAGE, knowledge.PAGE, project_map.PAGE, review.PAGE]
    pages += [area.load(f"{module}:PAGE") for area in AREAS for module in area.pages]
    return sorted(pages, key=lambda page: (page.order, page.title))


def run_studio(project: Project, listener: Listener, *, open_browser: bool) -> None:
    """Serve until interrupted. NiceGUI's state is global, so a process can do this once."""
    launch, pages = Launch(Projects(project)), find_pages()
    app = create_app(launch.projects)
    _serve_static_files(app)
    for page in pages:
        _register(page, pages, launch)
    ui.run_with(
        app,
        favicon=_STATIC / "icon.svg",
        language="en-US",
        tailwind=False,
        reconnect_timeout=_SECONDS_TO_RECONNECT,
        gzip_middleware_factory=None,
        show_welcome_message=False,
    )
    allow_large_messages()
    # Not sooner: NiceGUI starts by listing every object, which can break another thread's work.
    pages_app.on_startup(threading.Thread(target=launch.projects.warm_up, daemon=True).start)
    for start in load_parts("studio_startup"):
        start(launch)
    if open_browser:  # a text browser would block until it is closed
        url = listener.single_use_url()
        opener = threading.Thread(target=webbrowser.open, args=[url], daemon=True)
        pages_app.on_startup(opener.start)
    serve(app, listener, launch.projects)


def _serve_static_files(app: FastAPI) -> None:
    """Mount the studio's styles and scripts, then the areas', and load them on every page."""
    package = _STATIC.parents[1]
    folders = {"/static": _STATIC}
    folders |= {f"/static/{a.package}": package / a.package / "pages/static" for a in AREAS}
    for url, folder in reversed(folders.items()):  # the first mount that matches answers
        app.mount(url, StaticFiles(directory=folder))
    for url, folder in folders.items():
        for file in sorted(folder.iterdir()):
            tag = _LOADERS.get(file.suffix, "").format(f"{url}/{file.name}")
            ui.add_head_html(tag, shared=True)


def _register(page: Page, pages: Sequence[Page], launch: Launch) -> None:
    @ui.page(page.path, title=f"{page.title} · citepack", response_timeout=60)
    async def show(request: Request) -> None:
        await show_page(page, pages, launch, request)
