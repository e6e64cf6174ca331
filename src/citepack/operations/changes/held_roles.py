"""Which roles the caller holds and could hold, where each clone of a workspace may have its own."""

from msgspec import Struct

from citepack.changes.records import HANDOFFS, PROPOSALS
from citepack.operations.clones import keeper_of
from citepack.operations.operation import Effect, operation
from citepack.operations.project import Project
from citepack.operations.roles import current_boundary, roles_of_clones
from citepack.policy.roles import role_names


class AskRoles(Struct, frozen=True):
    record: str | None = None
    """A proposal's or a handoff's id, to ask about the clone that stores it."""


class HeldRoles(Struct, frozen=True):
    name: str | None
    """With commas, if there are several."""
    available: tuple[str, ...]


@operation(Effect.READS)
def held_roles(project: Project, request: AskRoles) -> HeldRoles:
    """Give the roles of the whole workspace, or those that judge one record."""
    if request.record:
        table = HANDOFFS if request.record.startswith("handoff_") else PROPOSALS
        boundary = current_boundary(keeper_of(project, table, request.record))
        return HeldRoles(boundary.name, (*boundary.policy.names,))
    boundary = current_boundary(project)
    held = dict.fromkeys((*role_names(boundary.name), *role_names(project.role)))
    of_clones = (name for _, names in roles_of_clones(project) for name in names)
    available = dict.fromkeys((*boundary.policy.names, *of_clones))
    return HeldRoles(",".join(held) or None, (*available,))
