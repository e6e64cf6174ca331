"""The routes for the wiki, facts, drafts and events."""

from citepack.operations.changes.new_concept import new_concept
from citepack.operations.knowledge import concepts, drafts, events, facts
from citepack.operations.knowledge.check import check_notes
from citepack.operations.knowledge.check_diff import check_diff
from citepack.operations.knowledge.page_changes import page_changes
from citepack.server.routing import Route, get, post


def routes() -> list[Route]:
    return [
        get("/api/check", check_notes),
        get("/api/check/diff", check_diff, patch=None),
        post("/api/check/diff", check_diff),
        get("/api/studio-ai/knowledge/status", concepts.wiki_status),
        get("/api/knowledge/list", concepts.list_concepts),
        get("/api/knowledge/search", concepts.search_concepts),
        get("/api/knowledge/show", concepts.show_concept),
        get("/api/knowledge/changes", page_changes),
        get("/api/knowledge/lint", concepts.lint_wiki),
        post("/api/knowledge/new", new_concept),
        post("/api/knowledge/confirm", concepts.confirm_concepts),
        post("/api/fact/add", facts.add_fact),
        get("/api/fact/list", facts.list_facts),
        get("/api/fact/show", facts.show_fact),
        post("/api/fact/confirm", facts.confirm_fact),
        post("/api/fact/retire", facts.retire_fact),
        post("/api/draft/add", drafts.add_draft),
        get("/api/draft/list", drafts.list_drafts),
        get("/api/draft/show", drafts.show_draft),
        post("/api/draft/accept", drafts.accept_draft),
        post("/api/draft/reject", drafts.reject_draft),
        post("/api/event/add", events.add_event),
        get("/api/event/list", events.list_events),
    ]
