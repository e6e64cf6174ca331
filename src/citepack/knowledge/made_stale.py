"""Finds the facts and pages that a change made stale. Those that were so before it are left out."""

from collections.abc import Collection, Iterator

from citepack.core.errors import Diagnostic
from citepack.core.text import nfc
from citepack.index.diff.change import Change
from citepack.knowledge import findings
from citepack.knowledge.coverage import judge_concept
from citepack.knowledge.fact_status import judge_facts
from citepack.knowledge.knowledge_base import KnowledgeBase
from citepack.knowledge.page_records import record_path
from citepack.knowledge.search import depends_on
from citepack.knowledge.source_files import SourceFiles


def notes_made_stale(knowledge: KnowledgeBase, change: Change) -> list[Diagnostic]:
    if not knowledge.catalog:
        return []
    files = change.files.values()
    old = _encoded({one.path: one.old for one in files}) | dict.fromkeys(change.added)
    new = _encoded({one.path: one.new for one in files}) | dict.fromkeys(change.deleted)
    # A binary file's old bytes aren't at hand. It is enough to know that it was there.
    old |= {path: b"" for path in change.deleted if path not in old}
    before = knowledge.tree.after(old)
    after = knowledge.tree if change.is_on_disk else knowledge.tree.after(new)
    paths = {nfc(path) for path in change.paths}
    unread = {nfc(one.path) for one in change.unexamined}
    return [
        *_facts(knowledge, before, after, paths),
        *_pages(knowledge, before, after, paths, unread),
    ]


def _encoded(texts: dict[str, str | None]) -> dict[str, bytes | None]:
    return {
        path: None if text is None else text.encode(errors="replace")
        for path, text in texts.items()
    }


def _facts(
    knowledge: KnowledgeBase, before: SourceFiles, after: SourceFiles, paths: Collection[str]
) -> Iterator[Diagnostic]:
    judged = judge_facts(after, knowledge.facts_near(sorted(paths)))
    doubtful = [one for one in judged if one.freshness in ("stale", "missing")]
    for now, then in zip(
        doubtful, judge_facts(before, [one.fact for one in doubtful]), strict=True
    ):
        # A fact that the change itself adds or confirms was true at some point within it.
        if then.freshness in ("fresh", "conflicted") or now.fact.path in paths:
            yield from findings.about_fact(now)


def _pages(
    knowledge: KnowledgeBase,
    before: SourceFiles,
    after: SourceFiles,
    paths: Collection[str],
    unread: Collection[str],
) -> Iterator[Diagnostic]:
    for concept in knowledge.concepts():
        if concept.status == "deprecated" or not any(depends_on(concept, p) for p in paths):
            continue
        record = knowledge.records.of(concept)
        now = judge_concept(concept, after, record)
        if not now.is_outdated:
            continue
        then = judge_concept(concept, before, record)
        was_outdated = then.is_outdated and any(one.path not in unread for one in then.doubts)
        if not was_outdated or record_path(concept.reference) in paths:
            yield from findings.about_concept(concept, now)
