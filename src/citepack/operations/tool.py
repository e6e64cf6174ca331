"""A tool for a model: an operation with a name, a description and typed arguments.

Nothing here knows of MCP or of any model's API. An adapter serves a `Toolset` as it is.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, TypeVar

import msgspec

from citepack.core.errors import InputError
from citepack.core.schemas import inlined_schema
from citepack.operations.operation import Effect
from citepack.operations.project import Project

if TYPE_CHECKING:
    from citepack.changes.records import Channel

Arguments = TypeVar("Arguments", bound=msgspec.Struct)
Result = TypeVar("Result", bound=msgspec.Struct)


class ConsentQuestion(NamedTuple):
    text: str
    """All that the person needs in order to decide."""
    command: str
    """What they can run instead, where they can't be asked."""


class Consent(NamedTuple):
    """How a tool that needs a person's yes asks for it, and acts on it."""

    question: Callable[[Project, Any], ConsentQuestion | None]
    """None when this call needs no yes; `run` must then refuse whatever would have needed one."""
    run: Callable[[Project, Any, "Channel"], msgspec.Struct]


@dataclass(frozen=True)
class Tool(Generic[Arguments, Result]):
    name: str
    description: str
    arguments: type[Arguments]
    effect: Effect
    run: Callable[[Project, Arguments], Result] | Consent
    markdown: Callable[[Result], str] | None = None
    """How a model should read the result. Without it, as JSON."""
    lean: Callable[[Result], dict[str, Any]] | None = None
    """The result's fields, where all of them would be more than a model needs."""

    def schema(self) -> dict[str, Any]:
        return inlined_schema(self.arguments)

    def read(self, given: Mapping[str, object]) -> Arguments:
        try:
            return msgspec.convert(_without_nulls(given), self.arguments, strict=False)
        except msgspec.ValidationError as error:
            hint = f"It takes {', '.join(self.arguments.__struct_fields__) or 'no arguments'}."
            raise InputError("bad_usage", f"{self.name}: {error}.", hint=hint) from error


class ResourceEntry(NamedTuple):
    id: str
    title: str


class ResourceCollection(NamedTuple):
    """Documents of one kind that a person or a model can open by id."""

    name: str
    description: str
    list: Callable[[Project], Sequence[ResourceEntry]]
    read: Callable[[Project, str], str]
    """Gives Markdown."""


class Toolset(NamedTuple):
    instructions: str
    tools: Sequence[Tool[Any, Any]]
    shelves: Sequence[ResourceCollection] = ()
    uses_index: bool = False


def _without_nulls(value: object) -> object:
    """Some models send null for each argument that they don't use."""
    if isinstance(value, Mapping):
        return {key: _without_nulls(item) for key, item in value.items() if item is not None}
    return [_without_nulls(item) for item in value] if isinstance(value, list) else value
