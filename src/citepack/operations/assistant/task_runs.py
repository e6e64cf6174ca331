"""Sets up an assistant task: its record, its provider, its tools and its checkpoints."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from citepack.assistant.control import AssistantTool, Control
from citepack.assistant.providers.selection import HOW_TO_ADD, Provider
from citepack.assistant.records import Task
from citepack.assistant.redaction import Redactor
from citepack.assistant.run import TaskRun
from citepack.assistant.task_store import TaskStore
from citepack.assistant.tool_calls import Toolbox
from citepack.changes.approvals import identity
from citepack.core.errors import InputError
from citepack.core.identity import new_id, now
from citepack.core.user_settings import load_user_settings
from citepack.operations.assistant.checkpoints import checkpointing, tree_state
from citepack.operations.assistant.command_tool import command_tool
from citepack.operations.assistant.reading_tools import reading_tools
from citepack.operations.evidence.pack import accepted_text
from citepack.operations.project import Project
from citepack.operations.roles import current_boundary


@contextmanager
def task_run(project: Project, kind: str, request: str, control: Control) -> Iterator[TaskRun]:
    accepted_text(request, "task")  # refused as `pack` would, before any record is made
    redactor = Redactor(project.root)
    role = current_boundary(project).name
    task = Task(
        id=new_id("task"), created_at=now(), kind=kind, request=redactor(request), role=role
    )
    run = TaskRun(task, TaskStore(project.records), control, redactor)
    with run.recorded(lambda: {"after": run.task.before and tree_state(project)}):
        run.enter("context_start")
        run.check_cancelled()
        run.update(before=tree_state(project))
        yield run


def require_provider(provider: Provider | None) -> Provider:
    if provider is None:
        raise InputError("no_provider", "This needs a model, and none is set up.", hint=HOW_TO_ADD)
    return provider


def project_tools(
    project: Project, run: TaskRun, provider: Provider, seen: dict[str, str]
) -> list[AssistantTool]:
    """Offer search, read, commands and MCP servers. Reading a file adds its hash to `seen`."""
    settings = provider.settings
    if not settings.tools:
        return []
    tools = reading_tools(project, seen, settings.prompt.tool_output)
    if run.control.approver:
        tools.append(command_tool(project, run, provider))
        if servers := load_user_settings().mcp_servers:
            from citepack.assistant.mcp_tools import mcp_tools  # needs the `ai` extra

            tools += mcp_tools(run, servers, settings)
    return tools


def toolbox(
    project: Project, run: TaskRun, provider: Provider, tools: Sequence[AssistantTool]
) -> Toolbox:
    """Make the toolbox that runs `tools` and the caller's own, with checkpoints."""
    return Toolbox(
        run,
        [*tools, *run.control.tools],
        provider.settings.prompt.tool_output,
        lambda call_id: checkpointing(project, run, call_id),
        lambda: identity(project.root),
    )
