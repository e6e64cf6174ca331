"""Generates an onboarding path: a lesson for each wiki page, citing the page and its code."""

from collections.abc import Iterator, Sequence
from typing import Any

import yaml
from msgspec import Struct

from citepack.core.errors import InputError
from citepack.core.types import Span
from citepack.index.languages.outline import Definition
from citepack.knowledge.concept import Concept
from citepack.knowledge.coverage import named_files
from citepack.knowledge.scaffold import slug
from citepack.knowledge.search import links_to
from citepack.knowledge.source_files import SourceFiles
from citepack.knowledge.source_version import SourceVersion
from citepack.lessons.catalog import LESSONS_FOLDER

CATEGORY = "onboarding"
_BROAD_FIRST = ("subsystem", "flow", "component", "contract", "port", "adapter")
_MAX_FILES, _MAX_SPANS, _MAX_LINES, _MAX_CHOICES = 12, 3, 60, 4


class Outlined(Struct, frozen=True):
    id: str
    path: str
    yaml: str


def outline_path(tree: SourceFiles, concepts: Sequence[Concept]) -> list[Outlined]:
    """Outline a lesson per page, broad pages first. Earlier linked pages are prerequisites."""

    def rank(concept: Concept) -> tuple[int, int, str]:
        kind = concept.type.lower()
        breadth = _BROAD_FIRST.index(kind) if kind in _BROAD_FIRST else len(_BROAD_FIRST)
        return breadth, -sum(links_to(other, concept) for other in concepts), concept.id

    ordered = sorted(concepts, key=rank)
    files = {concept.reference: _readable(tree, concept) for concept in ordered}
    outlined = []
    for index, concept in enumerate(ordered):
        linked = [c for c in ordered[:index] if links_to(c, concept) or links_to(concept, c)]
        own = files[concept.reference]
        others = sorted({d.path for found in files.values() for d in found} - {d.path for d in own})
        name = slug(concept.reference)
        document = {
            "meta": {
                "id": name,
                "title": concept.title or concept.id,
                "category": CATEGORY,
                "order": index + 1,
                "tags": ["repository", *concept.tags, *concept.aliases],
                "outcomes": [_outcome(concept)],
                "prerequisites": [*map(_outcome, linked)],
            },
            "intro": {"direction": concept.description},
            "sections": [_overview(concept), *_code_sections(concept, own, others)],
        }
        text = yaml.safe_dump(document, sort_keys=False, allow_unicode=True, width=100)
        path = f"{LESSONS_FOLDER}/{CATEGORY}/{name}.yaml"
        outlined.append(Outlined(f"{CATEGORY}/{name}", path, text))
    return outlined


def _outcome(concept: Concept) -> str:
    return f"repository.{slug(concept.reference)}"


def _readable(tree: SourceFiles, concept: Concept) -> list[SourceVersion]:
    documents = []
    for path in named_files(concept, tree)[:_MAX_FILES]:
        try:
            documents += [SourceVersion(path, tree.lines(path))] if path in tree.files else []
        except InputError:
            continue
    return documents


def _overview(concept: Concept) -> dict[str, Any]:
    return {
        "id": "overview",
        "title": "What the wiki says",
        "goal": f"Know what “{concept.title or concept.id}” is for, and where it lives.",
        "cites": [{"concept": concept.reference}],
        "quiz": {"question": "Without looking back: what is this part for, and what relies on it?"},
    }


def _is_worth_reading(found: Definition) -> bool:
    return "." not in found.name and found.name[:1] != "_" and found.end_line > found.start_line


def _code_sections(
    concept: Concept, documents: Sequence[SourceVersion], elsewhere: Sequence[str]
) -> Iterator[dict[str, Any]]:
    """Yield sections on the definitions that the page names, or else the first public ones."""
    wanted = [symbol.removesuffix("()") for symbol in concept.symbols]
    found = [(document.path, one) for document in documents for one in document.definitions]
    named = [(path, one) for name in wanted for path, one in found if one.name == name]
    public = [(path, one) for path, one in found if _is_worth_reading(one)]
    chosen = list({one.name: (path, one) for path, one in named or public}.values())[:_MAX_SPANS]
    for path, one in chosen:
        span = Span(path, one.start_line, min(one.end_line, one.start_line + _MAX_LINES - 1))
        yield {
            "title": one.name,
            "goal": f"Read `{one.name}`, and follow one call through it.",
            "cites": [str(span)],
            "quiz": {"question": f"What would break if `{one.name}` were removed?"},
        }
    if chosen and elsewhere:
        path, one = chosen[0]
        question = f"You need to change `{one.name}`. Which file do you open?"
        choices = sorted([path, *elsewhere[: _MAX_CHOICES - 1]])
        yield {
            "title": "Find your way",
            "quiz": {"question": question, "choices": choices, "answer": path},
        }
