"""Recording and listing events."""

import re
from datetime import UTC, datetime

from msgspec import Struct

from citepack.core.errors import InputError
from citepack.core.text import well_formed
from citepack.knowledge.events import Event, read_events, record_event
from citepack.operations.operation import Effect, operation
from citepack.operations.project import Project

_RESERVED_KINDS = ("apply", "undo", "test")


class AddEvent(Struct, frozen=True):
    text: str
    kind: str = "note"
    paths: tuple[str, ...] = ()
    at: str | None = None
    """When it happened, in ISO 8601; now, if left out."""


class ListEvents(Struct, frozen=True):
    kind: str | None = None
    path: str | None = None
    since: str | None = None
    limit: int = 50


class EventList(Struct, frozen=True):
    events: list[Event]


@operation(Effect.PROPOSES)
def add_event(project: Project, request: AddEvent) -> Event:
    """Record something that happened."""
    project.refuse_in_sandbox("keep events")
    if not re.fullmatch(r"[\w-]{1,40}", request.kind):
        raise InputError("bad_kind", "An event's kind is one word, such as decision or incident.")
    if request.kind in _RESERVED_KINDS:
        raise InputError("bad_kind", f"Only citepack itself records {request.kind} events.")
    return record_event(
        project.records,
        request.kind,
        request.text,
        paths=[project.location.relative(path) for path in request.paths],
        role=project.role,
        at=_utc(request.at) if request.at else None,
    )


@operation(Effect.READS)
def list_events(project: Project, request: ListEvents) -> EventList:
    """List the latest events, newest first."""
    if not 1 <= request.limit <= 1_000_000:
        raise InputError("bad_limit", "The limit must be between 1 and 1,000,000.")
    path = well_formed(project.location.relative(request.path or "."))
    return EventList(
        read_events(
            project.records,
            limit=request.limit,
            kind=well_formed(request.kind) if request.kind else None,
            since=_utc(request.since) if request.since else "",
            path=None if path == "." else path,
        )
    )


def _utc(text: str) -> str:
    """Convert an ISO 8601 time to UTC. A time with no zone is local."""
    try:
        moment = datetime.fromisoformat(text.strip()).astimezone(UTC)
    except (ValueError, OverflowError) as error:
        raise InputError(
            "bad_time", f"{text!r} is not a time.", hint="Write 2026-03-01 or 2026-03-01T14:30Z."
        ) from error
    return moment.isoformat(timespec="seconds").replace("+00:00", "Z")
