"""Lists ids and names for tab completion. It opens no index and checks no freshness."""

from typing import Literal

from citepack.assistant.task_store import TaskStore
from citepack.changes.records import HANDOFFS, PROPOSALS, proposal_states
from citepack.knowledge.drafts import read_drafts
from citepack.operations.open_knowledge import open_knowledge_base
from citepack.operations.project import Project
from citepack.repo.redaction import redact
from citepack.store.packs import saved_pack_ids

Kind = Literal[
    "role",
    "pack",
    "open proposal",
    "applied proposal",
    "handoff",
    "fact",
    "draft",
    "concept",
    "task",
]
_MAX_TASKS = 50


def known_names(project: Project, kind: Kind) -> dict[str, str]:
    """Return each name of that kind, with a short description."""
    return {name: redact(words) for name, words in _described(project, kind).items()}


def _described(project: Project, kind: Kind) -> dict[str, str]:
    match kind:
        case "role":
            return {name: role.description for name, role in project.settings.roles.items()}
        case "pack":
            return dict.fromkeys(saved_pack_ids(project.records), "")
        case "open proposal" | "applied proposal":
            states = proposal_states(project.records)
            return {
                one.id: one.summary
                for one in PROPOSALS.all(project.records)
                if (states.get(one.id) == "applied") == (kind == "applied proposal")
            }
        case "handoff":
            return {one.id: one.reason for one in HANDOFFS.all(project.records)}
        case "fact":
            with open_knowledge_base(project) as knowledge:
                return {one.id: one.text for one in knowledge.facts() if not one.retired}
        case "concept":
            with open_knowledge_base(project) as knowledge:
                return {one.id: one.title for one in knowledge.concepts()}
        case "draft":
            return {one.id: one.text for one in read_drafts(project.records, "pending")}
        case "task":
            return {one.id: one.request for one in TaskStore(project.records).newest(_MAX_TASKS)}
