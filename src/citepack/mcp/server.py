"""The MCP server for one toolset. The role and the right to write are fixed when it starts."""

import asyncio
import sys
import time
from collections.abc import Callable
from typing import Any, TypeVar

import mcp_types as types
import msgspec
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server
from mcp.shared.exceptions import MCPError

from citepack.changes.records import Channel
from citepack.core.errors import CitepackError, ConflictError, NotFoundError
from citepack.core.version import __version__
from citepack.mcp import resources
from citepack.mcp.elicitation import Elicitor
from citepack.mcp.replies import Replies, wants_fields
from citepack.mcp.worker import Worker
from citepack.operations.operation import Effect
from citepack.operations.project import Project
from citepack.operations.tool import Tool, Toolset
from citepack.repo.location import Location

Result = TypeVar("Result")
Context = ServerRequestContext[Any]
Paged = types.PaginatedRequestParams | None

_TIMEOUT_SECONDS = 45.0  # hosts give up on a call after 60
_PROGRESS_SECONDS = 0.5
_MORE = types.Tool(
    name="more",
    description="The next page of a long reply.",
    input_schema={
        "type": "object",
        "properties": {"cursor": {"type": "string", "description": "The reply's next_cursor."}},
        "required": ["cursor"],
    },
    annotations=types.ToolAnnotations(
        read_only_hint=True, destructive_hint=False, open_world_hint=False
    ),
)


class ToolServer:
    def __init__(
        self,
        toolset: Toolset,
        location: Location,
        *,
        role: str | None = None,
        approve_writes: bool = False,
        timeout: float = _TIMEOUT_SECONDS,
    ) -> None:
        self._tools = {tool.name: tool for tool in toolset.tools}
        self._resources = toolset.resources
        self._approve_writes = approve_writes
        self._timeout = timeout
        self._worker = Worker(location, role, keep_warm=toolset.uses_index)
        self._replies = Replies()
        self._elicitor = Elicitor()
        self._server: Server[Any] = Server(
            "citepack",
            version=__version__,
            instructions=toolset.instructions,
            on_list_tools=self._list_tools,
            on_call_tool=self._call_tool,
            on_list_resources=self._list_resources,
            on_list_resource_templates=self._list_templates,
            on_read_resource=self._read_resource,
        )

    def serve(self) -> None:
        """Serve until the client closes standard input."""
        try:
            asyncio.run(self._serve())
        finally:
            self._worker.close()

    async def _serve(self) -> None:
        # The SDK redirects descriptor 1 to stderr here, so stray output can't corrupt the stream.
        async with stdio_server() as (incoming, outgoing):
            options = self._server.create_initialization_options()
            await self._server.run(incoming, outgoing, options)
            sys.stdout.flush()

    async def _list_tools(self, context: Context, params: Paged) -> types.ListToolsResult:
        self._worker.start()  # not sooner: indexing would slow the handshake
        return types.ListToolsResult(tools=[*map(_described, self._tools.values()), _MORE])

    async def _call_tool(
        self, context: Context, call: types.CallToolRequestParams
    ) -> types.CallToolResult | types.InputRequiredResult:
        if call.name not in (*self._tools, _MORE.name):
            words = f"There is no tool {call.name}. The tools are {', '.join(self._tools)}."
            raise _protocol_error(NotFoundError("no_such_tool", words))
        try:
            if call.name == _MORE.name:
                return self._replies.more(str((call.arguments or {}).get("cursor")))
            return await self._run(context, call, self._tools[call.name])
        except CitepackError as error:
            return self._replies.error(
                error, with_fields=wants_fields(context.session.client_params)
            )

    async def _run(
        self, context: Context, call: types.CallToolRequestParams, tool: Tool[Any, Any]
    ) -> types.CallToolResult | types.InputRequiredResult:
        request, began = tool.read(call.arguments or {}), time.monotonic()
        channel: Channel = "flag" if self._approve_writes else "elicitation"
        question = None
        if (ask := tool.ask) and not self._approve_writes:
            question = await self._work(context, lambda project: ask(project, request), began)
            if question and (unanswered := await self._elicitor.confirm(context, call, question)):
                return unanswered

        with_fields = wants_fields(context.session.client_params)

        def job(project: Project) -> types.CallToolResult:  # paging takes time too
            result = tool.call(project, request, channel, question, with_fields=with_fields)
            return self._replies.result(result, tool.markdown, tool.lean, with_fields=with_fields)

        writes = tool.operation.effect is not Effect.READS
        return await self._work(context, job, began, writes=writes)

    async def _work(
        self,
        context: Context,
        job: Callable[[Project], Result],
        began: float,
        *,
        writes: bool = False,
    ) -> Result:
        """Run a job and report its progress. Only a write that has begun never times out.

        Progress counts from when the request `began`, since it must rise throughout one.
        """
        future = self._worker.submit(job, writes=writes)
        outcome = asyncio.wrap_future(future)
        started = time.monotonic()
        try:
            while True:
                await asyncio.wait([outcome], timeout=min(_PROGRESS_SECONDS, self._timeout))
                if outcome.done():
                    return outcome.result()
                doing = self._doing()
                await context.session.report_progress(time.monotonic() - began, None, doing)
                if time.monotonic() - started > self._timeout and (future.cancel() or not writes):
                    code = "indexing" if self._worker.indexing else "busy"
                    raise ConflictError(code, doing, hint="The work goes on. Call again.")
        finally:
            outcome.cancel()

    def _doing(self) -> str:
        counts = self._worker.indexing
        return "Indexing: {:,} of {:,} files.".format(*counts) if counts else "Still working."

    async def _list_resources(self, context: Context, params: Paged) -> types.ListResourcesResult:
        cursor = params.cursor if params else None
        return await self._fetch(context, lambda p: resources.listing(p, self._resources, cursor))

    async def _list_templates(
        self, context: Context, params: Paged
    ) -> types.ListResourceTemplatesResult:
        return resources.templates(self._resources)

    async def _read_resource(
        self, context: Context, params: types.ReadResourceRequestParams
    ) -> types.ReadResourceResult:
        return await self._fetch(context, lambda p: resources.read(p, self._resources, params.uri))

    async def _fetch(self, context: Context, job: Callable[[Project], Result]) -> Result:
        try:
            return await self._work(context, job, time.monotonic())
        except CitepackError as error:
            raise _protocol_error(error) from error


def _protocol_error(error: CitepackError) -> MCPError:
    code = types.INTERNAL_ERROR if error.retryable else types.INVALID_PARAMS
    return MCPError(code, error.message, msgspec.to_builtins(error.report()))


def _described(tool: Tool[Any, Any]) -> types.Tool:
    return types.Tool(
        name=tool.name,
        description=tool.description,
        input_schema=tool.schema(),
        annotations=types.ToolAnnotations(
            read_only_hint=tool.operation.effect is Effect.READS,
            destructive_hint=tool.operation.effect is Effect.WRITES,
            open_world_hint=False,
        ),
    )
