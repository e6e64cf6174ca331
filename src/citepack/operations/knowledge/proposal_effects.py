"""Finds the pages and facts that a proposed change would make stale, and lints its pages."""

from collections.abc import Iterator

from citepack.core.errors import Diagnostic
from citepack.core.text import nfc
from citepack.knowledge.bundles import is_page, own_bundle
from citepack.knowledge.concept import ParsedPage
from citepack.knowledge.coverage import judge_concept
from citepack.knowledge.fact_status import judge_facts
from citepack.knowledge.findings import quoted, some_of
from citepack.knowledge.knowledge_base import KnowledgeBase
from citepack.knowledge.lint import Linter
from citepack.knowledge.search import depends_on
from citepack.knowledge.source_files import Contents, SourceFiles
from citepack.operations.open_knowledge import open_knowledge_base
from citepack.operations.project import Project


def review_changes(project: Project, contents: Contents) -> list[Diagnostic]:
    """Lint the pages that `contents` writes, and warn of each note that it would make stale."""
    with open_knowledge_base(project) as knowledge:
        after, proposed = knowledge.tree.after(contents), proposed_pages(knowledge, contents)
        pages = [page for page in knowledge.pages if page.path not in proposed]
        written = [page for page in proposed.values() if page]
        linter = Linter(after, [own_bundle(project.root), *knowledge.bundles], [*pages, *written])
        return [
            *(found for page in written for found in linter.check(page)),
            *_outdated_concepts(knowledge, after, pages),
            *_outdated_facts(knowledge, after, contents),
        ]


def proposed_pages(knowledge: KnowledgeBase, contents: Contents) -> dict[str, ParsedPage | None]:
    """Parse the pages that `contents` writes, by path. A deleted page is None."""
    pages: dict[str, ParsedPage | None] = {}
    for path, data in contents.items():
        for bundle in (own_bundle(knowledge.root), *knowledge.bundles):
            name = path.removeprefix(bundle.prefix or "")
            if name != path and is_page(bundle, name) and path not in pages:
                from citepack.knowledge.page import read_page  # loads YAML; few proposals need it

                pages[path] = None if data is None else read_page(bundle, name, data)
    return pages


def _outdated_concepts(
    knowledge: KnowledgeBase, after: SourceFiles, pages: list[ParsedPage]
) -> Iterator[Diagnostic]:
    for concept in (page.concept for page in pages if page.concept):
        touched = sorted(path for path in after.planned if depends_on(concept, path))
        if not touched or concept.status == "deprecated":
            continue
        now = knowledge.freshness_of(concept)
        then = judge_concept(concept, after, knowledge.records.of(concept))
        if doubts := [doubt for doubt in then.doubts if doubt not in now.doubts]:
            message = f"The page {concept.reference} will be {then.freshness}: {some_of(doubts)}."
        elif then.freshness == "unknown":
            message = f"The page {concept.reference} describes {touched[0]}, and may need updating."
        else:
            continue
        yield Diagnostic("makes_concept_stale", "warning", message, concept.path)


def _outdated_facts(
    knowledge: KnowledgeBase, after: SourceFiles, contents: Contents
) -> Iterator[Diagnostic]:
    paths = [nfc(path) for path in contents]
    holding = [
        judged.fact
        for judged in knowledge.judge(knowledge.facts_near(paths))
        if judged.freshness in ("fresh", "conflicted")
    ]
    for judged in judge_facts(after, holding):
        if place := next((place for place in judged.places if place.freshness != "fresh"), None):
            message = f"{judged.fact.id} {quoted(judged.fact.text)} will be {judged.freshness}."
            yield Diagnostic("makes_fact_stale", "warning", message, place.path, place.start_line)
