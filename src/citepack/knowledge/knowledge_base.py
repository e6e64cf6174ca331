"""The entry point to a project's wiki pages and facts, open for the length of one call."""

from collections.abc import Callable, Container, Sequence
from functools import cached_property
from pathlib import Path
from typing import Self

from citepack.core.errors import Diagnostic, InputError, NotFoundError
from citepack.core.settings import Settings
from citepack.core.text import nfc, well_formed
from citepack.knowledge import search_keys
from citepack.knowledge.bundles import packaged_bundles, project_bundles
from citepack.knowledge.catalog import NoteCatalog, note_folders
from citepack.knowledge.catalog_tables import NoteFolder
from citepack.knowledge.concept import Concept, ParsedPage
from citepack.knowledge.coverage import UNCONFIRMED, PageFreshness, StaleReason, judge_concept
from citepack.knowledge.fact import Fact
from citepack.knowledge.fact_status import JudgedFact, judge_facts
from citepack.knowledge.lint import Linter
from citepack.knowledge.page_records import PageRecords
from citepack.knowledge.result_cache import ResultCache
from citepack.knowledge.search import ConceptHit, find_concepts
from citepack.knowledge.source_files import SourceFiles
from citepack.knowledge.text_similarity import WordQuery
from citepack.knowledge.tracking import perhaps_moved_to
from citepack.repo.git_listing import GitState
from citepack.repo.location import Location


class KnowledgeBase:
    """A project's notes. `state` gives the cache folder, and is called only when it is needed."""

    def __init__(
        self,
        location: Location,
        settings: Settings,
        state: Callable[[], Path],
        git: GitState | None = None,
    ) -> None:
        self.root = location.root
        self._state = state
        self.bundles, self._bundle_problems = project_bundles(self.root, settings.knowledge.bundles)
        never_read = settings.sources.never_read
        folders = note_folders(self.root, self.bundles)
        self.catalog = (
            NoteCatalog(self.root, state() / "notes", folders, never_read, git) if folders else None
        )
        self.tree = SourceFiles(
            location, never_read, self.catalog.cache if self.catalog else ResultCache()
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for catalog in (self.catalog, self.__dict__.get("packaged")):
            if catalog:
                catalog.close()

    @cached_property
    def packaged(self) -> NoteCatalog:
        folders = [NoteFolder(bundle.folder, bundle) for bundle in packaged_bundles()]
        return NoteCatalog(self.root, self._state() / "packaged-notes", folders, ())

    @cached_property
    def records(self) -> PageRecords:
        references = self.catalog.summary.concepts.values() if self.catalog else ()
        return PageRecords(self.tree, references)

    @property
    def problems(self) -> list[Diagnostic]:
        """Why any bundle, page, page's record or fact was left out."""
        return self.problems_with(None)

    def problems_with(self, references: Sequence[str] | None) -> list[Diagnostic]:
        """As `problems`, but reads only these pages' records."""
        found = [*self._bundle_problems, *(self.catalog.summary.problems if self.catalog else ())]
        return found + self.records.problems(references) if self.bundles else found

    @cached_property
    def pages(self) -> list[ParsedPage]:
        return self.catalog.pages() if self.catalog else []

    def lint(self) -> list[Diagnostic]:
        linter = Linter(self.tree, self.bundles, self.pages)
        return [found for page in self.pages for found in linter.check(page)]

    def catalog_of(self, concept: Concept) -> NoteCatalog:
        return self.catalog if self.catalog and concept.origin != "packaged" else self.packaged

    def packaged_hits(self, question: WordQuery, most: int) -> list[ConceptHit]:
        """Search the packaged pages, less any that the project has too, as citepack's does."""
        hits = find_concepts(self.packaged, question, most)
        return [hit for hit in hits if not self._has_own_copy(hit.concept)]

    def _has_own_copy(self, packaged: Concept) -> bool:
        same_name = f"is project path {packaged.id}"
        own = self.catalog.concepts_by_key([same_name]) if self.catalog else []
        return any(concept.title == packaged.title for concept in own)

    def concepts(self, *, packaged: bool = False) -> list[Concept]:
        pages = self.packaged.pages() if packaged else self.pages
        found = [page.concept for page in pages if page.concept]
        return sorted(found, key=lambda concept: concept.origin != "project")

    def concept(self, typed: str) -> Concept:
        """Find a page by its id, `BUNDLE:ID`, its file's path, or the last part of its id."""
        name = nfc(well_formed(typed)).replace("\\", "/").removeprefix("./").removesuffix(".md")
        for packaged in (False, True):
            concepts = self.concepts(packaged=packaged)
            for found in (
                [c for c in concepts if name in (c.reference, f"{c.bundle}:{c.id}", c.path[:-3])],
                [c for c in concepts if name in (c.id, c.id.rpartition("/")[2])],
            ):
                if len(found) == 1:
                    return found[0]
                if found:
                    choices = ", ".join(concept.reference for concept in found)
                    raise InputError("ambiguous_id", f"{typed} could be any of {choices}.")
        raise NotFoundError(
            "no_such_concept",
            f"There is no page {typed}.",
            hint="`citepack knowledge list` shows them.",
            diagnostics=[p for p in self.problems if (p.path or "").endswith(f"{name}.md")],
        )

    def freshness_of(self, concept: Concept) -> PageFreshness:
        record = None if concept.origin == "packaged" else self.records.of(concept)
        status = judge_concept(concept, self.tree, record)
        if status.doubts == [UNCONFIRMED] and (
            unread := self.records.problems([concept.reference])
        ):
            return PageFreshness("unknown", [StaleReason("can't be read", unread[-1].path)])
        return status

    def is_confirmed(self, concept: Concept) -> bool:
        """Whether a person ever confirmed the page, even if its code has changed since."""
        record = self.records.of(concept)
        return record is not None and record.confirmed

    def facts(self) -> list[Fact]:
        return self.catalog.facts() if self.catalog else []

    def judge(self, facts: Sequence[Fact]) -> list[JudgedFact]:
        """Check these facts, including for conflicts with all other facts of the same key."""
        wanted = {search_keys.fact_key(fact.key) for fact in facts if fact.key}
        rivals = self.catalog.facts_by_key(wanted) if self.catalog and wanted else []
        given = {fact.id for fact in facts}
        everyone = [*facts, *(rival for rival in rivals if rival.id not in given)]
        return judge_facts(self.tree, everyone)[: len(facts)]

    def facts_near(self, paths: Sequence[str], listed: Container[str] = ()) -> list[Fact]:
        """The live facts that cite these files, or may have followed their lines into them.

        `listed` contains files that are known to exist, to save looking.
        """
        if not (self.catalog and self.catalog.summary.facts):
            return []
        unlisted = (path for path in self.catalog.cited_paths() if path not in listed)
        displaced = self.catalog.facts_by_key(
            [*map(search_keys.file_key, self.tree.absent(unlisted))]
        )
        found = self.catalog.facts_by_key([*map(search_keys.file_key, paths)])
        found += perhaps_moved_to(self.tree, displaced, paths)
        return list({fact.id: fact for fact in found}.values())
