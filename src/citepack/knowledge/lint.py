"""The lint rules that look beyond a page: at the files that it names and the pages it links to."""

import os
import posixpath
import re
from collections.abc import Iterator, Sequence

from citepack.core import globs
from citepack.core.errors import Diagnostic
from citepack.knowledge import search_keys
from citepack.knowledge.bundles import Bundle
from citepack.knowledge.concept import Concept, ParsedPage
from citepack.knowledge.source_files import SourceFiles
from citepack.repo.credentials import is_credential


class Linter:
    """Checks pages' links and key files. `pages` are all those that a link may lead to."""

    def __init__(
        self, tree: SourceFiles, bundles: Sequence[Bundle], pages: Sequence[ParsedPage]
    ) -> None:
        self._tree = tree
        self._bundles = {bundle.name: bundle for bundle in bundles}
        self._names = {
            n for page in pages if page.concept for n in search_keys.names_of(page.concept)
        }

    def check(self, page: ParsedPage) -> list[Diagnostic]:
        """Lint a page. The specification allows broken links, so only our own pages report them."""
        found = list(page.findings)
        bundle = self._bundles[page.bundle]
        if bundle.origin == "project":
            found += self._broken_links(bundle, page)
            if page.concept:
                found += [*self._files(page.concept), *_self_links(page.concept)]
        return sorted(found, key=lambda diagnostic: diagnostic.line or 0)

    def _broken_links(self, bundle: Bundle, page: ParsedPage) -> Iterator[Diagnostic]:
        for link in page.concept.links if page.concept else page.links:
            is_page = search_keys.link_name(bundle.name, link) in self._names
            path = posixpath.normpath(f"{bundle.prefix}{link.target}")
            if not (is_page or (link.kind == "path" and self._tree.exists(path))):
                shown = f"[[{link.target}]]" if link.kind == "wiki" else link.target
                message = f"The link to {shown} leads nowhere."
                yield Diagnostic("broken_link", "warning", message, page.path, link.line)

    def _files(self, concept: Concept) -> Iterator[Diagnostic]:
        line = concept.key_lines.get("key_files", 1)
        for path in concept.key_files:
            if not is_credential(path) and (problem := self._key_file_error(path)):
                message = f"key_files names {path}, {problem}."
                yield Diagnostic("bad_key_file", "error", message, concept.path, line)
        line = concept.key_lines.get("stale_when", 1)
        for pattern in concept.stale_when:
            if problem := globs.validation_error(pattern):
                message = f"stale_when holds {pattern}, which is wrong: {problem}."
                yield Diagnostic("bad_stale_when", "error", message, concept.path, line)
            elif not self._tree.exists(globs.fixed_prefix(globs.alternatives(pattern)[0])):
                message = f"stale_when holds {pattern}, and nothing is there."
                yield Diagnostic("bad_stale_when", "warning", message, concept.path, line)

    def _key_file_error(self, path: str) -> str | None:
        if path.startswith("../"):
            return "which is outside the project"
        if not self._tree.exists(path.rstrip("/")):
            return f"which doesn't exist{self._likely_mistake(path)}"
        if os.path.islink(self._tree.location.root / path):
            return "which is a symbolic link"
        if self._tree.is_file(path.rstrip("/")):
            return "which is a file, so it takes no `/`" if path.endswith("/") else None
        return None if path.endswith("/") else "which is a folder, so it must end in `/`"

    def _likely_mistake(self, path: str) -> str:
        if globs.has_wildcard(path):
            return "; patterns go in stale_when"
        if self._tree.is_file(re.split("[:#]", path)[0]):
            return "; name the whole file, and put definitions in symbols"
        return "; paths count from the project's root"


def _self_links(concept: Concept) -> Iterator[Diagnostic]:
    """Report a page that links only to itself. Links to its own headings aren't counted."""
    own = search_keys.names_of(concept)
    if concept.links and all(
        search_keys.link_name(concept.bundle, link) in own for link in concept.links
    ):
        line = concept.links[0].line
        yield Diagnostic("self_link", "error", "The page links only to itself.", concept.path, line)
