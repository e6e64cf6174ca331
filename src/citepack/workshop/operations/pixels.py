"""Saves baseline screenshots and compares two pages' pixels. No condition is checked."""

from msgspec import Struct

from citepack.core.errors import NotFoundError
from citepack.core.extras import require_extra
from citepack.core.identity import new_id, now
from citepack.core.text import well_formed
from citepack.operations.assistant.checkpoints import tree_state
from citepack.operations.operation import Effect, operation
from citepack.operations.project import Project
from citepack.repo.redaction import redact
from citepack.workshop import conditions
from citepack.workshop.operations.browser import showing
from citepack.workshop.operations.common_types import EmptyRequest
from citepack.workshop.parsing import checked_name
from citepack.workshop.pixels import Pixels, difference
from citepack.workshop.screenshot_store import ScreenshotStore

BASELINE = "baseline:"
_KEPT_DIFFERENCES = 20


class SaveBaseline(Struct, frozen=True):
    name: str
    url: str | None = None
    state: str | None = None


class PixelBaseline(Struct, frozen=True):
    name: str
    picture: str


class Baselines(Struct, frozen=True):
    baselines: list[PixelBaseline]


class ComparePixels(Struct, frozen=True):
    first: str
    second: str
    """Each is a URL, or `baseline:NAME`."""
    state: str | None = None


@operation(Effect.PROPOSES)
def save_baseline(project: Project, request: SaveBaseline) -> PixelBaseline:
    """Save a page's screenshot under a name, to compare later ones with."""
    name = checked_name(request.name, "baseline")
    tree = None if request.url else tree_state(project)
    with showing(project, request.url, request.state, tree) as (session, _):
        return PixelBaseline(name, _baselines(project).keep(name, session.picture()))


@operation(Effect.READS)
def list_baselines(project: Project, request: EmptyRequest) -> Baselines:
    """List the saved baselines by name."""
    pictures = _baselines(project).paths()
    return Baselines([PixelBaseline(path.stem, well_formed(str(path))) for path in pictures])


@operation(Effect.PROPOSES)
def compare_pixels(project: Project, request: ComparePixels) -> Pixels:
    """Count the pixels in which two pages differ, and draw them."""
    require_extra("workshop")
    sides = (request.first, request.second)
    pngs = {side: _baseline(project, side) for side in sides if side.startswith(BASELINE)}
    urls = [conditions.web_address(side) for side in sides if side not in pngs]
    taken = []
    for url in urls:  # a browser each, or the first's cookies would change the second
        with showing(project, url, request.state, None) as (session, _):
            taken.append(session.picture())
    first, second = (pngs.get(side) or taken.pop(0) for side in sides)
    found, id = difference(first, second), new_id("pixels")
    screenshots = ScreenshotStore(project.shared_dir, "differences")
    screenshots.keep_newest(3 * _KEPT_DIFFERENCES)
    one, other, drawn = (
        screenshots.keep(f"{id}-{name}", png)
        for name, png in (("first", first), ("second", second), ("difference", found.png))
    )
    return Pixels(
        redact(request.first),
        redact(request.second),
        found.different > 0,
        found.different,
        found.total,
        found.sizes,
        (one, other),
        drawn,
        now(),
    )


def _baseline(project: Project, side: str) -> bytes:
    name = checked_name(side.removeprefix(BASELINE), "baseline")
    try:
        return _baselines(project).path(name).read_bytes()
    except FileNotFoundError:
        hint = "Save one with `citepack browser baseline NAME URL`."
        raise NotFoundError(
            "no_such_baseline", f"There is no baseline {name}.", hint=hint
        ) from None


def _baselines(project: Project) -> ScreenshotStore:
    return ScreenshotStore(project.shared_dir, "baselines")
