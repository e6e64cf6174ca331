"""For `check --diff --hub`: finds what a change breaks in the repositories that aren't here."""

from typing import TYPE_CHECKING

from msgspec import UnsetType, structs

from citepack.context.hub_summary import HubSummary, labelled, summarise_hub
from citepack.context.signals.paths import module_name
from citepack.core.errors import Diagnostic
from citepack.hub.spellings import WHOLE_MODULE
from citepack.index.diff.breaks import find_breaks
from citepack.index.diff.change import Change
from citepack.index.diff.inquiry import Inquiry
from citepack.index.diff.lost_names import dropped_names
from citepack.index.graph.graph import CodeGraph
from citepack.index.languages.registry import is_code
from citepack.index.snapshot import Snapshot
from citepack.index.symbols.files import table_of
from citepack.operations.evidence.clone_changes import CloneChanges
from citepack.operations.evidence.hub_reading import answer_with_hub
from citepack.operations.project import Project

if TYPE_CHECKING:
    from citepack.hub.shortlist import Shortlist


_CONSTRUCTORS = ("__init__", "constructor", "__construct", "initialize", "init")


def breaks_on_the_hub(
    project: Project, workspace: Snapshot, changes: CloneChanges, *, is_explicit: bool
) -> tuple[list[Diagnostic], HubSummary | UnsetType]:
    """These are warnings: the other repository may use an older version, or have moved on."""

    def graph_before(snapshot: Snapshot) -> CodeGraph:
        return CodeGraph(changes.over(snapshot).before.sources.snapshot)

    def choose(shortlist: "Shortlist") -> None:
        from citepack.hub.users import add_users  # it needs the extra

        change = changes.over(workspace)
        homes = [path for path in change.paths if path in change.before.sources.files]
        add_users(shortlist, graph_before, _names_at_risk(change), homes)

    def answer(snapshot: Snapshot) -> tuple[list[Diagnostic], HubSummary | UnsetType]:
        if not any(member.repository for member in snapshot.members):
            return [], summarise_hub(snapshot, [])
        breaks = find_breaks(changes.over(snapshot))
        placed = (labelled(one, snapshot) for one in breaks.diagnostics)
        found = [structs.replace(one, severity="warning") for one in placed if one.repository]
        summary = summarise_hub(snapshot, (one.path or "" for one in found))
        names = [member.folder for member in snapshot.members if member.repository]
        if summary:
            summary.notes.extend(note for note in breaks.notes if any(n in note for n in names))
        return found, summary

    return answer_with_hub(project, workspace, choose, answer, is_explicit=is_explicit)


def _names_at_risk(change: Change) -> set[str]:
    """The definitions, exports and modules that are gone or differ in shape, outside tests."""
    files, inquiry = change.before.sources.files, Inquiry(change)
    offering = {p for p in change.paths if is_code(p) and p in files and files[p].kind != "test"}
    altered = (one.old for one in change.symbols if one.is_gone or one.change == "signature")
    nodes = [node for node in altered if node and node.path in offering]
    deleted = offering.intersection(change.deleted)
    edited = filter(table_of, offering.intersection(change.files) - deleted)
    constructed = (node.owner for node in nodes if node.name in _CONSTRUCTORS)
    return {
        *(node.name for node in nodes if node.name not in _CONSTRUCTORS),
        *(owner.rpartition(".")[2] for owner in constructed),
        *(name for path in edited for name in dropped_names(inquiry, path)),
        *map(module_name, deleted),
        *(WHOLE_MODULE for table in map(table_of, deleted) if table and table.exports),
    }
