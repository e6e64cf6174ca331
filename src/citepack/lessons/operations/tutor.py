"""Runs the assistant as a tutor with the lesson tools, and tracks what the tools did."""

from dataclasses import dataclass, field
from typing import Any

import msgspec
from msgspec import Struct, structs

from citepack.assistant import control
from citepack.assistant.control import ApprovalDecision, ApprovalRequest, Control
from citepack.assistant.messages import JsonObject, ToolSpec, Turn
from citepack.assistant.records import Usage
from citepack.assistant.task_store import TaskStore
from citepack.changes.records import Channel
from citepack.lessons.operations.editing import WrittenCells
from citepack.lessons.operations.notebooks import notebook_id
from citepack.lessons.operations.runs import Ran
from citepack.lessons.operations.tools.calls import Expanded
from citepack.lessons.operations.tools.table import TOOLSET
from citepack.lessons.planning import LearningPlan
from citepack.lessons.saved_plans import SavedPlans
from citepack.operations.assistant.model_call import ModelCallRequest, call_model
from citepack.operations.operation import Effect, operation
from citepack.operations.project import Project
from citepack.operations.tool import ConsentQuestion, Tool

TASK_KIND = "lesson"
_RECENT_TASKS = 50


@dataclass
class Activity:
    """What the tools did, whatever the model says. It outlives a task that fails."""

    plan: LearningPlan | None = None
    notebook: str | None = None
    made: list[str] = field(default_factory=list)
    ran: list[str] = field(default_factory=list)
    passed: list[str] = field(default_factory=list)
    pending: list[str] = field(default_factory=list)
    """Cells with a change that waits for the learner."""
    proposal: str | None = None

    @property
    def cells(self) -> dict[str, list[str]]:
        return {
            "Made": self.made,
            "Ran": self.ran,
            "Passed": self.passed,
            "Waiting for you": self.pending,
        }

    def note(self, result: Struct) -> None:
        def add(ids: list[str], more: list[str]) -> None:
            ids.extend(id for id in more if id not in ids)

        if isinstance(result, LearningPlan):
            self.plan = result
        elif isinstance(result, Expanded):
            self.notebook, self.proposal = result.notebook, result.proposal
            add(self.made, [block.id for block in result.blocks])
        elif isinstance(result, WrittenCells):
            self.notebook = result.notebook
            add(self.pending if result.is_pending else self.made, [c.id for c in result.cells])
        elif isinstance(result, Ran):
            self.notebook, cells = result.notebook, [*result.others, result.cell]
            add(self.ran, [cell.id for cell in cells if cell.run])
            add(self.passed, [c.id for c in cells if c.verdict and c.verdict.outcome == "passed"])


class TutorRequest(Struct, frozen=True):
    task: str
    turns: tuple[Turn, ...] = ()
    control: Control = msgspec.field(default_factory=Control)
    activity: Activity = msgspec.field(default_factory=Activity)


class TutorResult(Struct, frozen=True):
    task_id: str
    activity: Activity
    answer: str
    usage: Usage


@operation(Effect.PROPOSES)
def tutor(project: Project, request: TutorRequest) -> TutorResult:
    """Let the model teach through the lesson tools. Its code runs only after approval."""
    bridge = _Bridge(project, request)
    current = f"\nThe current notebook is {notebook_id(project, None)}."
    tutor_control = structs.replace(
        request.control,
        approver=bridge.approve if request.control.approver else None,
        tools=[*map(bridge.adapted, TOOLSET.tools)],
        instructions=TOOLSET.instructions + current,
    )
    reply = call_model(
        project,
        ModelCallRequest(request.task, TASK_KIND, turns=request.turns, control=tutor_control),
    )
    return TutorResult(reply.task_id, request.activity, reply.text, reply.usage)


def earlier_turns(project: Project) -> tuple[Turn, ...]:
    """Return recent turns with the tutor, oldest first. The prompt keeps the last few."""
    return tuple(
        turn
        for task in reversed(TaskStore(project.records).newest(_RECENT_TASKS))
        if task.kind == TASK_KIND and task.answer
        for turn in (Turn("user", task.request), Turn("assistant", task.answer))
    )


class _Bridge:
    """Adapts the lesson tools for the assistant, which never makes a declined call."""

    def __init__(self, project: Project, request: TutorRequest) -> None:
        self._project = project
        self._request = request
        self._channel: Channel = "flag"

    def approve(self, asked: ApprovalRequest) -> ApprovalDecision | None:
        approver = self._request.control.approver
        decision = approver(asked) if approver else None
        self._channel = decision.channel if decision else self._channel
        return decision

    def adapted(self, tool: Tool[Any, Any]) -> control.AssistantTool:
        project = self._project
        question: ConsentQuestion | None = None

        def subject(arguments: JsonObject) -> str | None:
            nonlocal question
            question = tool.ask(project, tool.read(arguments)) if tool.ask else None
            return question.text if question else None

        def call(arguments: JsonObject) -> str:
            nonlocal question
            agreed, question = question, None  # one yes covers one call
            result = tool.call(project, tool.read(arguments), self._channel, agreed)
            self._request.activity.note(result)
            if isinstance(result, LearningPlan):
                SavedPlans(project.shared_dir).save(result)
            return msgspec.json.encode(result).decode()

        spec = ToolSpec(tool.name, tool.description, tool.schema(control.REFUSED_KEYWORDS))
        return control.AssistantTool(spec, call, tool.ask is not None, subject)
