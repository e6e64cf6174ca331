"""The Python methods for notes: `Workspace.concepts`, `.facts`, `.drafts` and `.events`.

A source is `PATH:START-END`, `PATH:LINE` or a chunk's id. `shown` takes what a person was shown,
and the call is refused if that has changed since.
"""

from collections.abc import Sequence

from citepack.api.method_group import AnyPath, MethodGroup, as_path, as_paths
from citepack.context.evidence import Evidence
from citepack.core.types import Freshness
from citepack.knowledge.events import Event
from citepack.knowledge.views import DraftView, FactView, ReviewState
from citepack.operations.changes.new_concept import NewConcept, new_concept
from citepack.operations.changes.proposal_view import ProposalView
from citepack.operations.knowledge import concepts, drafts, events, facts
from citepack.operations.knowledge.concepts import (
    ConceptDetail,
    ConceptList,
    ConceptSummary,
    CoverageReport,
    LintReport,
)
from citepack.operations.knowledge.drafts import DraftDetail, DraftList
from citepack.operations.knowledge.events import EventList
from citepack.operations.knowledge.facts import FactDetail, FactList


class Concepts(MethodGroup):
    """The wiki's pages."""

    def list(self, *, bundle: str | None = None) -> ConceptList:
        return concepts.list_concepts(self._project, concepts.ListConcepts(bundle))

    def search(self, query: str, *, limit: int = 10) -> ConceptList:
        return concepts.search_concepts(self._project, concepts.SearchConcepts(query, limit))

    def show(self, id: str) -> ConceptDetail:
        return concepts.show_concept(self._project, concepts.ShowConcept(id))

    def lint(self, *paths: AnyPath) -> LintReport:
        return concepts.lint_wiki(self._project, concepts.LintWiki(as_paths(paths)))

    def status(self, *paths: AnyPath) -> CoverageReport:
        """Report which files are covered, stale or in no page."""
        return concepts.wiki_status(self._project, concepts.WikiStatus(as_paths(paths)))

    def new(
        self, *paths: AnyPath, title: str | None = None, type: str = "component"
    ) -> ProposalView:
        """Propose a page for some files. `changes.apply` writes it."""
        return new_concept(self._project, NewConcept(as_paths(paths), title, type=type))

    def confirm(self, *ids: str, shown: Sequence[ConceptSummary] = ()) -> ConceptList:
        """Record that these pages were checked against today's code."""
        request = concepts.ConfirmConcepts(ids, shown=_digests(*shown))
        return concepts.confirm_concepts(self._project, request)


class Facts(MethodGroup):
    """Claims that are tied to the source lines that show them."""

    def add(
        self, text: str, *sources: str, key: str | None = None, shown: Sequence[Evidence] = ()
    ) -> FactView:
        return facts.add_fact(self._project, facts.AddFact(text, sources, key, _digests(*shown)))

    def list(
        self,
        path: AnyPath | None = None,
        *,
        freshness: Freshness | None = None,
        with_retired: bool = False,
    ) -> FactList:
        request = facts.ListFacts(as_path(path), freshness, with_retired)
        return facts.list_facts(self._project, request)

    def show(self, id: str) -> FactDetail:
        return facts.show_fact(self._project, facts.ShowFact(id))

    def confirm(
        self, id: str, *sources: str, shown: Sequence[FactView | Evidence] = ()
    ) -> FactView:
        """Record that a fact is true of the current code. Any `sources` replace its own."""
        request = facts.ConfirmFact(id, sources, shown=_digests(*shown))
        return facts.confirm_fact(self._project, request)

    def retire(self, id: str, *, reason: str = "") -> FactView:
        return facts.retire_fact(self._project, facts.RetireFact(id, reason))


class Drafts(MethodGroup):
    """Claims by a model or an agent. Accepting and rejecting them is for a person."""

    def add(
        self, text: str, *sources: str, author: str = "agent", key: str | None = None
    ) -> DraftView:
        return drafts.add_draft(self._project, drafts.AddDraft(text, sources, author, key))

    def list(self, *, review_state: ReviewState | None = "pending") -> DraftList:
        """List the drafts in a review state, or all of them with None."""
        return drafts.list_drafts(self._project, drafts.ListDrafts(review_state))

    def show(self, id: str) -> DraftDetail:
        return drafts.show_draft(self._project, drafts.ShowDraft(id))

    def accept(
        self,
        id: str,
        *sources: str,
        text: str | None = None,
        key: str | None = None,
        shown: Sequence[DraftView | Evidence] = (),
    ) -> DraftView:
        """Turn a draft into a fact. Any other argument replaces the draft's own value.

        A stale draft that is in `shown` is made to cite the lines that it was shown with.
        """
        seen = (one for one in shown if isinstance(one, DraftView) and one.id == id)
        sources = sources or next((draft.lines_to_accept for draft in seen), ())
        request = drafts.AcceptDraft(id, text, key, sources, _digests(*shown))
        return drafts.accept_draft(self._project, request)

    def reject(self, id: str, *, reason: str = "") -> DraftView:
        return drafts.reject_draft(self._project, drafts.RejectDraft(id, reason))


class Events(MethodGroup):
    """The project's log of events. Times are ISO 8601."""

    def add(self, text: str, *paths: AnyPath, kind: str = "note", at: str | None = None) -> Event:
        return events.add_event(self._project, events.AddEvent(text, kind, as_paths(paths), at))

    def list(
        self,
        path: AnyPath | None = None,
        *,
        kind: str | None = None,
        since: str | None = None,
        limit: int = 50,
    ) -> EventList:
        """List events, newest first."""
        request = events.ListEvents(kind, as_path(path), since, limit)
        return events.list_events(self._project, request)


def _digests(*shown: ConceptSummary | FactView | DraftView | Evidence) -> tuple[str, ...]:
    return tuple(one.sha256 if isinstance(one, Evidence) else one.digest or "" for one in shown)
