"""The search fields of a note, and the exact keys that link it to files and other notes."""

from citepack.knowledge.concept import Concept, Link
from citepack.knowledge.fact import Fact


def search_fields(concept: Concept) -> list[tuple[str, int, list[str]]]:
    """Each field's name, weight and entries, the strongest first."""
    resource = concept.metadata.get("resource")
    local = [resource] if isinstance(resource, str) and ":" not in resource else []
    return [
        ("key_files", 6, [*concept.key_files, *local]),
        ("query_examples", 5, concept.query_examples),
        ("symbols", 4, concept.symbols),
        ("title or aliases", 3, [concept.title, concept.id, *concept.aliases]),
        ("description or tags", 2, [concept.description, *concept.tags]),
        ("body", 1, [concept.body]),
    ]


def fact_texts(fact: Fact) -> list[str]:
    return [fact.text, fact.key or "", *(anchor.symbol for anchor in fact.citations[0])]


def of_concept(concept: Concept) -> set[str]:
    return {
        *(file_key(path) for path in concept.key_files if concept.status != "deprecated"),
        *(f"is {name}" for name in names_of(concept)),
        *(f"links {link_name(concept.bundle, link)}" for link in concept.links),
    }


def of_fact(fact: Fact) -> set[str]:
    cited = {file_key(anchor.path) for anchors in fact.citations for anchor in anchors}
    return cited | {fact_key(fact.key)} if fact.key else cited


def file_key(path: str) -> str:
    return f"file {path.rstrip('/')}"


def covering_keys(path: str) -> list[str]:
    """The keys of a file and of each folder above it."""
    parts = path.split("/")
    return [file_key("."), *(file_key("/".join(parts[: n + 1])) for n in range(len(parts)))]


def fact_key(key: str) -> str:
    return f"key {key.casefold()}"


def names_of(concept: Concept) -> set[str]:
    """Return every `link_name` that leads to this page."""
    names = (concept.id, concept.id.rpartition("/")[2], concept.title, *concept.aliases)
    return {
        f"{concept.bundle} path {concept.id}",
        *(f"{concept.bundle} wiki {name.casefold()}" for name in names),
    }


def link_name(bundle: str, link: Link) -> str:
    target = link.target.removesuffix(".md")
    return (
        f"{bundle} {link.kind} {target.casefold().lstrip('/') if link.kind == 'wiki' else target}"
    )
