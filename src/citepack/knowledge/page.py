"""Reading one Markdown file of a bundle, by the Open Knowledge Format, versions 0.1 and 0.2."""

import posixpath
import re
from typing import Any

from citepack.core.errors import Diagnostic
from citepack.core.identity import sha256_hex
from citepack.core.text import decode, nfc, unify_newlines
from citepack.core.yaml_nodes import YamlError
from citepack.knowledge import page_rules
from citepack.knowledge.bundles import GUIDE, Bundle
from citepack.knowledge.concept import Concept, ParsedPage, Trust
from citepack.knowledge.front_matter import FrontMatter, as_text, read_front_matter
from citepack.knowledge.page_body import Body, read_body
from citepack.repo.redaction import redact


def read_page(bundle: Bundle, name: str, data: bytes) -> ParsedPage:
    """Parse the page at `name` in the bundle. A bad page gives findings, never an exception."""
    path, name = bundle.shown_path(name), nfc(name)

    def unreadable(code: str, message: str, line: int = 1) -> ParsedPage:
        return ParsedPage(
            None, [Diagnostic(code, "error", message, path, line)], path, bundle.name, False
        )

    if bundle.origin == "project" and name.lower() == "readme.md":
        return unreadable("wiki_readme", "A wiki has no README.md. List its pages in index.md.")
    decoded = decode(data)
    if decoded is None:
        return unreadable("unreadable_page", "The page is not text.")
    text = redact(unify_newlines(decoded.text))
    try:
        found = read_front_matter(text)
    except YamlError as error:
        return unreadable("bad_front_matter", error.message, error.line)
    front = found or FrontMatter({}, {}, [], [], text, 1)
    body = read_body(front.body, name, front.body_line)
    if posixpath.basename(name) in ("index.md", "log.md") and bundle.name != GUIDE:
        links = body.links if name.endswith("index.md") else []  # a log may name what is gone
        return ParsedPage(
            None, page_rules.check_reserved(path, name, front, body), path, bundle.name, links=links
        )
    if bundle.name == GUIDE:
        front.values.update(type="Guide", title=body.headings[0].text if body.headings else "")
    elif found is None:
        return unreadable("no_front_matter", "The page has no front matter between `---` lines.")
    concept = _concept(bundle, name, path, sha256_hex(data), front, body)
    return ParsedPage(concept, page_rules.check_concept(concept, front), path, bundle.name)


def _concept(
    bundle: Bundle, name: str, path: str, sha256: str, front: FrontMatter, body: Body
) -> Concept:
    values = front.values
    generated = values.get("generated")
    if not isinstance(generated, dict):
        generated = {"at": values.get("timestamp")}

    def text(key: str) -> str:
        return " ".join(as_text(values.get(key)).split())

    return Concept(
        id=name[:-3],
        bundle=bundle.name,
        origin=bundle.origin,
        path=path,
        sha256=sha256,
        type=text("type"),
        title=text("title") or re.sub("[-_]+", " ", posixpath.basename(name[:-3])).strip(),
        description=text("description"),
        tags=_entries(values.get("tags")),
        aliases=_entries(values.get("aliases")),
        symbols=_entries(values.get("symbols")),
        query_examples=_entries(values.get("query_examples"), "\n"),
        negative_queries=_entries(values.get("negative_queries"), "\n"),
        key_files=_paths(values.get("key_files")),
        stale_when=_paths(values.get("stale_when")),
        sources=_sources(values, body),
        generated_by=as_text(generated.get("by")) or None,
        generated_at=as_text(generated.get("at")) or None,
        trust=_trust(values.get("verified")),
        status=text("status").lower() or "stable",
        stale_after=text("stale_after") or None,
        review_by=text("review_by") or text("review_date") or None,
        confidence=text("confidence") or None,
        validation_state=text("validation_state") or None,
        metadata=values,
        key_lines=front.key_lines,
        links=body.links,
        sections=body.sections,
    )


def _entries(value: Any, separators: str = ",，、\n") -> list[str]:
    """Read a list, or split one string. Lists of sentences split only at line ends, not commas."""
    items = value if isinstance(value, list) else re.split(f"[{separators}]", as_text(value))
    return list(dict.fromkeys(filter(None, (" ".join(as_text(item).split()) for item in items))))


def _paths(value: Any) -> list[str]:
    items = value if isinstance(value, list) else re.split("[,\n]", as_text(value))
    typed = (as_text(item).replace("\\", "/") for item in items)
    cleaned = (
        posixpath.normpath(path).lstrip("/") + ("/" if path.endswith("/") else "")
        for path in typed
        if path
    )
    return list(dict.fromkeys(cleaned))


def _trust(verified: Any) -> Trust:
    events = verified if isinstance(verified, list) else [verified]
    actors = [as_text(event.get("by")) for event in events if isinstance(event, dict)]
    if any(actor.startswith("human:") for actor in actors):
        return "human-reviewed"
    return "machine-confirmed" if any(actors) else "unverified"


def _sources(values: dict[str, Any], body: Body) -> list[str]:
    """Read a page's sources. Version 0.1 lists them in the body, under `# Citations`."""
    if sources := values.get("sources"):
        listed = sources if isinstance(sources, list) else [sources]
        return _entries([s.get("resource") if isinstance(s, dict) else s for s in listed])
    cited = (s for s in body.sections if s.heading.strip("#\n ").lower() == "citations")
    lines = (line for section in cited for line in "".join(section.pieces).split("\n"))
    return _entries([re.sub(r"^\s*(?:[-*+]|\d+\.|\[\d+\])\s+", "", line) for line in lines])
