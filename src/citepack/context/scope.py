"""Finds the folder or group of files that a request points to without naming one file."""

from citepack.context.query import Query
from citepack.context.task.mentions import SourceLocation
from citepack.core.markdown import code
from citepack.index.languages.registry import language_of


def scope_of(query: Query) -> dict[str, str]:
    """The files in a named folder, beside a new file or of a shared name, each with the reason."""
    scope: dict[str, str] = {}
    for place in query.task.paths if not query.task.is_report else ():
        if namesakes := query.files_at(place):
            reason = f"one of {len(namesakes)} files called {code(place.path)}"
            scope |= {named.path: reason for named in namesakes if named.certainty < 1}
        elif inside := _files_under(query, place):
            scope |= dict.fromkeys(inside, f"in {code(place.path)}, which the task names")
        elif folder := place.path.removeprefix("./").rpartition("/")[0]:
            beside = (path for path in query.snapshot.files if path.rpartition("/")[0] == folder)
            scope |= dict.fromkeys(beside, f"in the folder of {code(place.path)}")
    return scope


def without_paths(query: Query, text: str) -> str:
    """`text` less its files and folders. What only looks like one, such as `and/or`, stays."""
    text = text.replace("\\", "/")
    places = [*query.task.paths, *query.task.frames]
    for place in sorted(places, key=lambda place: -len(place.path)):
        if language_of(place.path) or query.files_at(place) or _files_under(query, place):
            text = text.replace(place.path, " ")
    return text


def _files_under(query: Query, place: SourceLocation) -> list[str]:
    if "/" not in place.path:
        return []
    folder = f"/{place.path.removeprefix('./').strip('/')}/"
    inside = [path for path in query.snapshot.files if folder in f"/{path}"]
    return [path for path in inside if path.startswith(folder[1:])] or inside
