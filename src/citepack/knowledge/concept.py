"""The types of a parsed wiki page (a concept) in the Open Knowledge Format."""

from collections.abc import Iterable
from typing import Any, Literal

from msgspec import Struct

from citepack.core.errors import Diagnostic

Origin = Literal["project", "foreign", "packaged"]
Trust = Literal["unverified", "machine-confirmed", "human-reviewed"]

CONCEPT_TYPES = ("subsystem", "flow", "component", "contract", "port", "adapter")


class Link(Struct, frozen=True, array_like=True):
    """A link in a page's body to something that isn't a URL."""

    kind: Literal["wiki", "path"]
    target: str
    """A wiki link's name, or a path from the bundle's root, which may begin with `../`."""
    line: int


class Section(Struct, frozen=True, array_like=True):
    """A heading and what follows it, in the pieces that may be kept or dropped whole."""

    heading: str
    pieces: list[str]


def whole_text(sections: Iterable[Section]) -> str:
    return "".join(section.heading + "".join(section.pieces) for section in sections)


class Concept(Struct, frozen=True, kw_only=True):
    id: str
    bundle: str
    origin: Origin
    path: str
    """From the project's root; for a bundle outside it, `BUNDLE:ID.md`."""
    sha256: str
    type: str
    title: str
    description: str
    tags: list[str]
    aliases: list[str]
    symbols: list[str]
    query_examples: list[str]
    negative_queries: list[str]
    key_files: list[str]
    stale_when: list[str]
    sources: list[str]
    generated_by: str | None
    generated_at: str | None
    trust: Trust
    status: str
    stale_after: str | None
    review_by: str | None
    confidence: str | None
    validation_state: str | None
    metadata: dict[str, Any]
    """All of the front matter, nested and unknown keys included."""
    key_lines: dict[str, int]
    links: list[Link]
    sections: list[Section]

    @property
    def body(self) -> str:
        return whole_text(self.sections)

    @property
    def is_tied(self) -> bool:
        """Whether it names files that it can be checked against."""
        return bool(self.key_files or self.stale_when)

    @property
    def reference(self) -> str:
        """The page's name, unique across all bundles."""
        return self.id if self.origin == "project" else f"{self.bundle}:{self.id}"


class ParsedPage(Struct, frozen=True):
    """A Markdown file of a bundle, with the findings that depend on its text alone."""

    concept: Concept | None
    """None for an index, a log, and a file that can't be read."""
    findings: list[Diagnostic]
    path: str
    bundle: str
    is_readable: bool = True
    links: list[Link] = []
    """An index's links; a concept contains its own."""
