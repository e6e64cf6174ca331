"""Generates a wiki page's skeleton from the definitions in some files, with no model."""

import posixpath
import re
from collections.abc import Sequence
from urllib.parse import quote

import yaml
from msgspec import Struct

from citepack.core.identity import now
from citepack.core.markdown import code
from citepack.core.version import __version__
from citepack.index.languages.outline import Definition
from citepack.knowledge.concept import Concept
from citepack.knowledge.source_version import SourceVersion

_MAX_SYMBOLS = 24
_MAX_PER_FILE = 8


class PagePlan(Struct, frozen=True, kw_only=True):
    id: str
    type: str
    title: str
    description: str | None
    key_files: Sequence[str]
    documents: Sequence[SourceVersion]
    related: Sequence[Concept]


def slug(text: str) -> str:
    return re.sub(r"[\W_]+", "-", text.casefold()).strip("-")


def default_title(key_files: Sequence[str]) -> str:
    """The file's name, or that of the folder which several files share."""
    paths = [path.rstrip("/") for path in key_files]
    folder, name = posixpath.split(posixpath.commonpath(paths) or paths[0])
    stem = name.lstrip(".").partition(".")[0]
    if stem in ("__init__", "index", "mod", "main") and folder:
        stem = posixpath.basename(folder)
    words = re.sub(r"[\W_]+|(?<=[a-z])(?=[A-Z])", " ", stem).strip()
    return words.capitalize() or "Project"


def draft_page(plan: PagePlan) -> str:
    offered = {document.path: _public(document) for document in plan.documents}
    # The first few of every file, rather than all of the first file.
    by_turn = sorted((turn, d.name) for found in offered.values() for turn, d in enumerate(found))
    symbols = list(dict.fromkeys(name for _, name in by_turn))[:_MAX_SYMBOLS]
    subject = ", ".join(symbols[:3] or plan.key_files[:2])[:300]
    front = {
        "type": plan.type,
        "title": plan.title,
        "description": plan.description or f"The code around {subject}.",
        "status": "draft",
        "key_files": list(plan.key_files),
        **({"symbols": symbols} if symbols else {}),
        "generated": {"by": f"citepack/{__version__}", "at": now()},
    }
    files = [
        f"- {code(path)}" + (": " + ", ".join(code(d.name) for d in found) if found else "")
        for path, found in offered.items()
    ]
    entry_points = [
        f"- {code(_signature(document, found))} in {code(document.path)}"
        for document in plan.documents
        for found in offered[document.path]
        if found.kind in ("function", "method") and found.name in symbols
    ]
    sections = {
        "Purpose": ["To write: what this code is for, and the decisions behind it."],
        "Key files": files or [f"- {code(path)}" for path in plan.key_files],
        "Runtime behavior": ["To write: what happens, in what order, and how it fails."]
        + (["", *entry_points] if entry_points else []),
        "Relationships": [_link(plan.id, other) for other in plan.related]
        or ["To write: links to the pages that this one depends on."],
        "Codegen notes": ["To write: what whoever changes these files must keep true."],
    }
    header = yaml.safe_dump(front, allow_unicode=True, sort_keys=False, width=1000)
    body = "".join(f"\n# {name}\n\n" + "\n".join(lines) + "\n" for name, lines in sections.items())
    return f"---\n{header}---\n{body}"


def _public(document: SourceVersion) -> list[Definition]:
    """The largest of the outermost names, in the file's order."""
    found = [
        definition
        for definition in document.definitions
        if len(definition.name) <= 100
        and definition.name != "default"  # an export with no name
        and not any(part.startswith(("_", "#")) for part in definition.name.split("."))
    ]
    found.sort(key=lambda d: (d.kind == "constant", d.name.count("."), d.start_line - d.end_line))
    return sorted(found[:_MAX_PER_FILE], key=lambda definition: definition.start_line)


def _signature(document: SourceVersion, definition: Definition) -> str:
    lines = document.redacted[definition.signature_start - 1 : definition.signature_end]
    text = re.sub(r"(?<=\() |,? (?=\))", "", " ".join(" ".join(lines).split()))
    return text.rstrip(" {:") if len(text) <= 160 else definition.name


def _link(page_id: str, other: Concept) -> str:
    address = quote(posixpath.relpath(f"/{other.id}.md", posixpath.dirname(f"/{page_id}")))
    title = re.sub(r"([\\\[\]<>`*_])", r"\\\1", other.title)
    return f"- [{title}]({address}) covers some of the same files."
