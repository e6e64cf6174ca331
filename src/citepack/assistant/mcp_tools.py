"""The tools of the user's MCP servers. Every call needs approval, whatever a server claims."""

import os
import re
from collections.abc import AsyncIterator, Iterator, Mapping
from concurrent.futures import Future, wait
from contextlib import AsyncExitStack, asynccontextmanager
from functools import partial
from pathlib import Path

import anyio
import httpx2
import msgspec
from mcp import Client, MCPError, StdioServerParameters, types
from mcp.client.stdio import stdio_client
from mcp.client.streamable_http import streamable_http_client

from citepack.assistant.control import AssistantTool
from citepack.assistant.messages import JsonObject, ToolSpec, tool_chars
from citepack.assistant.providers.factory import checked_key
from citepack.assistant.providers.http import http_client
from citepack.assistant.providers.selection import checked_url
from citepack.assistant.run import TaskRun
from citepack.core.errors import CitepackError, InputError
from citepack.core.identity import stable_id
from citepack.core.user_settings import AssistantSettings, McpServerSettings

_START_SECONDS = 30
_STOP_SECONDS = 10
_NAME_CHARS = 64
_DESCRIPTION_CHARS = 600
_PROMPT_SHARE = 0.25
_FAILURES = (MCPError, OSError, ExceptionGroup, RuntimeError, ValueError, httpx2.HTTPError)


def mcp_tools(
    run: TaskRun, servers: Mapping[str, McpServerSettings], settings: AssistantSettings
) -> Iterator[AssistantTool]:
    """Start the servers for this task and yield their tools. One that fails is reported."""
    room = settings.prompt.total * _PROMPT_SHARE
    taken: set[str] = set()
    for name, server in servers.items():
        try:
            client, offered = _start(run, server)
        except (*_FAILURES, InputError) as error:
            run.notice(f"The MCP server {name} is left out: {_cause(error)}.")
            continue
        unfitted = []
        for tool in (tool for tool in offered if tool.name in server.tools or not server.tools):
            description = run.redact(tool.description or "")[:_DESCRIPTION_CHARS]
            spec = ToolSpec(_name(name, tool.name, taken), description, tool.input_schema)
            if tool_chars([spec]) > room:
                unfitted.append(tool.name)
                continue
            room -= tool_chars([spec])
            call = partial(_call, run, client, tool.name, settings.tool_timeout)
            note = f"It runs in the MCP server {name}, outside the sandbox."
            yield AssistantTool(spec, call, needs_approval=True, note=note)
        if unfitted:
            run.notice(
                f"The prompt has no room for these tools of {name}: {', '.join(unfitted)}. "
                f"Choose some with `tools` under [mcp_servers.{name}]."
            )


def _name(server: str, tool: str, taken: set[str]) -> str:
    name = re.sub(r"[^A-Za-z0-9_-]", "_", f"mcp_{server}_{tool}")
    if len(name) > _NAME_CHARS or name in taken:
        name = stable_id(name[: _NAME_CHARS - 7], server, tool, length=6)
    taken.add(name)
    return name


def _start(run: TaskRun, server: McpServerSettings) -> tuple[Client, list[types.Tool]]:
    """Connect in a single async task, since a session must be closed by the task that opened it."""
    run.redact.learn_named(server.env)
    token = checked_key(os.environ.get(server.token_env or "", "").strip())
    run.redact.learn([token])
    ready: Future[tuple[Client, list[types.Tool]]] = Future()
    closed: Future[None] = Future()

    async def hold() -> None:
        try:
            async with _session(server, token) as client:
                ready.set_result((client, await _listed(client)))
                await anyio.sleep_forever()
        finally:
            closed.set_result(None)

    holder = run.portal.start_task_soon(hold)
    run.cleanup.callback(wait, [closed], _STOP_SECONDS)
    run.cleanup.callback(holder.cancel)
    run.wait_until([ready, holder], _START_SECONDS)
    if not ready.done():
        holder.result()
    return ready.result()


@asynccontextmanager
async def _session(server: McpServerSettings, token: str) -> AsyncIterator[Client]:
    if bool(server.command) == bool(server.url):
        raise InputError("bad_settings", "it needs either a `command` or a `url`")
    async with AsyncExitStack() as stack:
        if server.command:
            # Not in the project: `npx` or `python -m` would run the repository's code there.
            command = os.path.expanduser(server.command)
            parameters = StdioServerParameters(
                command=command, args=[*server.args], env=server.env, cwd=Path.home()
            )
            transport = stdio_client(parameters, stack.enter_context(open(os.devnull, "w")))  # noqa: SIM115
        else:
            checked_url(url := server.url or "")
            http = await stack.enter_async_context(http_client(url, token))
            transport = streamable_http_client(url, http_client=http)
        yield await stack.enter_async_context(Client(transport))


async def _listed(client: Client) -> list[types.Tool]:
    page = await client.list_tools()
    tools = [*page.tools]
    while page.next_cursor:
        page = await client.list_tools(cursor=page.next_cursor)
        tools += page.tools
    return tools


def _call(run: TaskRun, client: Client, name: str, seconds: float, arguments: JsonObject) -> str:
    try:
        result = run.wait_for(lambda: client.call_tool(name, arguments), seconds)
    except _FAILURES as error:
        raise CitepackError("mcp_failed", f"The MCP call failed: {_cause(error)}.") from error
    text = "\n".join(
        block.text if isinstance(block, types.TextContent) else f"[{block.type} left out]"
        for block in result.content
    )
    if not text and result.structured_content is not None:
        text = msgspec.json.encode(result.structured_content).decode()
    if result.is_error:
        raise CitepackError("mcp_failed", text or "The tool reported an error.")
    return text


def _cause(error: BaseException) -> str:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    if isinstance(error, TimeoutError):
        return "it didn't answer in time"
    return (str(error) or type(error).__name__).rstrip(".")
