"""Putting the pages beside the API, and starting both."""

import importlib
import pkgutil
import threading
import webbrowser
from collections.abc import Sequence
from pathlib import Path

from nicegui import app as pages_app
from nicegui import ui
from starlette.requests import Request
from starlette.staticfiles import StaticFiles

from citepack.operations.project import Project
from citepack.server.app import create_app, serve
from citepack.server.listening import Listener
from citepack.server.projects import Projects
from citepack.studio import pages as page_modules
from citepack.studio.page import Launch, Page
from citepack.studio.shell import show_page
from citepack.workshop.pages.idle_cancel import cancel_idle_work_of_a_copy

_STATIC = Path(__file__).with_name("static")
_LOADERS = {
    ".css": '<link rel="stylesheet" href="/static/{}">',
    ".js": '<script src="/static/{}"></script>',
}
_SECONDS_TO_RECONNECT = 60


def find_pages() -> list[Page]:
    modules = (
        importlib.import_module(f"{page_modules.__name__}.{found.name}")
        for found in pkgutil.iter_modules(page_modules.__path__)
    )
    pages: list[Page] = [module.PAGE for module in modules if hasattr(module, "PAGE")]
    return sorted(pages, key=lambda page: (page.order, page.title))


def run_studio(project: Project, listener: Listener, *, open_browser: bool) -> None:
    """Serve until interrupted. NiceGUI's state is global, so a process can do this once."""
    launch, pages = Launch(Projects(project)), find_pages()
    app = create_app(launch.projects)
    app.mount("/static", StaticFiles(directory=_STATIC))
    for file in sorted(_STATIC.iterdir()):
        ui.add_head_html(_LOADERS.get(file.suffix, "").format(file.name), shared=True)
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
    # Not sooner: NiceGUI starts by listing every object, which can break another thread's work.
    pages_app.on_startup(threading.Thread(target=launch.projects.warm_up, daemon=True).start)
    cancel_idle_work_of_a_copy(launch)
    if open_browser:  # a text browser would block until it is closed
        url = listener.single_use_url()
        pages_app.on_startup(
            threading.Thread(target=webbrowser.open, args=[url], daemon=True).start
        )
    serve(app, listener, launch.projects)


def _register(page: Page, pages: Sequence[Page], launch: Launch) -> None:
    @ui.page(page.path, title=f"{page.title} · citepack", response_timeout=60)
    async def show(request: Request) -> None:
        await show_page(page, pages, launch, request)
